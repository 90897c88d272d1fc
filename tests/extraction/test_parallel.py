import multiprocessing
import os
import signal
import sys
import threading
import time

import pytest

from extraction import parallel
from extraction.parallel import in_order, usable_cores

CHUNKS = range(103)
# pytest-xdist has a thread, which holds no lock that these children need.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.mark.parametrize("processes", [2, 3])
def test_children_give_the_results_in_order(processes):
    results = list(in_order(lambda n: (n, os.getpid()), CHUNKS, processes))

    assert [n for n, _pid in results] == list(CHUNKS)
    assert os.getpid() not in {pid for _n, pid in results[1:]}


@pytest.mark.parametrize(("chunks", "processes"), [(CHUNKS, 1), (range(5), 2)])
def test_little_work_or_one_core_starts_no_process(chunks, processes):
    assert set(in_order(lambda _n: os.getpid(), chunks, processes)) == {os.getpid()}


def test_the_work_of_a_child_that_dies_is_done_again():
    parent = os.getpid()

    def work(n):
        if n == 50 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return n

    assert list(in_order(work, CHUNKS, 2)) == list(CHUNKS)


@pytest.mark.parametrize("refused", [(os, "fork"), (parallel, "TemporaryFile")])
def test_the_work_is_done_when_the_system_has_no_room_for_a_child(monkeypatch, refused):
    def refuse():
        raise OSError

    monkeypatch.setattr(*refused, refuse)

    assert list(in_order(str, CHUNKS, 2)) == list(map(str, CHUNKS))


def test_an_error_comes_once_and_after_the_results_before_it(capfd):
    results = []

    with pytest.raises(ZeroDivisionError):
        results.extend(in_order(lambda n: 1 / (n - 50), CHUNKS, 2))

    assert len(results) == 50
    assert capfd.readouterr() == ("", "")
    assert not multiprocessing.active_children()


def test_an_interruption_ends_the_children():
    results = in_order(lambda n: n < 20 or time.sleep(60), CHUNKS, 2)
    next(results), next(results)
    assert multiprocessing.active_children()

    with pytest.raises(KeyboardInterrupt):
        results.throw(KeyboardInterrupt)

    assert not multiprocessing.active_children()


@pytest.mark.parametrize(
    ("platform", "threads", "allowed", "cores"),
    [
        ("linux", 1, {0, 5}, 2),
        ("linux", 1, {5}, 1),
        ("linux", 2, {0, 5}, 1),
        ("win32", 1, {0, 5}, 1),
    ],
)
def test_usable_cores(monkeypatch, platform, threads, allowed, cores):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setattr(threading, "active_count", lambda: threads)
        patch.setattr(os, "sched_getaffinity", lambda _pid: allowed, raising=False)
        found = usable_cores()

    assert found == cores
