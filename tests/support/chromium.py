"""Where the browser is."""

import os
import shutil

_NAMES = "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"


def find_chromium():
    """None leaves it to Playwright, which may have installed one of its own."""
    return os.environ.get("COTEJO_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
