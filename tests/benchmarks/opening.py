"""How long the annotation page takes to open, and what it weighs.

Run it with `python -m tests.benchmarks.opening`.
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.chromium import find_chromium
from tests.support.installation import temporary_installation

CONTRACT = Path(__file__).parent.parent / "cases/contracts/payslip.json"
PASSWORD = "not-a-real-password"
LINE = "ACME S.A.C. pays JOHN DOE 4,302.50 for setiembre de 2026.\n"
OPENINGS = 9

_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_BYTES = """["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
            .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""


def add_project(installation, slug, characters):
    line = {"id": "d1", "text": (LINE * characters)[:characters]}
    (installation.folder / "documents.jsonl").write_text(json.dumps(line))
    installation.run("project", "create", slug, "--contract", CONTRACT)
    installation.run("import", "documents", slug, "documents.jsonl")
    installation.run(
        "user", "add", "John Doe", "--project", slug, "--password-stdin", stdin=PASSWORD
    )


def open_cold(browser, signed_in, url):
    """Seconds until the page is painted with its first field in focus, and bytes fetched."""
    with browser.new_context(storage_state=signed_in) as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(url)
        page.wait_for_function("() => document.activeElement.matches('textarea')")
        page.evaluate(_PAINTED)
        seconds = time.perf_counter() - start
        page.wait_for_load_state("networkidle")
        return seconds, page.evaluate(_BYTES)


def main():
    sizes = {"short": 500, "long": 500_000}
    with (
        tempfile.TemporaryDirectory() as folder,
        temporary_installation(Path(folder)) as installation,
        sync_playwright() as playwright,
    ):
        for slug, characters in sizes.items():
            add_project(installation, slug, characters)
        url = installation.serve()
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page()
        page.goto(url)
        page.get_by_label("Name").fill("John Doe")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("heading", name="Projects").wait_for()
        signed_in = page.context.storage_state()
        for slug, characters in sizes.items():
            runs = [
                open_cold(browser, signed_in, f"{url}/p/{slug}/annotate/") for _ in range(OPENINGS)
            ]
            median = statistics.median(seconds for seconds, _size in runs)
            print(f"{characters:,} characters: {median:.2f} s, {runs[0][1] / 1000:.0f} kB")


if __name__ == "__main__":
    main()
