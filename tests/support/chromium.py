"""Where the browser is."""

import os
import shutil

_NAMES = "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"


def find_chromium(*preferred):
    """None leaves it to Playwright, which may have installed one of its own."""
    installed = filter(None, map(shutil.which, [*preferred, *_NAMES]))
    return os.environ.get("COTEJO_CHROMIUM") or next(installed, None)
