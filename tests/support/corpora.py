"""Outside data sets, which are kept apart from the project under their own licences."""

import os
from pathlib import Path

import pytest


def corpus(name: str) -> Path:
    """The folder of one data set. Skips the calling test when it is not at hand."""
    root = os.environ.get("COTEJO_CORPORA")
    if not root:
        pytest.skip(f"needs the {name} data set: set COTEJO_CORPORA to the folder that holds it")
    folder = Path(root) / name
    if not folder.is_dir():
        pytest.skip(f"needs the {name} data set, which is not in {root} (COTEJO_CORPORA)")
    return folder
