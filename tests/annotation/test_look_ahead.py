"""A finished draft brings the next document's text, but only one that is all but sure to come."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from annotate.domain.adjudication import decisions
from annotate.domain.annotation import answers, assignment, look_ahead, pilots
from annotate.models import Seat
from tests.support import cast, duels
from tests.support.pages import client_of, url

LYON = cast.entries(meeting_city="Lyon")


@pytest.fixture
def documents(project):
    return cast.add_documents(project, "In Lyon", "In <Oslo>", "In Lima", "In Bonn")


@pytest.fixture
def seat(documents, first):
    return assignment.claim_next(first)


def sent_ahead(seat, **inputs):
    response = client_of(seat.member).post(url(seat.member, "draft", seat.pk), inputs)
    assert response.status_code == 200
    return re.findall(r'data-heading="(\w+)"', response.text)


def test_a_pair_is_always_handed_what_was_foreseen(documents, first, second):
    seats = {member: assignment.claim_next(member) for member in (first, second)}
    for member in first, second, second, second, first, first, first, second:
        foreseen = look_ahead.document_after(seats[member])
        answers.submit(seats[member], LYON)
        seats[member] = assignment.claim_next(member)

        assert foreseen == (seats[member] and seats[member].document)


def test_it_is_not_held_from_anyone(seat, documents, project, second):
    assert sent_ahead(seat, f1="Lyon") == ["d2"]

    cast.answer(second, meeting_city="Lyon")
    takers = second, cast.join(project, "Richard Miles")
    assert [assignment.claim_next(each).document for each in takers] == [documents[1]] * 2


def test_a_form_that_would_be_refused_gets_none(db):
    project = cast.new_project("payslip")
    cast.add_documents(project, cast.PAYSLIP_TEXT, "Another")
    seat = assignment.claim_next(cast.join(project, "John Doe"))
    typed = {f"f{number}": str(value) for number, value in enumerate(cast.PAYSLIP.values(), 1)}
    typed |= {"tab-id": "a" * 16, "tab-revision": 0, "tab-sequence": 1}
    passing = typed | {"f1": "20481234566"}

    assert sent_ahead(seat, **passing) == ["d2"]
    assert sent_ahead(seat, **passing | {"f2": ""}) == []
    assert sent_ahead(seat, **passing | {"f6": "1.00"}) == []


def test_none_while_others_at_work_could_fill_it(seat, documents, project, second):
    third = cast.join(project, "Richard Miles")
    for member in second, third:
        assignment.claim_next(member)
    assert look_ahead.document_after(seat) is None

    # They may be reading, and submit at any moment.
    second.seats.update(touched_at=timezone.now() - timedelta(minutes=5))
    assert look_ahead.document_after(seat) is None

    assignment.take_back(project, third.seats.all())
    assert look_ahead.document_after(seat) == documents[1]


def test_none_if_an_idle_seat_is_about_to_be_freed(seat, second):
    assignment.claim_next(second)
    second.seats.update(touched_at=timezone.now() - timedelta(days=1))

    assert look_ahead.document_after(seat) is None


def test_what_one_skipped_is_passed_over(seat, documents, first):
    answers.submit(seat, LYON)
    answers.skip(assignment.claim_next(first), "Illegible")

    assert look_ahead.document_after(assignment.claim_next(first)) == documents[3]


def test_a_pilot_holds_the_rest_back(documents, project, first):
    pilot = pilots.start(project, 2)
    seat = assignment.claim_next(first)
    assert look_ahead.document_after(seat) == project.documents.filter(pilot=pilot).latest("pk")

    answers.submit(seat, LYON)
    assert look_ahead.document_after(assignment.claim_next(first)) is None


def test_none_in_a_duel(project, first, manager):
    duels.start(manager, duels.add_rivals(project))

    assert look_ahead.document_after(assignment.claim_next(first)) is None


def test_none_if_something_was_sent_back(seat, first, second, reviewer):
    answers.submit(seat, LYON)
    cast.answer(second, meeting_city="Oslo")
    following = assignment.claim_next(first)
    decisions.send_back(reviewer, seat.document, cast.record_of(seat.document).etag, "Look again")

    assert look_ahead.document_after(following) is None


@pytest.mark.parametrize("line", [{"text": "In Oslo", "split": "test"}, {"text": "Oslo " * 5000}])
def test_a_held_out_or_long_text_waits_for_its_seat(project, first, line):
    cast.upload(project, "documents", [{"id": "a", "text": "In Lyon"}, {"id": "b"} | line])

    assert look_ahead.document_after(assignment.claim_next(first)) is None


def test_a_correction_or_a_lost_seat_gets_none(seat, first):
    answers.submit(seat, LYON)
    following = assignment.claim_next(first)
    seat.refresh_from_db()
    assert look_ahead.document_after(seat) is None

    assignment.take_back(first.project, Seat.objects.filter(pk=following.pk))
    assert sent_ahead(following, f1="Oslo") == []
