import pytest
from scipy.stats import binomtest

from extraction.reports import comparison_report
from extraction.statistics import mcnemar
from extraction.verdicts.comparison import PairedReport
from extraction.verdicts.report import RunReport
from tests.support.contracts import CASES, TEXT, assessed, contract_of, read_lines

SHOP = contract_of(name=TEXT, city=TEXT)
RIGHT = {"name": "ACME S.A.", "city": "Lyon"}
OUTPUTS = {
    "right": RIGHT,
    "city": RIGHT | {"city": "Lima"},
    "dots": RIGHT | {"name": "ACME SA"},
    "prose": "I cannot tell",
}


def compared(*groups):
    """Each group is the kind of output in the first run, in the second, and how many."""
    report = PairedReport.over(SHOP.fields, RunReport(SHOP.root), RunReport(SHOP.root))
    for first, second, count in groups:
        a, b = (assessed(SHOP, OUTPUTS[kind], RIGHT) for kind in (first, second))
        report.add([(a, b, first, None)], count)
    return report


def said(*groups):
    return " ".join(
        text.text for text in comparison_report.outline(compared(*groups), SHOP, ("A", "B")).advice
    )


def test_the_published_table_gives_its_p_value():
    (case,) = (c for c in read_lines(CASES / "agreement/published.jsonl") if "mcnemar" in c["name"])
    (both, only_a), (only_b, neither) = case["data"]

    figures = compared(
        ("right", "right", both),
        ("right", "city", only_a),
        ("city", "right", only_b),
        ("city", "city", neither),
    ).to_dict()

    assert [figures[key] for key in ("both", "only_a", "only_b", "neither")] == [59, 6, 16, 80]
    assert figures["p_value"] == 0.052479


@pytest.mark.parametrize(
    "split", [(0, 1), (0, 5), (3, 3), (3, 4), (40, 12), (0, 900), (499_000, 501_000), (7, 5000)]
)
def test_mcnemar_agrees_with_scipy(split):
    assert mcnemar(*split) == pytest.approx(binomtest(split[0], sum(split)).pvalue, rel=1e-7)


def test_fields_and_families_are_compared_apart():
    figures = compared(("prose", "city", 3), ("right", "dots", 2)).to_dict()

    def changes(table):
        return {name: (row["only_a"], row["only_b"]) for name, row in figures[table].items()}

    assert changes("fields") == {"name": (2, 3), "city": (0, 0)}
    assert changes("families") == {"prose": (0, 0), "right": (2, 0)}


@pytest.mark.parametrize(
    ("groups", "sentence"),
    [
        ([("city", "right", 6)], "“B” is better"),
        ([("right", "city", 6)], "“A” gets more documents wholly right"),
        ([("prose", "city", 9)], "“B” is better: its F1 is 50% against 0% (wrong values: 9 "),
        ([("city", "right", 5)], "Neither run is shown to get more documents"),
        ([("city", "city", 5)], "No document is wholly right in one run and not"),
        ([("prose", "city", 9)], "Better form did not bring better fidelity. “B” meets"),
        ([("city", "prose", 9)], "“A” meets the contract on 9 of 9 documents against 0"),
        ([("prose", "city", 9), ("prose", "right", 1)], "has not been shown to bring"),
        ([("prose", "city", 9)], "“B” is right more often on: name."),
        ([("right", "dots", 2), ("city", "dots", 3)], "The comparison decides this ranking"),
    ],
)
def test_the_result_is_put_in_a_plain_sentence(groups, sentence):
    assert sentence in said(*groups)


def test_form_that_did_bring_fidelity_is_not_doubted():
    assert "Better form" not in said(("prose", "right", 9))
