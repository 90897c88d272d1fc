from decimal import Decimal

import pytest

from extraction.equality import equal
from extraction.pairing import pair_items
from tests.support.contracts import NUMBER, TEXT, field_of, list_of, object_of

WEIGHT = NUMBER | {"x-tolerance": 1}

LOOSELY_EQUAL = [
    ("1,5 mg", "1.5mg"),
    ("1,000 kg", "1000 kg"),
    ("−5", "-5"),
    ("COVID-19", "covid 19"),
    ("10 - 20", "10-20"),
    ("(555) 010.0199", "555-010-0199"),
    ("555.010.0199", "5550100199"),
    ("No.5", "No 5"),
    ("(555) 123", "555 123"),
    ("A-71", "A 71"),
    ("Lot (5)", "Lot 5"),
    ("Suite (2)", "Suite 2"),
    ("(08) Rain shoe", "08 Rain shoe"),
    ("Suite (200)", "Suite 200"),
    ("Widget (2)", "Widget 2"),
    ("Tel. (555) 010-0000", "Tel 555 010 0000"),
    ("+44 (0) 20 7946 0000", "+44 0 20 7946 0000"),
    ("(+51) 1 555", "+51 1 555"),
    ("within thirty (30) days", "within thirty 30 days"),
    ("Doe (2019)", "Doe, 2019"),
    ("Section 501(c)(13)", "Section 501 c 13"),
    ("VAT (18%)", "VAT 18%"),
    ("Rice (500 g)", "Rice 500g"),
    ("ACME SDN BHD (123456-X)", "ACME SDN BHD 123456-X"),
    ("ACME SDN BHD (123456)", "ACME SDN BHD 123456"),
    ("Total (qty 4) RM41.43", "Total qty 4 RM41.43"),
    ("(500) opening balance", "-500 opening balance"),
    ("loss of $(1,200.00) in May", "loss of -$1200.00 in May"),
    ("500- opening balance", "(500) opening balance"),
    ("INV-500", "INV 500"),
    ("(500)", "-500"),
    ("USD-500", "-USD 500"),
    ("USD -500", "USD-500"),
    ("Road SS 21/39", "Road SS21 / 39"),
    ("1 1/2", "1-1/2"),
    ("2026/001", "2026-001"),
    ("25/12/18", "25-12-18"),
    ("Level 5, 12 Example St", "Level 5 12 Example St"),
    ("53,55,57", "53, 55,57"),
    ("Road 18,81100 Town", "Road 18 81100 Town"),
]
LOOSELY_UNEQUAL = [
    ("1,5 mg", "15 mg"),
    ("1.5 mg", "1-5 mg"),
    ("1.5", "1 5"),
    ("1.250 g", "1250 g"),
    ("12.5", "1.25"),
    (".5", "5"),
    ("at –5 °C", "at 5 °C"),
    ("-$5", "$5"),
    ("RM-5.00", "RM5.00"),
    ("(5.00)", "5.00"),
    ("5.00-", "5.00"),
    ("AB-", "AB"),
    ("(500)", "500"),
    ("(500) opening balance", "500 opening balance"),
    ("opening balance (50)", "opening balance 50"),
    ("balance: (5)", "balance: 5"),
    ("loss (1,200.00) 2026", "loss 1,200.00 2026"),
    ("loss (1 200)", "loss 1 200"),
    ("loss of ($5) in May", "loss of $5 in May"),
    ("loss of (5 EUR)", "loss of 5 EUR"),
    ("loss of USD (5)", "loss of USD 5"),
    ("loss of (1.2 million)", "loss of 1.2 million"),
    ("(5%)", "5%"),
    ("500- opening balance", "500 opening balance"),
    ("- 500 opening balance", "500 opening balance"),
    ("fee -USD 500", "fee USD 500"),
    ("-RM0.02 rounding", "RM0.02 rounding"),
    ("fee -$ 500", "fee $ 500"),
    ("Q1 -500", "Q1 500"),
    ("USD (500)", "USD 500"),
    ("(500) €", "500 €"),
    ("USD-500", "USD 500"),
    ("owes EUR-500 today", "owes EUR 500 today"),
    ("1e-5", "1e5"),
    ("-2.5E-10 m", "-2.5E10 m"),
    ("1/2", "12"),
    ("1/2 tablet", "1-2 tablet"),
    ("1 1/2", "11/2"),
]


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
        ("text", "“ACME”\ufeff", '"acme"', True),
        ("text", "A\u2011B", "a-b", True),
        ("text", "½", "1/2", False),
        ("exact", "O’Doe", "O'Doe", False),
        *[("loose", *pair, True) for pair in LOOSELY_EQUAL],
        *[("loose", *pair, False) for pair in LOOSELY_UNEQUAL],
        ("loose", "C++", "C", False),
        ("loose", "कि", "की", False),
        ("loose", "й", "и", False),
        ("fuzzy", "abcdefghij", "abcdefghiX", True),
        ("fuzzy", "abcdefghi", "abcdefghX", False),
        ("fuzzy", "dose of 1.5 mg per day", "dose of 15 mg per day", False),
        ("fuzzy", "dose of 1/2 mg per day", "dose of 12 mg per day", False),
        ("fuzzy", "dose of 1.5 mg per day", "dse of 1,5 mg per day", True),
        ("fuzzy", "-500 opening balance", "500 opening balance", False),
        ("fuzzy", "-1,500 opening balance", "-1500 opening balanse", True),
        ("fuzzy", "ACME warehouse 12", "ACME warehouse 13", False),
        ("date", "11th day of January, 2012", "2012-01-11", True),
        ("date", "2026-09", "2026-09-01", False),
        ("date", "On delivery", "on  delivery", True),
        ("date", "03/04/2026", "2026-04-03", False),
        ("amount", "(1,200.00)", "-1200", True),
        ("amount", "$5", 5, True),
        ("amount", "$5", "USD 5", True),
        ("amount", "$5", "€5", False),
        ("date", "25/03/18", "1918-03-25", False),
        ("date", "1945-03-25", "2045-03-25", False),
        ("amount", "KWD 1.250", "1.250", True),
        ("amount", "KWD 1.250", "1250", False),
        ("amount", "5", "50", False),
        ("amount", "5", "-5", False),
        ("amount", "0", "-0.00", True),
        ("amount", "5 dollars", "5 pesos", False),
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


@pytest.mark.parametrize(
    ("format", "first", "second", "expected"),
    [
        ("date-time", "2026-01-02T10:00:00.000Z", "2026-01-02T05:00:00-05:00", True),
        ("date-time", "2026-01-02T10:00:00Z", "2026-01-02T10:00:00+01:00", False),
        ("date-time", "2026-01-02T10:00:00Z", "2026-01-02T10:00:00", False),
        ("time", "10:00:00Z", "11:00:00+01:00", True),
    ],
)
def test_a_time_is_compared_as_an_instant(format, first, second, expected):
    assert equal(field_of({"type": "string", "format": format}), first, second) is expected


def test_list_items_pair_where_only_one_gives_the_century():
    field = field_of({"type": "array", "items": {"type": "string", "x-compare": "date"}})

    assert equal(field, ["25/03/45", "25 March 2045"], ["2045-03-25", "1945-03-25"])


def test_a_stored_contract_may_tell_aliases_apart_by_their_quotes():
    field = field_of({"type": "string", "x-aliases": {"A": ["O'Doe"], "B": ["O’Doe"]}})

    assert equal(field, "O'Doe", "A")
