"""Agreement, gold, the adjudication form and fidelity must not contradict each other."""

import random
from itertools import combinations

import pytest

from annotate.forms.adjudication.candidates import offer
from annotate.forms.annotation.inputs import FormData
from extraction import evaluate, judge
from extraction.agreement.rows import rows_of
from extraction.agreement.tally import disagree
from extraction.answers import Entry, as_answer, as_gold, consensus, entries_agree
from extraction.errors import InputError
from extraction.verdicts.digests import same_at
from tests.support.contracts import NUMBER, TEXT, contract_of, field_of, list_of, object_of

LOOSE, DATE = (TEXT | {"x-compare": name} for name in ("loose", "date"))
USD = TEXT | {"default": "USD"}
SPELLINGS = [
    (LOOSE, ["NO 55,57 JALAN SAGU", "NO 55, 57 JALAN SAGU", "No 5557 Jalan Sagu", None]),
    (DATE, ["25/03/45", "25/03/1945", "25 March 2045", None]),
    (TEXT | {"x-compare": "amount"}, ["1.234", "KWD 1.234", "1234", "$1,234.00"]),
    (USD, ["USD", "usd", "EUR", None]),
    (USD | {"type": ["string", "null"]}, ["USD", "EUR", None]),
]


def row(value):
    return {"n": "a"} if value is None else {"n": "a", "v": value}


SHAPES = [
    (lambda leaf: leaf, lambda value: value),
    (lambda leaf: object_of(n=TEXT, v=leaf), row),
    (lambda leaf: list_of(object_of(n=TEXT, v=leaf)), lambda value: [row(value), {"n": "b"}]),
]


@pytest.mark.parametrize(("leaf", "spellings"), SPELLINGS)
@pytest.mark.parametrize(("wrap", "value_of"), SHAPES)
def test_all_say_the_same_of_any_answers(leaf, spellings, wrap, value_of):
    contract, chance = contract_of(f=wrap(leaf)), random.Random(1)
    (field,) = contract.fields
    for _trial in range(30):
        picked = chance.choices(spellings, k=chance.choice([2, 3]))
        entries = [Entry.of(value_of(spelling)) for spelling in picked]
        answers = [as_answer(contract, {"f": entry}) for entry in entries]
        by_person = {str(who): {"f": entry} for who, entry in enumerate(entries)}
        units = [(r.field, unit) for r in rows_of(contract) for unit in r.units(by_person)]
        form = FormData("")
        offer(form, "f", field, entries, entries)
        gold = consensus(field, entries, "")

        agreed = all(judge(contract, *pair).passed for pair in combinations(answers, 2))

        assert (gold is not None) == agreed, picked
        assert all(entries_agree(field, *p) for p in combinations(entries, 2)) == agreed, picked
        assert any(disagree(f, list(unit.values())) for f, unit in units) != agreed, picked
        assert (len(form.candidates["f"]) == 1) == agreed, picked
        assert sum(form.support["f"]) == len(entries), picked
        assert all(same_at(contract.root, "f", *p) for p in combinations(answers, 2)) == agreed
        if gold:
            reference = as_answer(contract, {"f": gold})
            assert all(judge(contract, answer, reference).passed for answer in answers), picked


@pytest.mark.parametrize(
    ("leaf", "one", "other"),
    [
        (LOOSE, "NO 55,57 JALAN SAGU", "NO 55, 57 JALAN SAGU"),
        (DATE, "25/03/45", "25/03/1945"),
        (USD, "USD", None),
    ],
)
def test_two_spellings_of_one_value_are_gold(leaf, one, other):
    assert consensus(field_of(leaf), [Entry.of(one), Entry.of(other)], "").value == one


def test_a_tolerance_beside_a_loose_cell_still_needs_a_decision():
    field = field_of(list_of(object_of(at=LOOSE, n=NUMBER | {"x-tolerance": 1})))

    def gold(n):
        rows = [{"at": "Lot 55,57", "n": 1}], [{"at": "Lot 55, 57", "n": n}]
        return consensus(field, [Entry.of(r) for r in rows], "")

    assert (gold(1) is not None, gold(2)) == (True, None)


def test_a_missing_row_does_not_agree_on_a_default():
    contract = contract_of(f=list_of(object_of(v=USD)))
    answers = {"John": {"f": Entry.of([{"v": "USD"}])}, "Jane": {"f": Entry.of(None)}}
    (cells,) = rows_of(contract)

    assert [disagree(cells.field, list(u.values())) for u in cells.units(answers)] == [True]


@pytest.mark.parametrize("required", [[], ["v"]])
@pytest.mark.parametrize(
    ("wrap", "nest"), [(dict, dict), (lambda s: object_of(o=s), lambda v: {"o": v})]
)
@pytest.mark.parametrize(("given", "passes"), [("EUR", False), ("USD", True)])
def test_a_default_that_no_reference_states_is_scored(required, wrap, nest, given, passes):
    schema = wrap(object_of(n=TEXT, v=USD) | {"required": required if wrap is dict else []})
    reference, output = nest(row(None)), nest(row(given))

    report = evaluate(schema, {"d1": reference}, {"d1": output})

    assert judge(schema, output, reference).passed is passes
    assert report.to_dict()["end_to_end"]["passed"] == passes


def test_defaults_do_not_hide_references_for_another_contract():
    with pytest.raises(InputError, match="labels none"):
        evaluate(object_of(n=TEXT, v=USD), {"d1": {"city": "Lyon"}}, {"d1": row("USD")})


@pytest.mark.parametrize("empty", [{}, []])
def test_an_empty_default_is_still_an_absence(empty):
    kind = list_of(TEXT) if empty == [] else {"type": "object", "additionalProperties": TEXT}

    assert as_gold(field_of(kind | {"default": empty}), Entry.of(None)) == Entry.of(None)
