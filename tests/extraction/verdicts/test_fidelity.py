import json

import pytest

from extraction import Contract, judge
from extraction.equality import equal
from extraction.verdicts import neighbours
from extraction.verdicts.fidelity import wrong_values
from tests.support.contracts import (
    NUMBER,
    TEXT,
    assessed,
    case_contract,
    contract_of,
    list_of,
    object_of,
    outcomes,
)

ORDER = case_contract("order")
PEN, INK = {"name": "pen", "price": 2}, {"name": "ink", "price": 5}


def test_wrong_cells_come_in_contract_order_whatever_their_rows():
    output = {"items": [PEN | {"price": 3}, INK | {"name": "oil"}]}

    assert list(outcomes(ORDER, output, {"items": [PEN, INK]})) == ["items[].name", "items[].price"]


def test_a_missing_row_is_omitted():
    assert outcomes(ORDER, {"items": [INK]}, {"items": [PEN, INK]}) == {"items[]": "omitted"}


def test_an_item_dropped_from_an_ordered_list_is_omitted():
    found = outcomes(ORDER, {"route": ["a", "c"]}, {"route": ["a", "b", "c"]})

    assert found == {"route[]": "omitted"}


def test_the_right_items_in_the_wrong_order_are_a_wrong_value():
    found = outcomes(ORDER, {"route": ["b", "a"]}, {"route": ["a", "b"]})

    assert found == {"route[]": "wrong_value"}


@pytest.mark.parametrize("output", [{}, {"route": []}, {"route": ["a"]}])
def test_a_list_has_one_path_however_much_is_left_out(output):
    assert outcomes(ORDER, output, {"route": ["a", "b"]}) == {"route[]": "omitted"}


def listed(output, reference, document="ACME order."):
    return list(wrong_values(ORDER.root, assessed(ORDER, output, reference, document).wrong))


def test_each_wrong_value_has_its_row_and_its_own_cause():
    output = {"items": [INK | {"name": "oil"}, PEN | {"price": 3}]}

    assert listed(output, {"items": [PEN, INK, {"name": "cap", "price": 9}]}, "3 pens") == [
        ("items[0].price", "items[].price", 2, 3, "wrong_role"),
        ("items[1].name", "items[].name", "ink", "oil", "not_in_document"),
        ("items[2].name", "items[].name", "cap", None, "omitted"),
        ("items[2].price", "items[].price", 9, None, "omitted"),
    ]


def test_every_extra_item_is_listed_by_its_row_in_the_output():
    assert listed({"route": ["ACME", "a", "Lima"]}, {"route": ["a", "b"]}) == [
        ("route[1]", "route[]", "b", None, "omitted"),
        ("route[0]", "route[]", None, "ACME", "wrong_role"),
        ("route[2]", "route[]", None, "Lima", "not_in_document"),
    ]


def test_a_missing_item_is_omitted_even_outside_the_catalogue():
    contract = contract_of(cities=list_of(TEXT) | {"x-catalogue": ["Lima"]})

    assert outcomes(contract, {"cities": ["Lima"]}, {"cities": ["Oslo"]}) == {"cities[]": "omitted"}


def test_an_extra_item_is_looked_for_in_the_document():
    found = outcomes(ORDER, {"route": ["a", "ACME"]}, {"route": ["a"]})

    assert found == {"route[]": "wrong_role"}


@pytest.mark.parametrize(
    ("field", "value", "document", "outcome"),
    [
        ("placed", "2026-04-03", "Sent on the 3rd of April, 2026.", "wrong_role"),
        ("placed", "2026-03-04", "Sent 03/04/2026.", "not_in_document"),
        ("total", "1200.5", "Deposit: £1,200.50", "wrong_role"),
        ("number", 200, "Deposit: £1,200.50", "not_in_document"),
        ("number", 7, "Bays 5,7,9", "wrong_role"),
        ("address", "Lima", "Climate", "not_in_document"),
        ("address", "北京", "会议在北京举行", "wrong_role"),
        ("address", "कि", "की", "not_in_document"),
        ("urgent", True, "true", "wrong_value"),
        ("address", "Lima", None, "wrong_value"),
    ],
)
def test_a_wrong_value_is_looked_for_in_any_usual_spelling(field, value, document, outcome):
    assert outcomes(ORDER, {field: value}, {}, document) == {field: outcome}


