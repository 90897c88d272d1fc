from itertools import permutations

import pytest

from annotate.domain.annotation.assignment import claim_next
from extraction.answers import Entry, State
from tests.support import cast
from tests.support.steps import city, correct, stage_of

ARRIVALS = {"agreed": "Lyon", "imported": "Lima", "adjudicated": "Madrid"}
TWO_FIELDS = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "host": {"type": "string"}},
    "additionalProperties": False,
}


@pytest.mark.parametrize(
    "order", [order for size in (1, 2, 3) for order in permutations(ARRIVALS, size)], ids="-".join
)
def test_precedence_holds_in_every_order_of_arrival(project, document, reviewer, order):
    for arrival in order:
        name = ARRIVALS[arrival]
        if arrival == "agreed":
            cast.upload(project, "annotations", [city("d1", name, annotator=who) for who in "ab"])
        elif arrival == "imported":
            cast.upload(project, "references", [city("d1", name)])
        else:
            cast.decide(reviewer, document, meeting_city=name)

    winner = max(order, key=list(ARRIVALS).index)
    assert cast.gold_of(document) == {"meeting_city": ARRIVALS[winner]}
    assert document.gold.source == winner


@pytest.mark.parametrize(
    ("one", "other", "gold"),
    [
        ("París", "parís", "Paris"),
        ("LYON", "Lyon", "Lyon"),
        ("LIMA", "lima", "LIMA"),
        (None, None, None),
    ],
    ids=["main name", "as in the document", "earliest", "absent"],
)
def test_equal_answers_give_gold_in_the_best_spelling(document, first, second, one, other, gold):
    cast.answer(first, meeting_city=one)
    cast.answer(second, meeting_city=other)

    assert cast.gold_of(document) == {"meeting_city": gold}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Lyon", "Paris"),
        ("Lyon", None),
        (Entry(State.AMBIGUOUS), Entry(State.AMBIGUOUS)),
        (Entry(State.UNLISTED, note="Online"), Entry(State.UNLISTED, note="Online")),
    ],
)
def test_a_dispute_or_a_mark_goes_to_the_reviewer(document, first, second, one, other):
    cast.answer(first, meeting_city=one)
    cast.answer(second, meeting_city=other)

    assert (stage_of(document), document.gold) == ("disputed", None)


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ({"type": "number", "x-tolerance": 1}, [10, 11]),
        ({"type": "string", "x-compare": "fuzzy"}, ["ACME Corporation", "ACME Corporatiom"]),
    ],
)
def test_answers_that_are_only_near_enough_go_to_the_reviewer(db, field, values):
    project = cast.new_project({"type": "object", "properties": {"it": field}})
    (document,) = cast.add_documents(project, "Text")
    for number, value in enumerate(values):
        cast.answer(cast.join(project, f"Doe {number}"), it=value)

    assert stage_of(document) == "disputed"


def test_a_majority_is_not_agreement(project, document):
    said = {"a": "Lyon", "b": "Lyon", "c": "Paris"}

    cast.upload(project, "annotations", [city("d1", said[who], annotator=who) for who in said])

    assert stage_of(document) == "disputed"


def test_a_reference_closes_open_seats_and_disputes(project, first, second):
    disputed, held = cast.add_documents(project, "One", "Two")
    cast.answer(first, meeting_city="Lyon")
    cast.answer(second, meeting_city="Paris")
    seat = claim_next(first)

    cast.upload(project, "references", [city("d1", "Lima"), city("d2", "Lima")])

    assert claim_next(second) is None
    assert correct(seat, meeting_city="Lyon").kind == "late"
    assert cast.gold_of(disputed) == cast.gold_of(held) == {"meeting_city": "Lima"}


def test_the_import_lists_where_it_differs_from_other_gold(project, reviewer):
    _agreed, decided, _same = cast.add_documents(project, "One", "Two", "Three")
    answers = [city(key, "Lyon", annotator=who) for key in ("d1", "d3") for who in "ab"]
    cast.upload(project, "annotations", answers)
    cast.decide(reviewer, decided, meeting_city="Lyon")

    lines = [city("d1", "Lima"), city("d2", "Lima"), city("d3", "LYON")]

    assert cast.upload(project, "references", lines).differences == [
        "d1: differs in meeting_city; the imported reference replaces it",
        "d2: differs in meeting_city; the reviewer's decision is kept",
    ]


def test_replaced_gold_is_kept_as_the_predecessor(project, document):
    cast.upload(project, "references", [city("d1", "Lyon")])
    earlier = cast.record_of(document).document.gold

    cast.upload(project, "references", [city("d1", "Lima")])

    assert cast.gold_of(document) == {"meeting_city": "Lima"}
    assert document.gold.predecessor == earlier


def test_an_unlabelled_field_keeps_what_was_agreed(db):
    project = cast.new_project(TWO_FIELDS)
    (document,) = cast.add_documents(project, "Text")
    answer = {"city": "Lyon", "host": "ACME"}
    cast.upload(
        project, "annotations", [{"id": "d1", "annotator": n, "answer": answer} for n in "ab"]
    )

    cast.upload(project, "references", [{"id": "d1", "answer": {"city": "Lima"}}])

    assert cast.gold_of(document) == {"city": "Lima", "host": "ACME"}


def test_references_for_different_fields_add_up(db):
    project = cast.new_project(TWO_FIELDS)
    (document,) = cast.add_documents(project, "Text")
    cities = [{"id": "d1", "answer": {"city": "Lima"}}]
    cast.upload(project, "references", cities)
    assert cast.gold_of(document) == {"city": "Lima"}

    cast.upload(project, "references", [{"id": "d1", "answer": {"host": "ACME"}}])

    assert cast.gold_of(document) == {"city": "Lima", "host": "ACME"}
    assert cast.upload(project, "references", cities).added == 0


def test_a_change_from_one_to_true_is_a_change(db):
    project = cast.new_project({"type": "object", "properties": {"it": {}}}, overlap=1)
    (document,) = cast.add_documents(project, "Text")
    for value in 1, True:
        cast.upload(project, "references", [{"id": "d1", "answer": {"it": value}}])

    assert cast.gold_of(document)["it"] is True


def test_a_file_of_other_fields_does_not_reset_gold_to_a_default(db):
    properties = {"total": {"type": "number"}, "currency": {"type": "string", "default": "USD"}}
    project = cast.new_project({"properties": properties})
    known, new = cast.add_documents(project, "9 euros", "7 dollars")
    cast.upload(project, "references", [{"id": "d1", "answer": {"currency": "EUR"}}])
    totals = [{"id": "d1", "answer": {"total": 9}}, {"id": "d2", "answer": {"total": 7}}]

    cast.upload(project, "references", totals)

    assert cast.gold_of(known) == {"total": 9, "currency": "EUR"}
    assert cast.gold_of(new) == {"total": 7, "currency": "USD"}
    assert cast.upload(project, "references", totals).unchanged == 2
