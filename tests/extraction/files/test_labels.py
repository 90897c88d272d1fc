from decimal import Decimal

import pytest

from extraction import Contract, InputError, evaluate
from extraction.files.gold_set import GoldSet
from extraction.files.labels import parse_renames, read_annotations
from extraction.files.loaders import load_references
from extraction.files.source import open_source
from extraction.verdicts.syntax import Reply
from tests.support.contracts import NUMBER, TEXT, contract_of, list_of, object_of, write_lines
from tests.support.data_files import read

CONTRACT = Contract.from_schema(
    object_of(name=TEXT, total=NUMBER, why=TEXT | {"x-score": False})
    | {"required": ["name", "total", "why"], "additionalProperties": False}
)
ANSWER = {"name": "ACME", "total": 1}


@pytest.fixture
def references(tmp_path):
    def load(*lines, renames=()):
        numbered = ({"id": number} | line for number, line in enumerate(lines, 1))
        with open_source(write_lines(tmp_path / "references.jsonl", *numbered)) as source:
            found = load_references(source, CONTRACT, parse_renames(renames, CONTRACT))
        return list(found.values()), source.notices

    return load


def test_fields_are_renamed_and_converted_with_a_notice(references):
    [found], [notice] = references(
        {"answer": {"shop": "ACME", "total": "RM7.42"}}, renames=["shop=name"]
    )

    assert found.answer == {"name": "ACME", "total": Decimal("7.42")}
    assert "total converted" in notice


def test_conversions_are_counted_value_by_value_under_their_own_paths():
    taxes = {"type": "object", "additionalProperties": NUMBER}
    schema = object_of(rows=list_of(object_of(unit=TEXT, price=NUMBER)), taxes=taxes)
    rows = [{"unit": 1, "price": 2}, {"unit": 1, "price": 3}, {"unit": "kg", "price": "4"}]
    answer = {"rows": rows, "taxes": {"vat": "1", "city": "2"}}

    assert evaluate(schema, {"a": answer}, {"a": "{}"}).notices == [
        "Values of rows[].unit converted to the contract's type: 2.",
        "Values of rows[].price converted to the contract's type: 1.",
        "Values of taxes.* converted to the contract's type: 2.",
    ]


def test_a_field_that_no_line_has_is_unlabelled_with_a_notice(references):
    [found], [notice] = references({"answer": {"name": "ACME"}})

    assert found.unlabelled == ["total"]
    assert "has total: left unlabelled" in notice


def test_one_line_can_leave_a_field_unlabelled(references):
    found, _notices = references(
        {"answer": ANSWER}, {"answer": {"name": "ACME"}, "unlabelled": ["total"]}
    )

    assert [reference.unlabelled for reference in found] == [[], ["total"]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"answer": {"name": "ACME"}}, "field total: is missing"),
        ({"answer": ANSWER | {"total": "many"}}, 'field total: "many" must be a number'),
        ({"answer": ANSWER | {"total": "1.234"}}, "field total: .*set x-locale"),
        ({"answer": ANSWER | {"totl": 1}}, "field totl: .*Did you mean “total”"),
        ({"answer": ANSWER, "unlabelled": ["nam"]}, "field nam: is not in the contract"),
        ({"answer": "ACME"}, "field answer: must be an object"),
    ],
)
def test_a_reference_that_breaks_the_contract_is_a_fault(references, line, message):
    with pytest.raises(InputError, match=f"line 2, {message}"):
        references({"answer": ANSWER}, line)


@pytest.mark.parametrize(("pair", "message"), [("shop", "OLD=NEW"), ("shop=nme", "“name”")])
def test_a_faulty_rename_is_refused(pair, message):
    with pytest.raises(InputError, match=message):
        parse_renames([pair], CONTRACT)


def test_marked_fields_are_not_validated(tmp_path):
    marks = {"ambiguous": ["total"], "unlisted": {"name": "two shops"}}
    line = {"id": 1, "annotator": "ana", "answer": {"total": "1 or 2"}} | marks

    with open_source(write_lines(tmp_path / "annotations.jsonl", line)) as source:
        [found] = read_annotations(source, CONTRACT, {})

    assert [entry.state for entry in found.entries.values()] == ["unlisted", "ambiguous"]


def test_annotators_whose_names_look_alike_get_a_notice(tmp_path):
    lines = ({"id": 1, "annotator": name, "answer": ANSWER} for name in ("ana", "Ana ", "ben"))

    with open_source(write_lines(tmp_path / "annotations.jsonl", *lines)) as source:
        list(read_annotations(source, CONTRACT, {}))

    assert source.notices == ["Annotators “Ana ” and “ana” are counted as two people."]


def test_a_field_of_another_task_can_be_left_out(references):
    [found], _notices = references({"answer": ANSWER | {"till": 4}}, renames=["till="])

    assert found.answer == ANSWER


def test_an_undeclared_key_is_compared_and_a_sub_field_of_no_line_is_not(tmp_path):
    contract = contract_of(items=list_of(object_of(name=TEXT, tax=NUMBER)))
    line = {"id": 1, "answer": {"items": [{"name": "Anvil"}], "shop": "ACME"}}
    output = Reply('{"items": [{"name": "Anvil", "tax": 2, "colour": "red"}]}')

    found, notices = read(write_lines(tmp_path / "r.jsonl", line), load_references, contract, {})
    verdicts = {}
    GoldSet(contract, found).score({"1": output}, verdicts.__setitem__)

    assert "has items[].tax: left unlabelled" in notices[0]
    assert "does not declare “shop”" in notices[1]
    assert list(verdicts["1"].fields) == ["shop"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([{"buyer": {"name": "ACME"}}, {"buyer": None}], ["buyer.address"]),
        ([{"buyer": {"address": {}}}], ["buyer.name", "buyer.address.city"]),
        ([{"buyer": {}}, {"buyer": {"name": "", "address": {"city": "Lyon"}}}], []),
        ([{"buyer": None}], []),
    ],
)
def test_a_sub_field_is_unlabelled_if_its_object_never_has_the_key(tmp_path, lines, expected):
    buyer = object_of(name=TEXT, address=object_of(city=TEXT))
    contract = contract_of(buyer={"anyOf": [buyer, {"type": "null"}]})
    path = write_lines(tmp_path / "r.jsonl", *({"id": n, "answer": a} for n, a in enumerate(lines)))

    found, _notices = read(path, load_references, contract, {})

    assert [reference.unlabelled for reference in found.values()] == [expected] * len(lines)