def test_unscored_fields_must_conform_but_may_differ():
    free = TEXT | {"x-score": False}
    contract = contract_of(why=free, rows=list_of(object_of(n=NUMBER, why=free)))

    assert (
        outcomes(contract, {"why": "a", "rows": [{"n": 1, "why": "a"}]}, {"rows": [{"n": 1}]}) == {}
    )
    assert judge(contract, '{"why": 1}', {}).cause == "wrong_type"


def test_undeclared_keys_are_compared_by_the_defaults():
    contract = contract_of(name=TEXT)

    assert outcomes(contract, {"tags": ["B", "a"], "x": None}, {"tags": ["a", "b"]}) == {}
    assert outcomes(contract, {"new": 1}, {"old": 2}) == {"old": "omitted"}
    assert outcomes(contract, {"new": 1}, {"new": None}) == {"new": "not_in_document"}


@pytest.mark.parametrize(
    ("given", "document", "outcome"),
    [
        ("2.00", "2 pens, total 7.50", "not_in_document"),
        ("2.00", "Pens 2,00, total 7.50", "wrong_role"),
        ("2", "2 pens, total 7.50", "wrong_role"),
        ("2.00", "Pens $2, total $7", "wrong_role"),
        ("1200.00", "Rent 1,200, total 7.50", "wrong_role"),
    ],
)
def test_a_quantity_is_not_taken_for_an_amount_with_cents(given, document, outcome):
    contract = contract_of(total=TEXT | {"x-compare": "amount"})

    assert outcomes(contract, {"total": given}, {"total": "7.50"}, document) == {"total": outcome}


@pytest.mark.parametrize(
    ("expected", "given", "outcome"),
    [
        (None, "N/A", "placeholder"),
        (None, " - ", "placeholder"),
        (None, "Not specified in the document.", "placeholder"),
        (None, "Nancy", "not_in_document"),
        ("Lyon", "unknown", "omitted"),
        ("$1,200.00", "1200", "other_format"),
        ("$5", "€5", "not_in_document"),
        ("5 mars 2026", "2026-03-05", "other_format"),
        ("2026-03-05 10:00", "2026-03-05 11:00", "near_miss"),
        ("03/04/2026", "04/03/2026", "not_in_document"),
        ("(5.09)", "5.09", "wrong_sign"),
        ("INV-4417", "INV-4477", "near_miss"),
        ("INV-4417", "INV-4418", "wrong_role"),
        ("John Doe", "Doe, John", "near_miss"),
        ("John A. Doe", "John Doe", "partial"),
        ("Acme Corporation", "Acme Corp.", "near_miss"),
    ],
)
def test_a_cause_says_how_the_value_differs(expected, given, outcome):
    contract = contract_of(v={"type": ["string", "null"]})

    assert outcomes(contract, {"v": given}, {"v": expected}, "INV-4417, INV-4418") == {"v": outcome}


def test_a_nearly_right_item_is_set_against_the_one_it_resembles():
    contract = contract_of(v=list_of(TEXT))
    output = {"v": ["Bolt Holdings", "Initech", "Acme Corporatoin"]}
    reference = {"v": ["Acme Corporation", "Bolt Holdings LLC", "Globex"]}

    found = wrong_values(contract.root, assessed(contract, output, reference, "Initech").wrong)

    assert [(value.path, value.got, value.cause) for value in found] == [
        ("v[0]", "Acme Corporatoin", "near_miss"),
        ("v[1]", "Bolt Holdings", "partial"),
        ("v[2]", None, "omitted"),
        ("v[1]", "Initech", "wrong_role"),
    ]


def test_every_cell_of_a_row_given_twice_is_repeated():
    found = outcomes(ORDER, {"items": [PEN, PEN]}, {"items": [PEN]})

    assert found == {"items[].name": "repeated", "items[].price": "repeated"}


def test_an_invented_key_is_not_compared_with_every_value_of_the_reference(monkeypatch):
    trials = []
    monkeypatch.setattr(neighbours, "equal", lambda *args: trials.append(args) or equal(*args))
    contract = Contract.from_schema(object_of(m={"type": "object", "additionalProperties": TEXT}))
    known = {f"known{n}": f"Value {n}" for n in range(50)}
    invented = {f"other{n}": f"text {n}" for n in range(50)} | {"other7": "VALUE 7"}

    verdict = judge(contract, json.dumps({"m": known | invented}), {"m": known})

    confused = [path for path, cause in verdict.fields.items() if cause == "wrong_field"]
    assert confused == ["m.other7"]
    assert len(trials) == 1
