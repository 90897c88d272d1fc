import pytest

from annotate.domain.adjudication import decisions
from annotate.domain.agreement.figures import agreement
from annotate.domain.annotation import answers
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.blindness import exposure
from annotate.models import Answer
from extraction.answers import Entry, Span, State
from extraction.errors import InputError
from tests.support import cast
from tests.support.steps import correct, stage_of


def disagreements(project):
    return agreement(project).fields[0].disputed


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "meeting_city: has not been answered"),
        ({"meeting_city": 7}, "meeting_city"),
        ({"meeting_city": "Lyon", "country": "France"}, "country"),
    ],
)
def test_an_answer_that_breaks_the_contract_is_refused(document, first, values, message):
    with pytest.raises(InputError, match=message):
        cast.answer(first, **values)

    assert not Answer.objects.exists()
    assert first.seats.get().state == "held"


@pytest.mark.parametrize(
    "entry",
    [
        Entry(State.VALUE, "Lyon", evidence=(Span(47, 51),)),
        Entry(State.VALUE, ""),
        Entry(State.VALUE, "a\0b \U0001f600"),
        Entry(State.ABSENT),
        Entry(State.AMBIGUOUS, note="Two meetings"),
        Entry(State.UNLISTED, note="Online"),
    ],
)
def test_each_state_is_stored_as_given(document, first, entry):
    cast.answer(first, meeting_city=entry)

    assert cast.record_of(document).latest_entries() == {first.pk: {"meeting_city": entry}}


def test_a_double_click_stores_one_answer(document, first):
    correct(cast.answer(first, meeting_city="Lyon"), meeting_city="Lyon")

    assert Answer.objects.count() == 1


def test_a_correction_keeps_its_predecessor(document, first):
    seat = claim_next(first)
    earlier = answers.submit(seat, cast.entries(meeting_city="Paris"), "Unsure")

    assert correct(seat, meeting_city="Lyon").predecessor == earlier
    assert [answer.note for answer in cast.record_of(document).answers] == ["Unsure", ""]
    assert stage_of(document) == "annotating"


def test_a_blind_correction_moves_both_gold_and_agreement(project, document, first, second):
    seat = cast.answer(first, meeting_city="Paris")
    cast.answer(second, meeting_city="Lyon")
    assert disagreements(project) == 1

    correct(seat, meeting_city="Lyon")
    assert (stage_of(document), disagreements(project)) == ("gold", 0)

    correct(seat, meeting_city="Lima")
    assert (cast.gold_of(document), disagreements(project)) == (None, 1)


def test_a_correction_after_a_send_back_is_not_blind(project, document, first, second, reviewer):
    seat = cast.answer(first, meeting_city="Paris")
    cast.answer(second, meeting_city="Lyon")
    decisions.send_back(reviewer, document, cast.record_of(document).etag, "Look again")

    assert not correct(seat, meeting_city="Lyon").is_blind
    assert disagreements(project) == 1


def test_a_correction_after_a_decision_is_not_blind(project, document, first, second, reviewer):
    seat = cast.answer(first, meeting_city="Paris")
    cast.answer(second, meeting_city="Lyon")
    cast.decide(reviewer, document, meeting_city="Lyon")

    assert not correct(seat, meeting_city="Lyon").is_blind
    assert disagreements(project) == 1


def test_a_correction_after_looking_is_not_blind(document, reviewer):
    seat = cast.answer(reviewer, meeting_city="Paris")
    assert correct(seat, meeting_city="Lima").is_blind

    exposure.look(reviewer, document)

    assert not correct(seat, meeting_city="Lyon").is_blind


def test_a_reviewer_who_can_see_the_outcome_no_longer_corrects_blind(document, first, reviewer):
    seat = cast.answer(reviewer, meeting_city="Paris")
    cast.answer(first, meeting_city="Lyon")

    assert not correct(seat, meeting_city="Lyon").is_blind
