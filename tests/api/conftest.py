import pytest

from tests.api.calling import Script
from tests.views.browsing import run_jobs_at_once


@pytest.fixture(autouse=True)
def _jobs_at_once(monkeypatch):
    run_jobs_at_once(monkeypatch)


@pytest.fixture
def script(manager):
    return Script(manager)
