import pytest

from extraction import Contract, Verdict
from extraction.reports import advice, phrases, run_report
from extraction.verdicts.assessment import Assessment
from extraction.verdicts.report import RunReport
from tests.support.contracts import NUMBER, TEXT, assessed, contract_of, list_of, object_of

SHOP = contract_of(
    name=TEXT | {"type": ["string", "null"]},
    total=NUMBER,
    tags=list_of(TEXT),
    items=list_of(object_of(name=TEXT, price=NUMBER)),
)
ACME = {"name": "ACME S.A.", "total": 7.5}


def wrong(**fields):
    verdict = Verdict(True, True, False, next(iter(fields.values())), fields)
    return Assessment(verdict, outcomes={path: [cause] for path, cause in fields.items()})


def report_of(*assessments):
    report = RunReport(SHOP.root)
    for assessment in assessments:
        report.add(assessment)
    return report


def test_a_document_counts_once_under_each_step_that_it_fails():
    report = RunReport(SHOP.root)

    report.add(wrong(a="wrong_role", b="omitted", c="partial"), count=2)
    report.add(wrong(a="near_miss"))

    assert report.to_dict()["dominant_error"] == "wrong_role"
    assert report.to_dict()["steps"] == {
        "recognition": {
            "documents": 3,
            "most_gain": 1,
            "causes": {"omitted": 2, "partial": 2, "near_miss": 1},
        },
        "role": {"documents": 2, "most_gain": 0, "causes": {"wrong_role": 2}},
    }
    first, second = (sentence.text for sentence in advice.next_fixes(report))
    assert first.startswith("Fix next: recognition, 3 of 3 documents (omitted: 2, partial: 2, near")
    assert first.endswith("from 0 to 1 at most.")
    assert "makes no document right" in second


def test_an_unreadable_output_gives_no_value_and_misses_them_all():
    report = report_of(
        assessed(SHOP, ACME, ACME),
        assessed(SHOP, {"name": None, "total": 7.5}, ACME),
        assessed(SHOP, {"name": "ACME", "total": 1}, {"total": 1}),
        assessed(SHOP, {"name": None, "tags": []}, {}),
        assessed(SHOP, "Sorry", ACME),
    )

    assert report.all_values == (4, 5, 7)
    assert report.values.fields["name"].count == (1, 2, 3)


def test_each_cell_of_a_list_is_a_value():
    pen, ink, cap = ({"name": name, "price": n} for n, name in enumerate(["Pen", "Ink", "Cap"]))
    reference = {"tags": ["a", "b", "b"], "items": [pen, ink, cap]}
    output = {"tags": ["b", "c", "d", "a"], "items": [cap | {"price": 9}, pen]}

    assert assessed(SHOP, output, reference).values == {
        "tags[]": (2, 4, 3),
        "items[].name": (2, 2, 3),
        "items[].price": (1, 2, 3),
    }


def test_a_dropped_list_counts_against_its_columns():
    reference = {"items": [{"name": "Pen", "price": 1}]}
    report = report_of(assessed(SHOP, {}, reference), assessed(SHOP, reference, reference))

    [items] = run_report.outline(report, SHOP).fields.worst

    assert [(node.label, node.wrong, node.mostly) for node in (items, *items.parts.worst)] == [
        ("items", 2, "omitted"),
        ("name", 1, "omitted"),
        ("price", 1, "omitted"),
    ]


def test_a_field_that_no_reference_has_is_pointed_out():
    report = report_of(*[assessed(SHOP, ACME | {"tax": 1}, ACME | {"tax": None})] * 2)

    [caveat] = advice.caveats(report, SHOP)

    assert caveat.startswith("No reference has a value for tax")


def test_keys_that_nobody_was_asked_about_are_counted_in_a_note():
    report = report_of(assessed(SHOP, ACME | {"why": "a"}, ACME), assessed(SHOP, ACME, ACME))

    [caveat] = advice.caveats(report, SHOP)

    assert caveat.endswith("reference has: 1. Those keys are not scored.")
    assert (report.end_to_end.passed, "why" in report.values.fields) == (2, False)


def test_an_unlabelled_field_is_in_neither_denominator():
    assert assessed(SHOP, ACME, {"total": 7.5}, unlabelled=["name"]).values == {"total": (1, 1, 1)}


@pytest.mark.parametrize(
    ("output", "notes"),
    [
        ('```json\n{"name": "ACME S.A.", "total": 7.50}\n```', {"information", "with_repair"}),
        ('Here: {"name": "ACME S.A.", "total": "7.50"}', {"information"}),
        ("The shop is Acme S.A. and the total is 7,50.", {"information"}),
        ('{"name": "\\u0041CME\\nS.A.", "total": 7.5,}', {"information"}),
        ('Here: {"name": "ACME S.A.", "total": 17.5}', set()),
        ("The shop is ACME S.A.", set()),
        (None, set()),
    ],
)
def test_a_failure_of_form_notes_what_the_text_got_right(output, notes):
    assessment = assessed(SHOP, output, ACME)

    assert not assessment.verdict.passed
    assert set(assessment.notes) == {f"right_{note}" for note in notes}


