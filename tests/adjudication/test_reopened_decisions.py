"""What becomes of a decision when its document is sent back or reopened."""

import pytest

from annotate.domain import bulk_actions
from annotate.domain.annotation import answers
from annotate.domain.gold.rules import document_status
from tests.support import cast
from tests.support.steps import correct, stage_of
from tests.support.versions import TEXT, schema, send_back


@pytest.fixture
def project(db):
    return cast.new_project(schema(city=TEXT, host=TEXT))


DECIDED = {"city": "Lima", "host": "Initech"}


@pytest.fixture
def seats(document, first, second, reviewer):
    """The reviewer settled the city, and corrected the host on which both had agreed."""
    taken = (
        cast.answer(first, city="Lyon", host="ACME"),
        cast.answer(second, city="Lima", host="ACME"),
    )
    cast.decide(reviewer, document, **DECIDED)
    return taken


def test_a_decision_that_was_sent_back_returns_to_the_reviewer(document, seats, reviewer):
    send_back(reviewer, document)
    correct(seats[0], city="Lima", host="ACME")
    assert stage_of(document) == "returned"

    answers.skip(seats[1], "It stands")

    assert (stage_of(document), cast.gold_of(document)) == ("disputed", None)
    assert document_status(cast.record_of(document)).entries == cast.entries(**DECIDED)

    cast.decide(reviewer, document, city="Lima", host="ACME")
    assert cast.gold_of(document) == {"city": "Lima", "host": "ACME"}


def test_a_field_changed_to_something_else_goes_to_the_reviewer(document, seats, reviewer):
    send_back(reviewer, document)
    for seat in seats:
        correct(seat, city="Paris", host="ACME")

    assert stage_of(document) == "disputed"
    assert document_status(cast.record_of(document)).entries == cast.entries(host="Initech")


def test_a_reopened_decision_is_shown_as_the_present_value(project, document, seats, reviewer):
    bulk_actions.reopen(reviewer, project.documents.all(), "Wrong")

    assert stage_of(document) == "disputed"
    assert document_status(cast.record_of(document)).entries == cast.entries(**DECIDED)


def test_a_reopened_decision_needs_a_reviewer_even_after_a_send_back(
    project, document, seats, reviewer
):
    bulk_actions.reopen(reviewer, project.documents.all(), "Wrong")
    send_back(reviewer, document)
    for seat in seats:
        answers.skip(seat, "It stands")

    assert stage_of(document) == "disputed"


def test_a_reference_must_replace_the_whole_of_a_reopened_decision(
    project, document, seats, reviewer
):
    bulk_actions.reopen(reviewer, project.documents.all(), "Wrong")
    cast.upload(project, "references", [{"id": "d1", "answer": {"city": "Paris"}}])
    assert stage_of(document) == "disputed"

    cast.upload(project, "references", [{"id": "d1", "answer": {"host": None}}])
    assert cast.gold_of(document) == {"city": "Paris", "host": None}
