import json

import pytest

from extraction.answers import Entry, State
from tests.support.agreement import agreement_among
from tests.support.contracts import CASES, contract_of, read_lines

TABLES = read_lines(CASES / "agreement" / "published.jsonl")
FLAGS = [
    json.loads(line) for line in (CASES / "agreement" / "flags.jsonl").read_text().splitlines()
]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def measure(units):
    documents = [{who: {"label": entry} for who, entry in unit.items()} for unit in units]
    return agreement_among(contract_of(label={}), documents)


def pair(first, second):
    return {"ana": Entry.of(first), "ben": Entry.of(second)}


def computed(case, figure):
    return pytest.approx(float(case["results"][figure]["computed"]), abs=1e-6)


@each([table for table in TABLES if table["kind"] == "coders_by_units"])
def test_alpha_is_the_published_one_with_any_number_of_annotators(case):
    units = [
        {who: Entry.of(value) for who, value in enumerate(unit) if value is not None}
        for unit in zip(*case["data"], strict=True)
    ]

    assert measure(units).fields[0].figures.alpha == computed(case, "alpha_nominal")


@each([table for table in TABLES if table["kind"] == "contingency_table"])
def test_two_annotators_give_the_published_figures(case):
    cells = [(i, j, count) for i, row in enumerate(case["data"]) for j, count in enumerate(row)]

    [field] = measure(pair(i, j) for i, j, count in cells for _ in range(count)).fields

    assert field.kappa == computed(case, "cohen_kappa")
    assert field.figures.alpha == computed(case, "alpha_nominal")
    assert 1 - field.figures.observed_disagreement == computed(case, "observed_agreement")


@each(FLAGS)
def test_the_flag_follows_the_figures(case):
    def entry(sign, document):
        if sign == "?":
            return Entry(State.AMBIGUOUS)
        return Entry.of(f"{sign}{document}" if sign in ("*", "!") else sign)

    signs = [both for count, *both in case["pairs"] for _ in range(count)]
    report = measure({"ana": entry(a, n), "ben": entry(b, n)} for n, (a, b) in enumerate(signs))

    assert report.fields[0].to_dict().items() >= case["expect"].items()
    assert report.status == case["expect"]["status"]


def test_kappa_needs_the_same_two_people_throughout():
    units = [pair(1, 1), pair(1, 2), {"ana": Entry.of(2), "eva": Entry.of(2)}]

    assert measure(units).fields[0].kappa is None


def test_single_answers_measure_nothing():
    report = measure([{"ana": Entry.of(1)}])

    assert (report.documents, report.status) == (0, None)


def test_disputes_are_split_into_presence_and_value():
    [field] = measure([pair(1, None), pair(1, 2), pair(3, 2), pair(None, None)]).fields

    assert (field.disputed_presence, field.disputed_value) == (1, 2)


def test_an_undecided_field_says_how_many_more_documents_it_needs():
    [field] = measure(pair(n, n) for n in range(3)).fields

    assert field.reason == "Too few documents to tell. About 8 more would decide the status."


def test_a_field_that_never_varies_does_not_set_the_tasks_status():
    answers = [{"total": Entry.of(n), "currency": Entry.of("PEN")} for n in range(20)]
    documents = [{"ana": answer, "ben": answer} for answer in answers]

    report = agreement_among(contract_of(total={}, currency={}), documents)

    assert [field.status for field in report.fields] == ["reliable", "undecided"]
    assert report.status == "reliable"
