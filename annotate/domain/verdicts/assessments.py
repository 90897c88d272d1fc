"""Between stored verdicts and the judge's own results."""

from collections.abc import Iterable, Mapping
from typing import Any

from annotate.models import Gold, Output, Run
from extraction.answers import as_answer, unlabelled
from extraction.verdicts.assessment import Assessment, assess
from extraction.verdicts.report import RunReport
from extraction.verdicts.value_counts import ValueCount
from extraction.verdicts.verdict import Verdict

# The columns from which a report's figures come.
STORED = (
    *("syntax", "schema", "fidelity", "cause", "outcomes", "failed_checks"),
    *("unlabelled", "value_counts", "notes", "looser"),
    *("row_counts", "value_causes", "schema_errors"),
)


def assess_output(run: Run, gold: Gold, output: Output | None, text: str) -> Assessment:
    contract, entries = run.version.contract, gold.read(run.version)
    return assess(
        contract,
        output.reply if output else None,
        as_answer(contract, entries),
        document=text,
        repair=run.repair,
        unlabelled=unlabelled(contract, entries),
    )


def columns_of(assessment: Assessment) -> dict[str, Any]:
    verdict = assessment.verdict
    return {
        "syntax": verdict.syntax,
        "schema": verdict.schema,
        "fidelity": verdict.fidelity,
        "cause": verdict.cause or "",
        "fields": verdict.fields,
        "outcomes": assessment.outcomes,
        "failed_checks": verdict.failed_checks,
        "unlabelled": list(assessment.unlabelled),
        "value_counts": assessment.values,
        "notes": list(assessment.notes),
        "looser": dict(assessment.looser),
        "row_counts": assessment.rows,
        "value_causes": assessment.value_causes,
        "schema_errors": list(assessment.schema_errors),
    }


def assessment_of(row: Mapping[str, Any], prefix: str = "") -> Assessment:
    stored = {column: row[prefix + column] for column in STORED}
    return Assessment(
        Verdict(
            syntax=stored["syntax"],
            schema=stored["schema"],
            fidelity=stored["fidelity"],
            cause=stored["cause"] or None,
            failed_checks=stored["failed_checks"],
        ),
        values=counts_of(stored["value_counts"]),
        outcomes=stored["outcomes"],
        notes=tuple(stored["notes"]),
        looser=stored["looser"],
        unlabelled=tuple(stored["unlabelled"]),
        rows=counts_of(stored["row_counts"]),
        value_causes=stored["value_causes"],
        schema_errors=tuple(stored["schema_errors"]),
    )


def counts_of(stored: Mapping[str, list[int]]) -> dict[str, ValueCount]:
    return {path: ValueCount(*count) for path, count in stored.items()}


def added_up(run: Run, groups: Iterable[Mapping[str, Any]]) -> RunReport:
    """Each group has the stored columns, and the `amount` of verdicts that share them."""
    report = RunReport(run.version.contract.root)
    for row in groups:
        report.add(assessment_of(row), count=row["amount"])
    return report
