"""Check every script, style sheet and template that is not exempt. With --format, format them."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = ("annotate", "extraction", "static", "templates")
EXEMPT_LIST = ROOT / ".ci/frontend-exempt.txt"
NODE_TOOLS = ROOT / ".ci/node_modules/.bin"


def find(*suffixes: str) -> set[str]:
    paths = (path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*"))
    return {path.relative_to(ROOT).as_posix() for path in paths if path.suffix in suffixes}


def run(command: list[str | Path], files: set[str]) -> bool:
    # Given no file, a tool would take the whole folder.
    return not files or subprocess.run([*command, *sorted(files)], cwd=ROOT).returncode == 0


def check_types(scripts: set[str], exempt: set[str]) -> bool:
    if scripts <= exempt:
        return True
    # tsc also reports on imported files, so it reads copies, with the exempt ones silenced.
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(ROOT / ".ci/tsconfig.json", folder)
        for script in scripts:
            copy = Path(folder, script)
            copy.parent.mkdir(parents=True, exist_ok=True)
            header = b"// @ts-nocheck\n" if script in exempt else b""
            copy.write_bytes(header + (ROOT / script).read_bytes())
        return subprocess.run([NODE_TOOLS / "tsc"], cwd=folder).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", action="store_true")
    formatting = parser.parse_args().format

    lines = (line.strip() for line in EXEMPT_LIST.read_text().splitlines())
    exempt = {line for line in lines if line and not line.startswith("#")}
    scripts, styles, templates = find(".js", ".mjs"), find(".css"), find(".html")
    # Stop here: a moved file would otherwise be taken for a new one, and formatted.
    if stale := exempt - scripts - styles - templates:
        sys.exit("\n".join(f"{EXEMPT_LIST.name}: no such file: {path}" for path in sorted(stale)))

    biome: list[str | Path] = [NODE_TOOLS / "biome", "check", "--config-path=.ci"]
    biome += ["--write", "--linter-enabled=false"] if formatting else ["--error-on-warnings"]
    djangofmt: list[str | Path] = [ROOT / ".venv/bin/djangofmt"]
    djangofmt += [] if formatting else ["--check"]
    passed = [
        run(biome, (scripts | styles) - exempt),
        run(djangofmt, templates - exempt),
        formatting or check_types(scripts, exempt),
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
