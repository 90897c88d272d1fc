"""Reports for a terminal."""

from collections.abc import Iterable

from rich.table import Table

from annotate.commands.terminal import console, printable, say
from extraction.agreement.report import AgreementReport
from extraction.judging import wording
from extraction.judging.report import RunReport
from extraction.language import _
from extraction.statistics import Rate

_BAR_WIDTH = 20


def print_run(report: RunReport, caveats: Iterable[str] = ()) -> None:
    say(wording.headline(report.end_to_end), style="bold")
    _table(
        (name, _bar(rate), f"{_of(rate.passed, rate.of)} {unit}", wording.interval(rate))
        for _key, name, rate, unit in wording.stages(report)
    )
    for sentence in wording.advice(report):
        say(sentence)
    for sentence in (*caveats, *wording.caveats(report)):
        say(sentence, style="yellow")
    total = report.end_to_end.of
    _table(
        ((label, _of(count, total), why) for _c, label, count, why in wording.cause_rows(report)),
        _("Cause"),
        _("Documents"),
        "",
    )
    conforming = report.fidelity.of
    for heading, counts in (
        (_("Wrong field"), report.wrong_fields),
        (_("Failed check"), report.failed_checks),
    ):
        rows = ((name, _of(count, conforming)) for name, count in counts.most_common())
        _table(rows, heading, _("Conforming outputs"))
    _table(
        ((name, _of(r.passed, r.of), wording.interval(r)) for name, r in report.families.items()),
        _("Family"),
        _("Right"),
        _interval_heading(),
    )


def print_agreement(report: AgreementReport) -> None:
    status = report.status.label if report.status else _("not measured")
    headline = _("The task is %(status)s. Documents with two or more answers: %(count)d.")
    say(headline % {"status": status, "count": report.documents}, "bold")
    rows = []
    for field in report.worst_first:
        figures = field.to_dict()
        rows.append(
            (
                field.path,
                field.status.label if field.status else _("not measured"),
                _of(figures["agreed"], field.n),
                _figure(figures["alpha"]),
                _range(figures["interval"]),
                _figure(figures["kappa"]),
            )
        )
    _table(rows, _("Field"), _("Status"), _("Agreed"), _("Alpha"), _interval_heading(), _("Kappa"))
    _table(
        (
            (
                field.path,
                _of(agreed.passed, agreed.of),
                _of(whole.passed, whole.of),
                f"{_figure(field.item_f1)} ({_of(matched.passed, matched.of)})",
            )
            for field in report.worst_first
            if field.n
            and (agreed := field.agreed_items)
            and (whole := field.whole_list)
            and (matched := field.matched_items)
        ),
        _("Field"),
        _("Items agreed"),
        _("Whole lists agreed"),
        _("Item F1"),
    )
    for field in report.worst_first:
        say(f"{field.path}: {field.reason}")


def _interval_heading() -> str:
    return _("%(level)s interval") % {"level": "95%"}


def _of(count: int, total: int) -> str:
    return _("%(count)d of %(of)d") % {"count": count, "of": total}


def _range(ends: list[float] | None) -> str:
    if not ends:
        return "-"
    return _("%(low)s to %(high)s") % {"low": _figure(ends[0]), "high": _figure(ends[1])}


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _bar(rate: Rate) -> str:
    filled = round((rate.share or 0) * _BAR_WIDTH)
    full, empty = ("█", "░") if console().encoding.startswith("utf") else ("#", ".")
    return full * filled + empty * (_BAR_WIDTH - filled)


def _table(rows: Iterable[Iterable[str]], *headings: str) -> None:
    table = Table(*headings, box=None, show_header=bool(headings), pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    if table.row_count:
        for column in table.columns:
            column.overflow = "fold"
        say()
        console().print(table)
