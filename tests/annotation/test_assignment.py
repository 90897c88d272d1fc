import pytest
from django.db import IntegrityError, transaction

from annotate.domain.agreement.figures import agreement
from annotate.domain.annotation import answers, assignment
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.documents import search
from annotate.models import Answer, Seat
from extraction.errors import InputError
from tests.support import cast
from tests.support.steps import city, correct, leave_idle, stage_of


@pytest.fixture
def third(project):
    return cast.join(project, "Baby Doe")


@pytest.mark.parametrize("overlap", [1, 2, 3, 4, 5])
def test_a_document_has_as_many_seats_as_its_overlap(db, overlap):
    project = cast.new_project(overlap=overlap)
    (document,) = cast.add_documents(project, "Lyon")
    seats = [claim_next(cast.join(project, f"Doe {number}")) for number in range(6)]

    assert [seat is not None for seat in seats] == [number < overlap for number in range(6)]
    for seat in seats[:overlap]:
        assert stage_of(document) == "annotating"
        correct(seat, meeting_city="Lyon")
    assert stage_of(document) == "gold"


def test_asking_twice_gives_the_same_seat(project, first):
    cast.add_documents(project, "One", "Two")

    assert claim_next(first) == claim_next(first) == first.seats.get()


def test_documents_come_in_order_and_none_comes_twice(project, first):
    documents = cast.add_documents(project, "One", "Two", "Three")

    assert [cast.answer(first, meeting_city=None).document for _ in documents] == documents
    assert claim_next(first) is None


@pytest.mark.parametrize("clash", ["member", "position"])
def test_the_database_refuses_a_shared_or_second_seat(document, first, second, clash):
    seat = claim_next(first)
    columns = {"member": second, "position": 1} | {clash: getattr(seat, clash)}

    with pytest.raises(IntegrityError), transaction.atomic():
        Seat.objects.create(document=document, state="held", **columns)


def test_only_a_seat_left_idle_goes_to_someone_else(document, first, second, third):
    idle, busy = claim_next(first), claim_next(second)
    leave_idle(busy, minutes=59)
    assert claim_next(third) is None

    leave_idle(idle)

    assert claim_next(third).document == document
    assert (first.seats.get().state, second.seats.get().state) == ("released", "held")


def test_a_released_seat_is_offered_before_later_documents(project, first, second, third):
    earliest, *_later = cast.add_documents(project, "One", "Two", "Three")
    idle, _busy = claim_next(first), claim_next(second)
    cast.answer(third, meeting_city=None)
    leave_idle(idle)

    assert claim_next(third).document == earliest


def test_late_work_is_kept_and_counted_nowhere(project, document, first, second, third):
    seat = claim_next(first)
    leave_idle(seat)
    cast.answer(second, meeting_city="Lyon")
    cast.answer(third, meeting_city="Lyon")

    late = correct(seat, meeting_city="Paris")

    assert Answer.objects.get(author=first) == late
    assert late.kind == "late"
    assert cast.gold_of(document) == {"meeting_city": "Lyon"}
    assert agreement(project).fields[0].disputed == 0


def test_a_released_seat_that_nobody_took_still_counts(project, document, first):
    seat = claim_next(first)
    leave_idle(seat)
    assignment.release_idle(project)

    assert correct(seat, meeting_city="Lyon").kind == "seated"
    assert cast.record_of(document).document.open_seats == 1


def test_a_skipped_document_goes_to_others_and_never_comes_back(document, first, second, third):
    seat = claim_next(first)
    answers.skip(seat, " Unreadable ")

    assert first.seats.get().skip_reason == "Unreadable"
    assert claim_next(first) is None
    assert claim_next(second).document == claim_next(third).document == document
    assert correct(seat, meeting_city="Lyon").kind == "late"


def test_a_skip_needs_a_reason(document, first):
    with pytest.raises(InputError, match="Say why"):
        answers.skip(claim_next(first), " \n")

    assert first.seats.get().state == "held"


def test_a_document_that_nobody_is_left_to_answer_is_listed(project, document, first, second):
    cast.answer(first, meeting_city="Lyon")
    assert not project.documents.filter(search.is_stranded(project))

    answers.skip(claim_next(second), "Not my language")
    assert list(project.documents.filter(search.is_stranded(project))) == [document]

    cast.join(project, "Baby Doe")
    assert not project.documents.filter(search.is_stranded(project))


def test_a_reviewer_who_never_annotates_does_not_hide_it(project, document, first, reviewer):
    cast.answer(first, meeting_city="Lyon")

    assert list(project.documents.filter(search.is_stranded(project))) == [document]


def test_imported_answers_fill_seats_first(project, document, first, second):
    kept, lost = claim_next(first), claim_next(second)

    cast.upload(project, "annotations", [city("d1", "Lyon", annotator="Baby Doe")])

    assert correct(lost, meeting_city="Paris").kind == "late"
    assert correct(kept, meeting_city="Lyon").kind == "seated"
    assert stage_of(document) == "gold"
