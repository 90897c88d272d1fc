import pytest

from extraction import Contract, InputError
from tests.support.contracts import TEXT, contract_of, list_of, object_of


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"x-compar": "loose"}, "Did you mean “x-compare”"),
        ({"x_compare": "loose"}, "Did you mean “x-compare”"),
        ({"x-catalog": []}, "Did you mean “x-catalogue”"),
        ({"x-order": True}, "Did you mean “x-ordered”"),
        ({"x-compare": "lose"}, "x-compare: .*'loose'"),
        ({"x-threshold": 90}, "x-threshold"),
        ({"x-score": "no"}, "x-score: must be true or false"),
        ({"x-locale": "es-PE"}, "belongs at the root"),
        ({"x-aliases": {"Lima": ["L"], "Lyon": ["l"]}}, "to two values"),
    ],
)
def test_a_slip_on_a_field_is_refused(keywords, message):
    with pytest.raises(InputError, match=f"field city: .*{message}"):
        contract_of(city=TEXT | keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"x-locale": "Peru"}, "not a known locale"), ({"x-compare": "text"}, "belongs on a field")],
)
def test_a_slip_at_the_root_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        Contract.from_schema(keywords)


@pytest.mark.parametrize(
    ("schema", "notice"),
    [
        (TEXT | {"x-widget": "map"}, "x-widget is not one of Cotejo's keywords"),
        (TEXT | {"x-order": 3}, "x-order is not one of Cotejo's keywords"),
        (TEXT | {"x-threshold": 0.5}, "x-threshold has no effect on a."),
        (object_of(b=TEXT) | {"x-compare": "loose"}, "x-compare has no effect on a."),
        (list_of(object_of(b=TEXT | {"x-compare": "date"})), "has no x-locale"),
    ],
)
def test_what_is_ignored_or_left_open_gets_a_notice(schema, notice):
    [given] = contract_of(a=schema).notices

    assert notice in given


def test_a_lists_comparison_applies_to_its_items():
    contract = contract_of(a=list_of(TEXT) | {"x-compare": "loose"})

    assert (contract.fields[0].item.compare, contract.notices) == ("loose", [])
