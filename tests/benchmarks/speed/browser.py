"""The time from pressing Submit until the next document is painted, and until it can be answered.

Both are on the browser's own clock.
"""

from contextlib import contextmanager
from dataclasses import asdict, dataclass

from playwright.sync_api import sync_playwright

from tests.benchmarks.speed.payslips import NUMBER, Payslip
from tests.support.chromium import find_chromium

_TIMEOUT_MS = 120_000
# Between the last value and Submit.
_PAUSE_MS = 1000
# Label Studio's server would fetch its tips from GitHub.
_BLOCKED = ["*/heidi-tips*"]
_RESOLVE_NOTHING = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

_SUBMIT = """async ({ text, submit, field, pattern, patience }) => {
  const visible = (selector) => {
    const element = document.querySelector(selector);
    return element?.checkVisibility() ? element : null;
  };
  const shown = () => visible(field) && visible(text)?.textContent.match(pattern)?.[1];
  const before = shown(), start = performance.now();
  const isNew = () => shown() && shown() !== before;
  const takesInput = () => visible(field)?.matches(":read-write:not([inert] *)");
  const painted = async (isThere) => {
    do {
      if (performance.now() - start > patience) throw new Error("No new document came");
      await new Promise(requestAnimationFrame);
    } while (!isThere());
    const number = shown();
    // A frame's callbacks run before it is painted, and the next task after.
    await new Promise((done) => setTimeout(done));
    return { number, milliseconds: performance.now() - start };
  };
  document.querySelector(submit).click();
  const [seen, ready] = await Promise.all([painted(isNew), painted(() => isNew() && takesInput())]);
  if (seen.number !== ready.number) throw new Error("The wrong document was shown first");
  return [seen.milliseconds, ready.milliseconds];
}"""


@dataclass(frozen=True)
class Screen:
    """Selectors for the document, the Submit button, and any input of the form."""

    text: str
    submit: str
    field: str


@contextmanager
def at_the_screen(annotator):
    """Gives a function that answers one document, and returns both times in milliseconds."""
    client, screen = annotator.client, annotator.screen

    def submit():
        slip = Payslip.shown_in(page.locator(screen.text).first.text_content())
        assert slip.number not in annotator.answered, "No new document came"
        annotator.type_in(page, slip)
        page.wait_for_timeout(_PAUSE_MS)
        annotator.answered.append(slip.number)
        return page.evaluate(_SUBMIT, asdict(screen) | {"pattern": NUMBER, "patience": _TIMEOUT_MS})

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=find_chromium(), args=[_RESOLVE_NOTHING]
        ) as chromium,
    ):
        context = chromium.new_context(base_url=client.url, locale="en-GB", service_workers="block")
        context.set_default_timeout(_TIMEOUT_MS)
        context.add_cookies(
            [{"name": each.name, "value": each.value, "url": client.url} for each in client.cookies]
        )
        page = context.new_page()
        # Playwright's own routes would delay every request, and turn the cache off.
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.setBlockedURLs", {"urls": _BLOCKED})
        annotator.begin_in(page)
        yield submit
