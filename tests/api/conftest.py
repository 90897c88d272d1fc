import pytest

from tests.support.api_client import Script
from tests.support.pages import run_jobs_at_once


@pytest.fixture(autouse=True)
def _jobs_at_once(monkeypatch):
    run_jobs_at_once(monkeypatch)


@pytest.fixture
def script(manager):
    return Script(manager)
