"""The outline of one run's report."""

import re
from collections.abc import Iterable, Iterator, Mapping

from extraction.contract.contract import Contract
from extraction.language import _
from extraction.reports import advice
from extraction.reports.outline import Outline, Row, Table, Text
from extraction.reports.phrases import (
    counts,
    field_label,
    figure,
    interval,
    interval_heading,
    share,
)
from extraction.statistics import Rate
from extraction.verdicts.causes import CAUSES, STEPS
from extraction.verdicts.report import RunReport
from extraction.verdicts.value_counts import ValueCount
from extraction.verdicts.verdict import Verdict

# An open schema lets outputs invent any number of keys.
_MAX_FIELDS_SHOWN = 100
_STEP = re.compile(r"[.\[]")


def outline(report: RunReport, contract: Contract, caveats: Iterable[str] = ()) -> Outline:
    tables = (
        _causes(report),
        _fields(report, contract),
        _families(report),
        _checks(report, contract),
    )
    return Outline(
        headline(report.end_to_end),
        [*caveats, *advice.caveats(report, contract)],
        rates(report),
        [*advice.next_fixes(report), *advice.near_passes(report)],
        [table for table in tables if table.rows],
    )


def headline(rate: Rate) -> str:
    if not rate.of:
        return _("Not measured: no document has a reference")
    sentence = _("%(passed)d of %(of)d documents came out right (%(interval)s)")
    return sentence % {"passed": rate.passed, "of": rate.of, "interval": interval(rate)}


def stages(report: RunReport) -> list[tuple[str, Rate, str, str]]:
    """Each rate's name, its counts, what its denominator counts, and the result that it counts."""
    values = report.all_values
    return [
        (_("Syntax"), report.syntax, _("documents"), "syntax"),
        (_("Schema"), report.schema, _("readable outputs"), "schema"),
        (_("Fidelity"), report.fidelity, _("conforming outputs"), "right"),
        (_("End to end"), report.end_to_end, _("documents"), "right"),
        (_("Precision"), values.precision, _("values in conforming outputs"), "schema"),
        (_("Recall"), values.recall, _("values in the references"), ""),
    ]


def rates(report: RunReport) -> Table:
    rows = [
        Row(
            name,
            [
                figure(rate, {"result": result} if result else {}),
                Text(unit),
                Text(share(rate), style="number"),
                # The values of one document are not independent trials.
                Text(interval(rate) if index < 4 and rate.of else "", style="quiet"),
            ],
            rate,
            "group" if index == 3 else "",
        )
        for index, (name, rate, unit, result) in enumerate(stages(report))
    ]
    return Table(
        "", ["", _("Right"), "", "", interval_heading()], rows if report.end_to_end.of else []
    )


def _causes(report: RunReport) -> Table:
    def rows() -> Iterator[Row]:
        total = report.end_to_end.of
        for step, count in report.ranked_steps:
            rate = Rate(count, total)
            cells = [figure(rate, {"step": step}), Text("")]
            yield Row(STEPS[step].label.capitalize(), cells, rate, "group")
            for cause, count in report.causes_in(step):
                rate, wording = Rate(count, total), CAUSES[cause]
                cells = [figure(rate, {"cause": cause}), Text(wording.sentence, style="quiet")]
                yield Row(wording.label, cells, rate, "part")

    overlaps = report.causes.total() > report.end_to_end.failed
    return Table(
        _("Why documents failed"),
        [_("Step and cause"), _("Documents"), _("What it means")],
        list(rows()),
        _("A document with several wrong fields counts under each of their causes.") * overlaps,
        bars_show_failure=True,
    )


def _fields(report: RunReport, contract: Contract) -> Table:
    wrong = report.wrong_fields

    def worst_first(path: str) -> tuple[int, int, str]:
        values = report.values.get(path, ValueCount())
        return values.right - values.expected, -wrong[path], path

    # A list or an object has no values of its own: the rows of its parts show its faults.
    parents = {path[: step.start()] for path in report.values for step in _STEP.finditer(path)}
    paths = sorted(report.values.keys() | (wrong.keys() - parents), key=worst_first)
    rows = []
    for path in paths[:_MAX_FIELDS_SHOWN]:
        values = report.values.get(path, ValueCount())
        cells = [
            figure(values.recall, {"missed": path}),
            figure(values.precision, {"field": path}),
            figure(Rate(report.wrong_in(path), report.fidelity.of), {"field": path}),
        ]
        rows.append(Row(field_label(contract, path), cells, values.recall))
    shown = _("Only the worst are shown: %(shown)s.") % {
        "shown": counts(Rate(len(rows), len(paths)))
    }
    return Table(
        _("Fields"),
        [_("Field"), _("Recall"), _("Precision"), _("Conforming outputs that get it wrong")],
        rows,
        shown if len(rows) < len(paths) else "",
    )


def _families(report: RunReport) -> Table:
    rows = [
        Row(name, [figure(rate, {"family": name}), Text(interval(rate), style="quiet")], rate)
        for name, rate in sorted(report.families.items())
    ]
    return Table(_("Families"), [_("Family"), _("Right"), interval_heading()], rows)


def _checks(report: RunReport, contract: Contract) -> Table:
    rules = {check.name: check.message or check.expression for check in contract.checks}
    rows = [
        Row(
            name,
            [
                figure(Rate(count, report.fidelity.of), {"check": name}),
                Text(rules.get(name, ""), style="quiet"),
            ],
        )
        for name, count in report.failed_checks.most_common()
    ]
    return Table(
        _("Failed checks"),
        [_("Check"), _("Conforming outputs"), _("Rule")],
        rows,
        _("A check never changes a verdict: a document can really be inconsistent."),
    )


def failures(first: Mapping[str, Verdict], report: RunReport) -> Table:
    rows = [
        Row(key, [Text(CAUSES[verdict.cause].label), Text(verdict.explanation, style="quiet")])
        for key, verdict in first.items()
        if verdict.cause
    ]
    listed = Rate(len(rows), report.end_to_end.failed)
    note = _("Only the first are shown: %(shown)s.") % {"shown": counts(listed)}
    headings = [_("Document"), _("Cause"), _("Why")]
    return Table(
        _("Failed documents"), headings, rows, note * bool(listed.failed), is_appendix=True
    )