def test_no_text_holds_a_reference_that_has_no_values():
    assert assessed(SHOP, "I cannot tell", {"name": None}).notes == ()


@pytest.mark.parametrize(
    ("expected", "given", "comparison"),
    [
        ("ACME S.A.", "Acme SA", "loose"),
        ("25/12/2026", "2026-12-25", "date"),
        ("RM 1,200.50", "1200.5", "amount"),
        ("1.50", "150", None),
        ("1/11/2026", "11/1/2026", None),
        ("ACME", "ACNE", None),
    ],
)
def test_only_a_change_of_spelling_counts_as_format(expected, given, comparison):
    assessment = assessed(SHOP, {"name": given, "tags": [given]}, {"name": expected, "tags": []})
    alone = assessed(SHOP, {"name": given}, {"name": expected})

    assert assessment.looser.get("name") == alone.looser.get("name") == comparison
    assert (assessment.notes, bool(alone.notes)) == ((), bool(comparison))


def test_a_list_item_can_differ_in_punctuation_alone():
    reference = {"tags": ["S.A.", "b"]}

    assert assessed(SHOP, {"tags": ["b", "SA"]}, reference).looser == {"tags[]": "loose"}
    assert assessed(SHOP, {"tags": ["b", "SA", "c"]}, reference).looser == {}


def test_the_report_says_what_repair_and_a_looser_comparison_would_give():
    report = report_of(
        assessed(SHOP, 'Sure: {"total": 1}', {"total": 1}),
        assessed(SHOP, 'Sure: {"total": 2}', {"total": 1}),
        assessed(SHOP, "{", {"total": 1}),
        assessed(SHOP, {"name": "ACME SA", "total": 7.5}, ACME),
        assessed(SHOP, {"name": "ACME SA", "total": 1}, ACME),
    )

    repair, information, looser = (sentence.text for sentence in advice.near_passes(report))
    assert "2 of the 3 unreadable outputs readable, and 1 of those right" in repair
    assert "1 of the 3 outputs that fail on form" in information
    assert "1 of the 2 documents that fail on fidelity, and in 2 of the 3 wrong fields" in looser


def test_the_comparison_that_is_offered_accepts_the_most_and_no_wrong_figure():
    def offered(*pairs):
        contract = contract_of(name=TEXT | {"x-compare": "exact"})
        judged = (assessed(contract, {"name": given}, {"name": name}) for name, given in pairs)
        return report_of(*judged).looser_comparisons

    case, dots = ("ACME", "Acme"), ("N/A", "NA")

    assert offered(case) == {"name": "text"}
    assert offered(case, case, dots) == {"name": "loose"}
    assert offered(case, dots, ("1/11/2026", "11/1/2026")) == {"name": "text"}


def test_invented_keys_are_bounded_and_are_not_taken_for_fields():
    flood = {"items.note": 1, "x" * 5000: 1} | {f"key {n}": n for n in range(500)}

    contract = Contract.from_schema(SHOP.schema | {"additionalProperties": NUMBER})

    assessment = assessed(contract, flood | {"total": 1}, {"total": 2})

    paths = list(assessment.verdict.fields)
    assert (paths[:2], paths[-1], len(paths)) == (["total", '"items.note"'], "…", 102)
    assert (list(assessment.values), max(map(len, paths))) == (["total", "*"], 100)
    assert report_of(assessment).all_values == (0, 503, 1)


def test_a_percentage_is_never_rounded_to_all_or_nothing():
    assert [phrases.percent(s) for s in (0, 0.001, 0.999, 1)] == ["0%", "1%", "99%", "100%"]


def test_a_score_against_an_ill_defined_task_carries_a_warning():
    [caveat] = advice.caveats(RunReport(SHOP.root, task_status="ill_defined"), SHOP)

    assert "ill-defined" in caveat


def test_families_with_few_or_no_documents_are_named():
    contract = Contract.from_schema(
        SHOP.schema | {"x-families": ["plain", "scanned", "handwritten"]}
    )
    report = RunReport(SHOP.root)

    report.add(wrong(a="omitted"), "plain", count=10)
    report.add(wrong(a="omitted"), "scanned", count=9)

    [caveat] = advice.caveats(report, contract)
    assert caveat.endswith("documents: scanned (9), handwritten (0).")


def test_missing_outputs_are_not_blamed_on_decoding():
    failures = (Verdict(False, cause=cause) for cause in ("no_output", "no_output", "wrapped"))

    assert "finish the run" in advice.next_fixes(report_of(*map(Assessment, failures)))[0].text
