"""The task's status, from the statuses of its fields."""

from random import Random

import pytest
from scipy.stats import binom

from extraction.agreement.status import Figures, Thresholds
from extraction.answers import Entry, State
from tests.benchmarks.flag_simulation import SOUND, tasks_flagged, wide_task
from tests.support.agreement import agreement_among
from tests.support.contracts import TEXT, contract_of

OTHER = Entry.of("other")


def task(size, *disputes, unanswered=0, other=OTHER):
    """A field for each number of disputed documents."""
    contract = contract_of(**{f"f{n}": TEXT for n in range(len(disputes) + unanswered)})
    documents = (
        {
            "john": {f"f{n}": Entry.of(f"v{d}") for n in range(len(disputes))},
            "jane": {
                f"f{n}": other if d < k else Entry.of(f"v{d}") for n, k in enumerate(disputes)
            },
        }
        for d in range(size)
    )
    return agreement_among(contract, documents)


def test_a_lone_field_gives_the_task_its_status():
    assert task(30, 8).status == "at_risk"


def test_among_many_fields_a_doubtful_one_is_to_be_read_and_flags_nothing():
    report = task(30, 8, *[0] * 29)

    assert (report.fields[0].status, report.status) == ("at_risk", "undecided")
    assert report.to_dict()["to_read"] == ["f0"]
    assert report.reason.startswith("Read the disputes in 1 of 30 fields.")


def test_a_plainly_bad_field_flags_the_task_however_many_there_are():
    report = task(30, 8, 20, *[0] * 28)

    assert (report.status, [field.path for field in report.flagged]) == ("ill_defined", ["f1"])


@pytest.mark.parametrize(("marks", "status"), [(4, "undecided"), (8, "ill_defined")])
def test_marks_allow_for_the_number_of_fields_too(marks, status):
    report = task(30, marks, *[0] * 29, other=Entry(State.AMBIGUOUS))

    assert (report.fields[0].status, report.status) == ("ill_defined", status)


def test_a_field_that_nobody_has_answered_keeps_the_task_undecided():
    report = task(50, 0, unanswered=1)

    assert (task(50, 0).status, report.status) == ("reliable", "undecided")
    assert report.reason.startswith("Two people have yet to answer 1 of 2 fields")


@pytest.mark.parametrize(("disputed", "n"), [(9, 30), (30, 30), (25, 100), (15_400, 100_000)])
def test_the_test_is_the_binomial_tail(disputed, n):
    figures = Figures(n, disputed / n, 0.75, disputed / n, 1, 0)
    tail = binom.sf(disputed - 1, n, 0.15)

    assert figures.rules_out_chance(Thresholds(), tail * 1.001)
    assert not figures.rules_out_chance(Thresholds(), tail * 0.999)


def test_a_small_pilot_finds_a_bad_field_at_the_level_that_thirty_fields_set():
    random = Random(1)
    fields = [wide_task(30, [0.4], random).fields[0] for _ in range(300)]

    assert sum(field.figures.rules_out_chance(Thresholds(), 0.05 / 30) for field in fields) >= 210


def test_small_pilots_of_thirty_sound_fields_are_not_flagged():
    assert tasks_flagged(30, SOUND, trials=10) <= 1


@pytest.mark.extended
def test_a_hundred_documents_tell_sound_tasks_from_those_with_one_bad_field():
    assert tasks_flagged(100, SOUND, trials=20) <= 2
    assert tasks_flagged(100, 0.4, trials=20) >= 19
