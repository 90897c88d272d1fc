"""A run's report in sentences, shared by the terminal and the page."""

from extraction.agreement.status import Status
from extraction.judging.causes import CAUSES, STEPS
from extraction.judging.report import RunReport
from extraction.language import _
from extraction.statistics import Rate


def percent(share: float) -> str:
    """Rounded, but never to a 0% or 100% that is not true."""
    whole = round(share * 100)
    return f"{min(max(whole, 1), 99) if 1e-9 < share < 1 - 1e-9 else whole}%"


def interval(rate: Rate) -> str:
    if rate.interval is None:
        return _("not measured")
    low, high = map(percent, rate.interval)
    return _("%(low)s to %(high)s") % {"low": low, "high": high}


def headline(rate: Rate) -> str:
    if not rate.of:
        return _("Not measured: no document has a reference")
    sentence = _("%(passed)d of %(of)d documents came out right (%(interval)s)")
    return sentence % {"passed": rate.passed, "of": rate.of, "interval": interval(rate)}


def stages(report: RunReport) -> list[tuple[str, str, Rate, str]]:
    """Each rate's key, name and counts, and what its denominator counts."""
    return [
        ("syntax", _("Syntax"), report.syntax, _("documents")),
        ("schema", _("Schema"), report.schema, _("readable outputs")),
        ("fidelity", _("Fidelity"), report.fidelity, _("conforming outputs")),
        ("end_to_end", _("End to end"), report.end_to_end, _("documents")),
    ]


def advice(report: RunReport) -> list[str]:
    sentences = []
    openings = [
        _("Fix next: %(step)s, %(count)d of %(of)d documents."),
        _("Then: %(step)s, %(count)d of %(of)d documents."),
    ]
    for opening, (step, count) in zip(openings, report.ranked_steps, strict=False):
        figures = {"step": STEPS[step].label, "count": count, "of": report.end_to_end.of}
        sentences.append(f"{opening % figures} {_remedy(report, step)}")
    return sentences


def _remedy(report: RunReport, step: str) -> str:
    """No decoding setting mends an output that never arrived or was cut."""
    chief = next((cause for cause, _n in report.ranked_errors if CAUSES[cause].step == step), None)
    if chief in ("no_output", "error"):
        return _("The commonest cause is that no output arrived: finish the run or check its ids.")
    if chief == "truncated":
        return _("The commonest cause is text cut short: allow more tokens, or stop it rambling.")
    return STEPS[step].sentence


def cause_rows(report: RunReport) -> list[tuple[str, str, int, str]]:
    return [(c, CAUSES[c].label, count, CAUSES[c].sentence) for c, count in report.ranked_errors]


def caveats(report: RunReport) -> list[str]:
    """What a reader must know before trusting the figures."""
    found = []
    if report.task_status in (Status.ILL_DEFINED, Status.AT_RISK):
        sentence = _("The task is %(status)s: people disagree on it, so the score may mislead.")
        found.append(sentence % {"status": Status(report.task_status).label})
    if report.repair:
        found.append(_("Repair was on: wrapped outputs were unwrapped before judging."))
    if report.left_out:
        sentence = _("Documents with no settled reference, left out of every rate: %(count)d.")
        found.append(sentence % {"count": report.left_out})
    if report.unreferenced:
        sentence = _("Outputs with no reference, not judged: %(count)d.")
        found.append(sentence % {"count": report.unreferenced})
    sentence = _("%(field)s is unlabelled in %(count)d of %(of)d references, and not scored there.")
    for name, count in sorted(report.unlabelled.items()):
        found.append(sentence % {"field": name, "count": count, "of": report.end_to_end.of})
    return found
