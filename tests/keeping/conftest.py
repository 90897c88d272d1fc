import pytest

from tests.keeping import full_installation
from tests.views.browsing import run_jobs_at_once


@pytest.fixture(autouse=True)
def home(settings, tmp_path, monkeypatch):
    run_jobs_at_once(monkeypatch)
    settings.HOME = tmp_path / "own-home"
    settings.HOME.mkdir()
    return settings.HOME


@pytest.fixture
def administrator(transactional_db):
    """Of a full installation, committed, since backup and erasure work on what is on disk."""
    return full_installation.build()
