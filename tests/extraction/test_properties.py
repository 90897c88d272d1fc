from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from extraction import jsontext, judge
from extraction.equality import equal
from extraction.matching import Pairing, best_matching
from extraction.pairing import pair_items
from extraction.verdicts.extra_keys import without_unasked
from extraction.verdicts.report import RunReport
from tests.support.contracts import (
    assessed,
    case_contract,
    contract_of,
    field_of,
    list_of,
    object_of,
    quick,
)

SCHEMAS = {
    **{name: {"x-compare": name} for name in ("exact", "text", "loose", "date", "amount")},
    "fuzzy": {"x-compare": "fuzzy", "x-threshold": 0.5, "x-aliases": {"ab": ["x1"]}},
    "near": {"x-tolerance": 1},
}
CONTRACT = contract_of(**SCHEMAS)
ROWS = field_of(list_of(object_of(near=SCHEMAS["near"], fuzzy=SCHEMAS["fuzzy"], plain={})))
EXACT_ROWS = field_of(list_of(object_of(near={}, fuzzy={}, plain={})))

plain = st.sampled_from(
    [None, True, 0, 1, 2, "", "ab", "AB.", "ac", "x1", "1", "$1", "€1", "1/2/26", "2026-02-01"]
)
values = st.recursive(
    plain,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)
answers = st.dictionaries(st.sampled_from([*SCHEMAS, "undeclared"]), values, max_size=3)
rows = st.lists(
    st.fixed_dictionaries(
        {"near": st.integers(0, 3), "fuzzy": st.sampled_from(["ab", "ac", "dc"])},
        optional={"plain": st.booleans()},
    ),
    min_size=3,
    max_size=3,
)
tables = st.integers(1, 5).flatmap(
    lambda width: st.lists(
        st.lists(st.integers(0, 4), min_size=width, max_size=width), min_size=1, max_size=5
    )
)


def best_total(scores):
    if len(scores) > len(scores[0]):
        scores = list(zip(*scores, strict=True))
    orders = permutations(range(len(scores[0])), len(scores))
    return max(sum(row[j] for row, j in zip(scores, order, strict=True)) for order in orders)


@quick
@given(values, values)
def test_equality_is_symmetric(first, second):
    for field in CONTRACT.fields:
        assert equal(field, first, second) == equal(field, second, first)


@quick
@given(answers)
def test_a_reference_judged_against_itself_passes(answer):
    assert judge(CONTRACT, jsontext.dumps(answer), answer).passed


@quick
@given(answers, answers)
def test_fidelity_passes_exactly_when_the_answers_are_equal(output, reference):
    verdict = judge(CONTRACT, jsontext.dumps(output), reference, document="ab 1")

    assert verdict.passed == equal(
        CONTRACT.root, reference, without_unasked(CONTRACT.root, output, reference)
    )


@quick
@given(st.sampled_from([ROWS, EXACT_ROWS]), rows, rows)
def test_rows_pair_as_well_as_in_any_other_order(field, first, second):
    cells = field.item.scored_children
    scores = [
        [sum(equal(f, one.get(f.name), other.get(f.name)) for f in cells) for other in second]
        for one in first
    ]

    assert sum(scores[i][j] for i, j in pair_items(field, first, second)) == best_total(scores)
    assert equal(field, first, second) == (best_total(scores) == 9)


@quick
@given(tables)
def test_best_matching_agrees_with_brute_force(scores):
    pairs = best_matching(scores)

    assert len(set(pairs.values())) == len(pairs)
    assert sum(scores[i][j] for i, j in pairs.items()) == best_total(scores)


@quick
@given(tables)
def test_pairing_finds_as_many_pairs_as_brute_force(scores):
    fits = [[score % 2 for score in row] for row in scores]
    pairing = Pairing(lambda i, j: fits[i][j], {})

    pairing.extend(range(len(fits)), list(range(len(fits[0]))))

    assert len(set(pairing.pairs.values())) == len(pairing.pairs) == best_total(fits)
    assert all(fits[i][j] for i, j in pairing.pairs.items())


MEETING = case_contract("meeting")
OUTPUTS = [None, "Lyon", "{", "[]", "{}", '{"meeting_city": "Lyon"}', '{"meeting_city": null}']


@quick
@given(st.lists(st.tuples(st.sampled_from(OUTPUTS), st.sampled_from("ab")), max_size=12))
def test_the_counts_of_a_report_add_up(run):
    report = RunReport(MEETING.root)

    for output, family in run:
        report.add(assessed(MEETING, output, {"meeting_city": "Lyon"}), family)

    assert report.syntax.of == report.end_to_end.of == len(run)
    assert report.schema.of == report.syntax.passed
    assert report.fidelity.of == report.schema.passed
    assert report.fidelity.passed == report.end_to_end.passed
    assert report.errors.total() == report.end_to_end.failed
    assert sum(rate.of for rate in report.families.values()) == len(run)
    assert report.steps.total() >= report.end_to_end.failed >= report.gains.total()
    assert report.all_values == (report.end_to_end.passed, report.end_to_end.passed, len(run))


@quick
@given(answers, answers)
def test_no_more_values_are_right_than_were_given_or_expected(output, reference):
    assessment = assessed(CONTRACT, jsontext.dumps(output), reference)

    for right, gave, expected in assessment.values.values():
        assert 0 <= right <= min(gave, expected)
        assert right == gave == expected or not assessment.verdict.passed
