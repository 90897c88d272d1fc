import pytest

from extraction import Contract, judge
from tests.support.contracts import NUMBER, TEXT, assessed, contract_of, list_of, object_of

SHOP = contract_of(
    name=TEXT,
    city=TEXT | {"x-catalogue": ["Paris"]},
    total=NUMBER,
    route=list_of(TEXT) | {"x-ordered": True},
)
REFERENCE = {"name": "ACME Limited", "city": "Lyon", "total": 7, "route": ["a", "b"]}
DOCUMENT = "ACME Limited, of Lyon, paid 7 and kept 3."


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({}, "Every scored field equals the reference."),
        (
            {"total": 3},
            "total is 3, which plays another part in the document; the reference has 7.",
        ),
        ({"total": 4}, "total is 4, which is nowhere in the document; the reference has 7."),
        ({"name": "Lyon"}, "name is “Lyon”, which belongs to city; the reference has “ACME Lim"),
        ({"name": "ACME Limitd"}, "name is “ACME Limitd”, a few characters away from “ACME Lim"),
        ({"name": "ACME", "total": 4}, "fewer words than “ACME Limited” (wrong fields: 2)."),
        ({"city": None}, "city is absent, but the reference has “Lyon”, which is outside the cat"),
        ({"route": ["a"]}, "route[1] leaves out “b”."),
        ({"route": ["a", "b", "b"]}, "route[2] is “b”, in an item that was already given."),
        ({"route": ["a", "b", "c"]}, "route[2] is “c”, in an item too many."),
        ({"total": -7}, "total is -7, with the opposite sign to 7."),
        ({"route": ["c", "d"]}, "the reference has “a”; it is wrong in 2 places."),
        ({"route": ["b", "a"]}, "route has the right items in another order."),
        ({"total": "7"}, 'The output breaks the contract (total: "7" is not of type number).'),
    ],
)
def test_a_verdict_names_the_values_that_decided_it(change, sentence):
    output = {name: value for name, value in (REFERENCE | change).items() if value is not None}

    assert sentence in assessed(SHOP, output, REFERENCE, DOCUMENT).verdict.explanation


@pytest.mark.parametrize(
    ("output", "sentence"),
    [
        ('{"total": 7,}', "The text stops being valid JSON at character 13."),
        ('```\n{"total": 7,}\n```', "The text stops being valid JSON at character 17."),
        ('{"total": 7, "total": 7}', 'An object has the key "total" twice.'),
        ('{"total": 1e999999}', "A number is larger or longer than Cotejo reads."),
        pytest.param("9" * 5000, "A number is larger or longer than Cotejo reads.", id="digits"),
        pytest.param(
            "[" * 300 + "]" * 300, "The JSON is nested more deeply than Cotejo reads.", id="deep"
        ),
        ("[7]", "The output is JSON, but not an object."),
        ("Seven", "The model wrote prose, with no JSON object."),
    ],
)
def test_an_unusable_output_is_explained(output, sentence):
    assert judge(SHOP, output, REFERENCE).explanation == sentence


def test_a_long_value_does_not_make_a_long_sentence():
    assert len(assessed(SHOP, {"name": "x" * 100_000}, REFERENCE).verdict.explanation) < 300


def test_long_texts_are_quoted_where_they_part():
    verdict = assessed(SHOP, {"name": "x" * 200 + "ab"}, {"name": "x" * 200 + "cd"}).verdict

    assert "xab”" in verdict.explanation
    assert "xcd”" in verdict.explanation


@pytest.mark.parametrize(
    ("compare", "expected", "given", "locale", "is_said"),
    [
        ("date", "03/04/2026", "2026-04-03", None, True),
        ("date", "03/04/2026", "2026-05-03", None, False),
        ("date", "03/04/2026", "2026-04-03", "en-US", False),
        ("amount", "1.234", "1.2340", None, True),
        ("amount", "1.234", "1234", None, True),
        ("amount", "1.234", "$1.234", None, False),
        ("amount", "1.234", "1234", "de-DE", False),
        ("date", "5 listopada 2026", "2026-11-05", None, True),
        ("date", "5 listopada 2026", "2026-11-05", "pl-PL", False),
        ("date", "5 out 2026", "2026-08-05", None, True),
        ("date", "5 out 2026", "2026-09-05", None, False),
        ("date", "5 Mar 2026", "2026-03-05", None, False),
        ("date", "26. 12. 23.", "2026-12-23", None, True),
        ("date", "26/12/23", "2023-12-26", None, True),
        ("date", "26/12/23", "26-12-23", None, False),
        ("date", "26/12/23", "2026-12-23", "en-GB", False),
    ],
)
def test_a_verdict_that_a_locale_could_turn_says_so(compare, expected, given, locale, is_said):
    schema = object_of(v=TEXT | {"x-compare": compare}) | ({"x-locale": locale} if locale else {})

    verdict = assessed(Contract.from_schema(schema), {"v": given}, {"v": expected}).verdict

    assert (f"“{expected}” can be read in two ways" in verdict.explanation) is is_said
