import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.files import locks

from annotate.db import priority


@contextmanager
def a_request():
    begun, may_end = threading.Event(), threading.Event()

    def answer():
        with priority.serving_request():
            begun.set()
            may_end.wait()

    thread = threading.Thread(target=answer)
    thread.start()
    begun.wait()
    try:
        yield may_end
    finally:
        may_end.set()
        thread.join()


@pytest.fixture
def patient(monkeypatch, settings):
    monkeypatch.setattr(priority, "_MAX_WAIT_SECONDS", 600)
    settings.REDIS_URL = ""


def test_a_job_goes_on_only_when_the_request_is_answered(patient):
    with a_request() as may_end:
        threading.Timer(0.05, may_end.set).start()
        priority.wait_for_requests()

        assert may_end.is_set()


def test_a_request_does_not_give_way_to_another(patient):
    with a_request() as may_end, priority.serving_request():
        priority.wait_for_requests()

        assert not may_end.is_set()


def test_a_slow_request_does_not_stall_a_job(patient, monkeypatch):
    monkeypatch.setattr(priority, "_MAX_WAIT_SECONDS", 0.01)
    with a_request() as may_end:
        priority.wait_for_requests()

        assert not may_end.is_set()


def test_whoever_waits_for_the_database_is_next(monkeypatch, settings):
    naps = []
    with Path(settings.HOME, "write.lock").open("a") as other:
        locks.lock(other, locks.LOCK_EX)
        monkeypatch.setattr("time.sleep", lambda seconds: naps.append(locks.unlock(other)))

        with priority.first_in_line():
            assert len(naps) == 1
            assert not locks.lock(other, locks.LOCK_EX | locks.LOCK_NB)


def test_a_suspended_process_cannot_keep_its_turn_for_ever(monkeypatch):
    naps = []
    monkeypatch.setattr("time.sleep", naps.append)

    with priority.first_in_line(), priority.first_in_line():
        assert naps
