from decimal import Decimal

import pytest

from extraction.equality import equal, pair_items
from tests.support.contracts import NUMBER, TEXT, field_of, list_of, object_of

WEIGHT = NUMBER | {"x-tolerance": 1}


@pytest.mark.parametrize(
    ("compare", "first", "second", "expected"),
    [
        ("exact", "ACME", "acme", False),
        ("exact", Decimal("4302.5"), Decimal("4302.50"), True),
        ("exact", True, 1, False),
        ("exact", "1", 1, False),
        ("exact", [1, 2], [2, 1], False),
        ("text", " John \n DOE", "john doe", True),
        ("text", "Bogota\u0301", "BOGOTÁ", True),
        ("text", "Bogota", "Bogotá", False),
        ("text", None, [], True),
        ("text", None, "", False),
        ("text", None, 0, False),
        ("text", None, False, False),
        ("loose", "A.C.M.E., Perú", "acme peru", True),
        ("loose", "-1.5", "15", True),
        ("loose", "C++", "C", False),
        ("loose", "कि", "की", False),
        ("loose", "й", "и", False),
        ("fuzzy", "abcdefghij", "abcdefghiX", True),
        ("fuzzy", "abcdefghi", "abcdefghX", False),
        ("fuzzy", "ACME warehouse 12", "ACME warehouse 13", False),
        ("date", "11th day of January, 2012", "2012-01-11", True),
        ("date", "2026-09", "2026-09-01", False),
        ("date", "On delivery", "on  delivery", True),
        ("date", "03/04/2026", "2026-04-03", False),
        ("amount", "(1,200.00)", "-1200", True),
        ("amount", "$5", 5, True),
        ("amount", "$5", "USD 5", True),
        ("amount", "$5", "€5", False),
        ("amount", "Free", "free", True),
    ],
)
def test_each_comparison_ignores_only_what_it_should(compare, first, second, expected):
    assert equal(field_of({"x-compare": compare}), first, second) is expected


@pytest.mark.parametrize(
    ("compare", "spelling"), [("text", "MARSELLA"), ("loose", "Marsella."), ("fuzzy", "Marsela")]
)
def test_an_alias_is_recognised_under_the_fields_own_comparison(compare, spelling):
    keywords = {"x-compare": compare, "x-threshold": 0.8, "x-aliases": {"Marseille": ["Marsella"]}}

    assert equal(field_of(TEXT | keywords), spelling, "Marsella")


def test_a_tolerance_reaches_inside_a_part_edited_as_json():
    assert equal(field_of({"x-tolerance": 1}), {"a": [1]}, {"a": [2]})


def test_repeats_count_in_a_list():
    tags = field_of(list_of(TEXT))

    assert equal(tags, ["a", "b", "a"], ["A", "a", "b"])
    assert not equal(tags, ["a", "b", "a"], ["a", "b", "b"])


def test_identical_items_are_parted_when_that_lets_every_item_pair():
    assert equal(field_of(list_of(WEIGHT)), [1, 2], [2, 3])
    assert equal(field_of(list_of(object_of(w=WEIGHT))), [{"w": 1}, {"w": 2}], [{"w": 2}, {"w": 3}])
    assert equal(field_of(list_of(TEXT | {"x-compare": "amount"})), ["5", "$5"], ["5", "€5"])


def test_rows_pair_so_that_the_most_fields_match():
    rows = field_of(list_of(object_of(a=NUMBER, b=NUMBER, c=NUMBER)))
    first = [{"a": 1, "b": 1, "c": 1}, {"a": 1, "b": 2, "c": 2}]
    second = [{"a": 1, "b": 2, "c": 9}, {"a": 9, "b": 9, "c": 1}, {"a": 7, "b": 7, "c": 7}]

    assert pair_items(rows, first, second) == [(0, 1), (1, 0), (None, 2)]


@pytest.mark.parametrize("count", [200, 700])
def test_long_tables_pair_although_no_row_is_wholly_right(count):
    rows = field_of(list_of(object_of(name=TEXT, weight=WEIGHT)))
    first = [{"name": f"part {i}", "weight": i} for i in range(count)]
    second = [row | {"weight": -5} for row in reversed(first)]

    assert pair_items(rows, first, second) == [(i, count - 1 - i) for i in range(count)]


def test_long_lists_are_equal_within_a_tolerance():
    weights = range(0, 50_000, 10)

    assert equal(field_of(list_of(WEIGHT)), list(weights), [w + 1 for w in reversed(weights)])
