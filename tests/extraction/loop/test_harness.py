"""The limits on a whole run, and taking one up again from its files."""

import json
import threading
import time
from decimal import Decimal
from itertools import pairwise

import pytest

from extraction import Contract, InputError
from extraction.loop import Server, Settings
from extraction.loop.conversation import Task
from extraction.loop.file_run import FileRun, journal_beside
from extraction.loop.prompt import Case
from extraction.loop.settings import Policy
from tests.support import cast
from tests.support.stand_in import document_in, fails, says

MEETING = Contract.load(cast.CASES / "contracts/meeting.json")
SETTINGS = Settings(instructions="Which city?", tools=False, max_tokens=100)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def run(stand_in, out):
    server = Server(stand_in.url, "small")

    def run(count, model_name="small", text="Text", **policy):
        cases = {f"d{n}": Case(f"d{n}", f"{text} {n}") for n in range(1, count + 1)}
        filed = FileRun(Task(MEETING, SETTINGS), cases, out, model_name)
        halt = filed.run(server, Policy(**policy), lambda _count: None)
        return halt and halt.reason, filed.effort(Policy(**policy))

    return run


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def stops(out):
    return [line["stop"] for line in lines(out)]


def test_exactly_the_concurrency_is_in_flight(run, stand_in, out):
    together = threading.Barrier(3, timeout=60)
    stand_in.will(lambda _request: (together.wait(), says())[1])

    run(6, concurrency=3)

    in_flight, most = 0, 0
    for line in lines(journal_beside(out)):
        in_flight += -1 if line["step"]["result"] else 1
        most = max(most, in_flight)
    assert (most, stops(out)) == (3, ["answered"] * 6)


def test_the_rate_limit_holds_across_restarts(run, out):
    for count in (2, 4):
        run(count, concurrency=4, requests_per_minute=1200)

    starts = sorted({line["step"]["started_at"] for line in lines(journal_beside(out))})
    assert len(starts) == 4
    assert all(later - earlier > 0.0499 for earlier, later in pairwise(starts))


def test_a_slow_journal_does_not_bunch_requests(run, stand_in, monkeypatch):
    write, left_at = FileRun.write, []

    def slowly(filed, case, step):
        write(filed, case, step)
        if step.result is None:
            time.sleep(0 if left_at else 0.2)
            left_at.append(time.time())

    monkeypatch.setattr(FileRun, "write", slowly)

    run(2, concurrency=2, requests_per_minute=600)

    assert left_at[1] - left_at[0] > 0.099


@pytest.mark.parametrize(
    "budget",
    [
        {"budget_tokens": 500},
        {"budget_money": Decimal("0.001"), "input_price": 2, "output_price": 2},
    ],
)
def test_a_budget_is_not_passed_and_no_document_leaves_the_total(run, out, budget):
    halt, effort = run(8, concurrency=4, **budget)

    assert (halt, effort.tokens) == ("budget", (400, 40))
    assert sorted(stops(out)) == ["answered"] * 4 + ["budget"] * 4
    assert run(8, **budget)[1].calls == 4
    assert (run(8)[1].calls, stops(out)) == (8, ["answered"] * 8)


def test_unmeasured_requests_are_charged_in_full_and_shown_as_unknown(run, stand_in):
    stand_in.will(says(usage=None))

    halt, effort = run(8, budget_tokens=500, input_price=1, output_price=1)

    assert (halt, effort.calls, effort.cost) == ("budget", 3, None)
    assert dict(effort.rows)["Tokens"] == "not measured"


def test_a_wrong_key_pauses_at_the_document_in_hand_and_uses_none_of_its_steps(run, stand_in, out):
    stand_in.will(says(), says("Lyon"), fails(401))
    for _try in range(9):
        assert (run(4)[0], stops(out)) == ("wrong_key", ["answered", "error"])
    stand_in.will(says())

    assert (run(4)[0], stops(out)) == (None, ["answered"] * 4)
    assert [*map(document_in, stand_in.requests)] == ["Text 2", "Text 3", "Text 4"]
    assert lines(out)[1]["first_output"] == "Lyon"


def test_a_server_that_fails_every_document_pauses_the_run(run, stand_in, out):
    stand_in.will(fails(400))

    assert (run(50)[0], len(lines(out))) == ("failing", 10)


def test_half_written_lines_cost_no_request(run, stand_in, out):
    run(2)
    out.write_bytes(out.read_bytes()[:-20])
    with journal_beside(out).open("ab") as journal:
        journal.write(b'{"id": "d3", "te')

    run(3)

    assert (len(stand_in.requests), stops(out)) == (3, ["answered"] * 3)
    assert len(lines(journal_beside(out))) == 6


@pytest.mark.parametrize("change", [{"model_name": "large"}, {"text": "Other"}])
def test_two_runs_are_never_mixed_in_one_file(run, stand_in, out, change):
    run(1)
    with pytest.raises(InputError, match="another --out"):
        run(2, **change)
    assert len(lines(out)) == 1

    out.unlink()
    run(2, **change)

    assert len(stand_in.requests) == 3


@pytest.mark.parametrize("content", ['{"id": "d1", "text": "Text"}\n', "Notes"])
def test_another_file_is_not_overwritten(run, out, content):
    out.write_text(content)

    with pytest.raises(InputError, match="not the output of an earlier run"):
        run(1)

    assert (out.read_text(), journal_beside(out).exists()) == (content, False)


def test_the_documents_that_an_outage_took_are_asked_again(run, stand_in, out):
    stand_in.will(says(), fails(503))
    assert run(12)[0] == "failing"
    stand_in.will(says())

    halt, effort = run(12)

    assert (halt, stops(out)) == (None, ["answered"] * 12)
    assert (effort.calls, effort.lost_calls) == (92, 80)


def test_documents_that_always_fail_cannot_hold_a_run_for_ever(run, stand_in, out):
    stand_in.will(lambda request: says() if document_in(request) == "Text 11" else fails(400))

    assert [run(11)[0] for _resumed in range(3)] == ["failing", "failing", None]
    assert stops(out) == ["error"] * 10 + ["answered"]
