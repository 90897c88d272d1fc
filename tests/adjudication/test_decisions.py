from decimal import Decimal

import pytest

from annotate.domain import access
from annotate.domain.adjudication import decisions
from annotate.domain.annotation import answers
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.gold.rules import document_status
from annotate.models import Decision, Role
from extraction.answers import Entry, State
from extraction.errors import InputError
from tests.support import cast
from tests.support.cast import PAYSLIP
from tests.support.steps import correct, set_overlap, settle_together, stage_of

SLIP = PAYSLIP | {"neto": Decimal("3735.95")}


@pytest.fixture
def project(db):
    return cast.new_project("payslip")


@pytest.fixture
def document(project):
    return cast.add_documents(project, cast.PAYSLIP_TEXT)[0]


@pytest.fixture
def seats(document, first, second):
    """The two disagree on the net pay alone."""
    return cast.answer(first, **PAYSLIP), cast.answer(second, **SLIP)


def open_fields(document):
    return sorted(PAYSLIP.keys() - document_status(cast.record_of(document)).entries.keys())


def send_back(reviewer, document, note="Check the net pay"):
    decisions.send_back(reviewer, document, cast.record_of(document).etag, note)


def test_one_disputed_field_sends_the_document_to_the_reviewer(document, seats):
    assert (stage_of(document), open_fields(document)) == ("disputed", ["neto"])


@pytest.mark.parametrize(
    "decided",
    [PAYSLIP, SLIP, PAYSLIP | {"neto": 1}, PAYSLIP | {"trabajador": "JANE DOE"}],
    ids=["take one", "take the other", "write another", "correct an agreed field"],
)
def test_the_decision_becomes_gold(document, seats, reviewer, decided):
    cast.decide(reviewer, document, **decided)

    assert cast.gold_of(document) == decided
    assert (document.gold.source, document.gold.decision.author) == ("adjudicated", reviewer)


@pytest.mark.parametrize(
    ("decided", "message"),
    [
        (PAYSLIP | {"neto": "much"}, "neto"),
        (PAYSLIP | {"neto": Entry(State.AMBIGUOUS)}, "Gold needs a value"),
        ({}, "Gold needs a value"),
        ({"ruc": PAYSLIP["ruc"]}, "neto: has not been answered"),
    ],
)
def test_a_decision_that_could_not_be_gold_is_refused(document, seats, reviewer, decided, message):
    with pytest.raises(InputError, match=message):
        cast.decide(reviewer, document, **decided)

    assert stage_of(document) == "disputed"


def test_a_decision_on_a_page_that_is_out_of_date_is_refused(document, seats, reviewer):
    etag = cast.record_of(document).etag
    correct(seats[1], **PAYSLIP | {"neto": 1})

    with pytest.raises(InputError, match="changed while you were deciding"):
        decisions.settle(reviewer, document, etag, cast.entries(**PAYSLIP))


def test_a_second_decision_keeps_the_first(document, seats, reviewer, manager):
    cast.decide(reviewer, document, **SLIP)
    cast.decide(manager, document, **PAYSLIP)

    assert cast.gold_of(document) == PAYSLIP
    assert document.gold.decision.predecessor.author == reviewer


def test_a_document_sent_back_waits_for_both_annotators(document, seats, first, second, reviewer):
    send_back(reviewer, document)
    assert (claim_next(first), claim_next(second)) == seats

    correct(seats[1], **PAYSLIP)
    assert stage_of(document) == "returned"

    answers.skip(seats[0], "My answer stands")
    assert cast.gold_of(document) == PAYSLIP


def test_annotators_who_stand_firm_return_it_to_the_reviewer(document, seats, reviewer):
    send_back(reviewer, document)
    correct(seats[0], **PAYSLIP)
    correct(seats[1], **SLIP)

    assert stage_of(document) == "disputed"


def test_settling_a_document_that_was_sent_back_recalls_it(document, seats, first, reviewer):
    send_back(reviewer, document)
    cast.decide(reviewer, document, **PAYSLIP)

    assert (stage_of(document), claim_next(first)) == ("gold", None)


def test_sending_back_needs_a_note(document, seats, reviewer):
    with pytest.raises(InputError, match="Write a note"):
        send_back(reviewer, document, " ")


def test_it_cannot_go_back_to_people_without_access(project, document, reviewer):
    cast.upload(
        project,
        "annotations",
        [{"id": "d1", "annotator": name, "answer": PAYSLIP} for name in "ab"],
    )

    with pytest.raises(InputError, match="None of its annotators"):
        send_back(reviewer, document)


def test_a_contract_at_fault_gives_no_gold_even_with_a_reference(
    project, document, seats, reviewer
):
    decisions.settle(reviewer, document, cast.record_of(document).etag, {}, at_fault=["neto"])
    cast.upload(project, "references", [{"id": "d1", "answer": PAYSLIP}])

    assert (stage_of(document), document.gold) == ("contract_fault", None)


def test_an_annotator_cannot_adjudicate(project, document, seats):
    assert not access.may_adjudicate(cast.join(project, "Baby Doe"), document)


def test_a_team_of_two_must_choose_to_settle_together(project, document, first, manager):
    cast.answer(first, **SLIP)
    cast.answer(manager, **PAYSLIP)
    with pytest.raises(InputError, match="another reviewer"):
        cast.decide(manager, document, **PAYSLIP)

    settle_together(project)
    cast.decide(manager, document, **PAYSLIP)

    assert cast.gold_of(document) == PAYSLIP
    assert document.gold.decision.is_together


def test_one_person_alone_settles_their_own_doubts(project, manager):
    sure, unsure = cast.add_documents(project, "One", "Two")
    set_overlap(manager, 1)
    cast.answer(manager, **PAYSLIP)
    cast.answer(manager, **PAYSLIP | {"neto": Entry(State.AMBIGUOUS)})
    assert (stage_of(sure), sure.gold.source, stage_of(unsure)) == ("gold", "single", "disputed")

    cast.decide(manager, unsure, **PAYSLIP)

    assert cast.gold_of(unsure) == PAYSLIP
    assert not Decision.objects.get().is_together


def test_a_correction_after_a_decision_reopens_only_that_field(project, document, seats):
    reviewer = cast.join(project, "Richard Roe", Role.REVIEWER)
    cast.decide(reviewer, document, **PAYSLIP | {"neto": 1})

    correct(seats[0], **PAYSLIP | {"trabajador": "JANE DOE"})

    assert (cast.gold_of(document), open_fields(document)) == (None, ["trabajador"])
    assert document_status(cast.record_of(document)).entries["neto"].value == 1


def test_a_correction_that_comes_round_to_the_decision_reopens_nothing(document, seats, reviewer):
    cast.decide(reviewer, document, **PAYSLIP)

    correct(seats[1], **PAYSLIP)

    assert cast.gold_of(document) == PAYSLIP


def test_a_new_note_alone_reopens_nothing(document, seats, reviewer):
    cast.decide(reviewer, document, **PAYSLIP)

    answers.submit(seats[1], cast.entries(**SLIP), "The print is faint")

    assert cast.gold_of(document) == PAYSLIP
