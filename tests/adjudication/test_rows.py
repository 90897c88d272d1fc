import random

import pytest

from annotate.domain.adjudication.evidence import with_evidence
from annotate.domain.adjudication.rows import among_neighbours, pair_rows
from annotate.forms.adjudication.candidates import line_up
from annotate.forms.annotation.inputs import FormData
from extraction import Contract
from extraction.answers import Entry, Span, State

TEXT, NUMBER = {"type": ["string", "null"]}, {"type": ["number", "null"]}


def table(*, ordered=False, **columns):
    rows = {"type": "array", "items": {"type": "object", "properties": columns}}
    schema = {"type": "object", "properties": {"rows": rows | {"x-ordered": ordered}}}
    return Contract.from_schema(schema).root.child("rows")


def rows(*cells):
    return [
        dict(zip(("unit", "name", "quantity", "price"), ("kg", *row), strict=True)) for row in cells
    ]


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(
    ("one", "other", "are_one"),
    [
        (("Pen", 2, 4), ("Ink", 1, 4), False),
        (("Pen", 1, 4), ("Ink", 1, 4), False),
        (("Item 10", 1, 4), ("Item 11", 1, 4), False),
        (("Pen", 2, 4), ("pen", 3, 6), True),
        (("Stapler", 2, 4), ("Stalper", 1, 4), True),
        (("Pen", 2, 4), ("Blue pen", 2, 4), True),
        ((None, 2, 4), ("Pen", 2, 4), True),
        ((None, 2, 4), ("Pen", 1, 4), False),
    ],
)
def test_rows_are_one_if_they_name_one_thing(one, other, are_one, ordered):
    field = table(name=TEXT, quantity=NUMBER, price=NUMBER, ordered=ordered)
    first, second = ([dict(zip(field.element.children, row, strict=True))] for row in (one, other))

    assert pair_rows(field, first, second) == ([(0, 0)] if are_one else [(0, None), (None, 0)])


def test_a_row_pairs_with_its_namesake_and_not_with_its_price():
    field = table(unit=TEXT, name=TEXT, quantity=NUMBER, price=NUMBER)

    pairs = pair_rows(field, rows(("Tea", 1, 4)), rows(("Rice", 1, 4), ("Tea", 2, 8)))

    assert pairs == [(0, 1), (None, 0)]


def test_a_unit_and_a_price_in_common_do_not_join_rows():
    field = table(unit=TEXT, name=TEXT, quantity=NUMBER, price=NUMBER)

    assert pair_rows(field, rows(("Tea", 1, 4)), rows(("Rice", 1, 4))) == [(0, None), (None, 0)]


@pytest.mark.parametrize("ordered", [False, True])
def test_no_row_is_lost_or_shown_twice(ordered):
    field = table(unit=TEXT, name=TEXT, quantity=NUMBER, price=NUMBER, ordered=ordered)
    draw = random.Random(1)
    for _case in range(200):
        first, second = (
            rows(
                *(
                    (draw.choice(["Tea", "Rice", "Rise", None]), 1, draw.randrange(3))
                    for _ in range(draw.randrange(5))
                )
            )
            for _side in range(2)
        )
        pairs = pair_rows(field, first, second)

        assert [i for i, _j in pairs if i is not None] == list(range(len(first)))
        assert sorted(j for _i, j in pairs if j is not None) == list(range(len(second)))


def test_evidence_follows_a_cell_to_its_new_row_and_to_no_other():
    field = table(unit=TEXT, name=TEXT, quantity=NUMBER, price=NUMBER)
    spans = Span(0, 9, (0,)), Span(1, 2, (0, "price")), Span(3, 4, (0, "price"))
    spans += Span(5, 6, (1, "price")), Span(7, 8, (2, "name")), Span(8, 9, (2, "price"))
    given = Entry(State.VALUE, rows(("Tea", 1, 4), ("Rice", 1, 4), ("Salt", 1, 2)), "", spans)
    decided = Entry(State.VALUE, rows(("Oats", 1, 4), ("Salt", 1, 3), ("Tea", 1, 4)))

    assert with_evidence(field, decided, [given]).evidence == (
        Span(7, 8, (1, "name")),
        Span(0, 9, (2,)),
        Span(1, 2, (2, "price")),
        Span(3, 4, (2, "price")),
    )


@pytest.mark.parametrize(
    "ordered",
    [
        [(0, 0), (None, 1), (None, 2), (1, 3)],
        [(None, 0), (0, 1), (1, None), (None, 2)],
        [(0, 2), (None, 0), (1, 1)],
    ],
)
def test_a_row_that_only_the_second_gave_stays_among_its_neighbours(ordered):
    assert among_neighbours(ordered[::-1]) == ordered


def test_rival_items_of_an_ordered_list_are_offered_in_their_places():
    steps = {"type": "array", "items": {"type": "string"}, "x-ordered": True}
    field, form_data = Contract({"properties": {"steps": steps}}).fields[0], FormData("")
    given = [Entry.of(["Wash", "Dry"]), Entry.of(["Rinse", "Fold"])]

    offered = [part.entries[0].value for part in line_up(form_data, "f1", field, given)]

    # Whoever keeps "Rinse" and "Dry" must get them in that order.
    assert offered == ["Wash", "Rinse", "Dry", "Fold"]
