import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter
from itertools import count

import pytest

from extraction import Contract, parallel
from extraction.errors import FaultsError
from extraction.evaluation import inputs
from extraction.files import prevalidation
from extraction.files.loaders import agreement_in, load_references
from extraction.files.source import open_source
from extraction.parallel import Pipeline, usable_cores
from tests.support.contracts import NUMBER, object_of, write_lines

ITEMS = range(203)
# pytest-xdist has a thread, which holds no lock that these children need.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    monkeypatch.setattr(parallel, "_CHUNK_SIZE", 2)
    monkeypatch.setattr(parallel, "_CHUNKS_AT_ONCE", 20)


def piped(work, items, processes, results):
    def take(_chunk, found):
        results.extend(found)

    with Pipeline(lambda chunk: list(map(work, chunk)), take, processes) as pipeline:
        for item in items:
            pipeline.put(item)
    return results


def then_raising(items, error):
    yield from items
    raise error


@pytest.mark.parametrize("processes", [2, 3])
def test_children_give_the_results_in_order(processes):
    results = piped(lambda n: (n, os.getpid()), ITEMS, processes, [])

    assert [n for n, _pid in results] == list(ITEMS)
    assert os.getpid() not in {pid for _n, pid in results[2:]}


@pytest.mark.parametrize(("items", "processes"), [(ITEMS, 1), (range(21), 2)])
def test_little_work_or_one_core_starts_no_process(items, processes):
    assert set(piped(lambda _n: os.getpid(), items, processes, [])) == {os.getpid()}


def test_the_work_of_a_child_that_dies_is_done_again():
    parent = os.getpid()

    def work(n):
        if n == 50 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return n

    assert piped(work, ITEMS, 2, []) == list(ITEMS)


@pytest.mark.parametrize("refused", [(os, "fork"), (parallel, "TemporaryFile")])
def test_the_work_is_done_when_the_system_has_no_room_for_a_child(monkeypatch, refused):
    def refuse():
        raise OSError

    monkeypatch.setattr(*refused, refuse)

    assert piped(str, ITEMS, 2, []) == list(map(str, ITEMS))


@pytest.mark.parametrize("items", [ITEMS, range(55)])
def test_the_earliest_error_comes_once_and_after_the_results_before_it(capfd, items):
    results = []

    with pytest.raises(ZeroDivisionError):
        piped(lambda n: 1 / (n - 50), then_raising(items, ValueError), 2, results)

    assert len(results) == 50
    assert capfd.readouterr() == ("", "")
    assert not multiprocessing.active_children()


def test_an_interruption_ends_the_children():
    items = then_raising(range(42), KeyboardInterrupt)

    with pytest.raises(KeyboardInterrupt):
        piped(lambda n: n < 2 or time.sleep(600), items, 2, [])

    assert not multiprocessing.active_children()


@pytest.mark.parametrize("processes", [1, 2])
def test_the_first_faults_of_a_file_are_reported_whoever_finds_them(tmp_path, processes):
    lines = [{"id": n, "answer": {"a": "x" if n >= 100 else n}} for n in range(119)]
    path = write_lines(tmp_path / "references.jsonl", *lines, *["{broken"] * 30)
    contract = Contract.from_schema(object_of(a=NUMBER))

    with pytest.raises(FaultsError) as raised, open_source(path) as source:
        load_references(source, contract, {}, processes)

    assert [fault.line for fault in raised.value.faults] == list(range(101, 121))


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


@pytest.mark.parametrize("processes", [1, 2])
def test_outputs_read_ahead_keep_their_notices_and_faults(tmp_path, monkeypatch, processes):
    monkeypatch.setattr(inputs, "_LARGE_BYTES", 0)
    contract = Contract.from_schema(object_of(total=NUMBER))
    references = {"a": {"total": 7}}
    path = write_lines(tmp_path / "o.jsonl", {"id": "a", "output": "7"}, {"output": "8"})

    def read(**options):
        said = []
        reader = inputs.Inputs(on_notice=said.append, processes=processes, **options)
        _gold, [replies] = reader.read(contract, references, None, {"outputs": path})
        return {key: reply.text for key, reply in replies.items()}, said[0]

    assert read(skip_invalid=True) == ({"a": "7"}, "Invalid lines left out: 1.")
    with pytest.raises(FaultsError, match="line 2"):
        read()
    assert not multiprocessing.active_children()


def test_work_ahead_is_done_in_a_child_and_gives_none_if_it_fails():
    with parallel.ahead(os.getpid) as done, parallel.ahead(lambda: 1 / 0) as failed:
        assert done() not in (None, os.getpid())
        assert failed() is None


def test_work_ahead_ends_with_its_block():
    with parallel.ahead(signal.pause):
        assert multiprocessing.active_children()

    assert not multiprocessing.active_children()


def test_streamed_results_come_from_a_child_until_it_fails(capfd):
    def work():
        return then_raising(((n, os.getpid()) for n in range(6)), ValueError)

    with parallel.streamed(work) as results:
        numbers, pids = zip(*results, strict=True)

    assert numbers == tuple(range(6))
    assert os.getpid() not in pids
    assert capfd.readouterr() == ("", "")


def test_a_stream_is_read_while_its_child_works_and_ends_with_its_block():
    with parallel.streamed(count) as results:
        assert next(results) == 0

    assert not multiprocessing.active_children()


@pytest.mark.parametrize("refused", ["fork", "pipe"])
def test_a_stream_is_empty_when_the_system_has_no_room_for_a_child(monkeypatch, refused):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, refused, refuse)
    with parallel.streamed(count) as results:
        assert list(results) == []


def test_annotations_validated_ahead_give_the_same_report_and_faults(tmp_path, monkeypatch):
    monkeypatch.setattr(prevalidation, "_MIN_BYTES", 0)
    contract = Contract.from_schema(object_of(total=NUMBER | {"minimum": 0}))
    totals = [1, 1, True, 1, -1, -1, "2", 2, 3, 4, 5, 5]
    lines = [
        {"id": n // 2, "annotator": "ab"[n % 2], "answer": {"total": total}}
        for n, total in enumerate(totals)
    ]
    others = "{broken", {"answer": {"total": 1}}, lines[0] | {"counted": False}, {"id": 1}
    path = write_lines(tmp_path / "annotations.jsonl", *lines[:4], *others, *lines[4:])

    def read(processes):
        with open_source(path, skip_invalid=True) as source:
            report = agreement_in(source, contract, {}, None, processes)
        return [fault.line for fault in source.faults], report, source.faults, source.notices

    assert read(2) == read(1)
    assert set(read(2)[0]) == {3, 5, 6, 8, 9, 10}
    assert not multiprocessing.active_children()


def test_a_known_total_is_shared_equally():
    pids = []
    work, take = (lambda chunk: [os.getpid()] * len(chunk)), (lambda _chunk, got: pids.extend(got))
    with Pipeline(work, take, 2, expected_items=50) as pipeline:
        for item in range(50):
            pipeline.put(item)

    assert list(Counter(pids[2:]).values()) == [12] * 4
