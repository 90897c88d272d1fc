"""What a run's report says to do next, and what it warns of."""

from extraction.agreement.status import Status
from extraction.contract.contract import Contract
from extraction.errors import shorten
from extraction.language import N_, _
from extraction.reports.outline import Text
from extraction.reports.phrases import percent, span
from extraction.statistics import ClusteredRate, Rate
from extraction.verdicts.assessment import Note
from extraction.verdicts.causes import CAUSES, STEPS
from extraction.verdicts.report import RunReport
from extraction.verdicts.scores import Totals

# Below this, a family's interval is wider than half the scale.
FEW_DOCUMENTS = 10
_MAX_CAUSES_NAMED = 3
_NO_OUTPUT = N_("The commonest cause is that no output arrived: finish the run or check its ids.")
# Causes for which the step's usual remedy would not help.
_REMEDIES = {
    "no_output": _NO_OUTPUT,
    "error": _NO_OUTPUT,
    "truncated": N_(
        "The commonest cause is text cut short: allow more tokens, or stop it rambling."
    ),
    "refused": N_("The commonest cause is refusal: say in the prompt what the work is for."),
    "placeholder": N_("The commonest cause is text such as N/A: ask for null, and allow it."),
    "other_format": N_(
        "The commonest cause is format: compare the field as a date or an amount, and set x-locale."
    ),
    "wrong_sign": N_("The commonest cause is the sign: say when a value is negative."),
    "repeated": N_("The commonest cause is repetition: ask for each item once."),
}


def next_fixes(report: RunReport) -> list[Text]:
    openings = [
        _("Fix next: %(step)s, %(count)d of %(of)d documents (%(causes)s)."),
        _("Then: %(step)s, %(count)d of %(of)d documents (%(causes)s)."),
    ]
    found = []
    for opening, (step, count) in zip(openings, report.ranked_steps, strict=False):
        causes = report.causes_in(step)
        named = (f"{CAUSES[cause].label}: {n}" for cause, n in causes[:_MAX_CAUSES_NAMED])
        figures = {
            "step": STEPS[step].label,
            "count": count,
            "of": report.end_to_end.of,
            "causes": ", ".join([*named, *["…"] * (len(causes) > _MAX_CAUSES_NAMED)]),
        }
        commonest = causes[0][0]
        remedy = _(_REMEDIES[commonest]) if commonest in _REMEDIES else STEPS[step].sentence
        found.append(Text(f"{opening % figures} {remedy} {_gain(report, step)}", {"step": step}))
    return found


def _gain(report: RunReport, step: str) -> str:
    if not (gain := report.gains[step]):
        return _("Fixing this alone makes no document right: each also fails another step.")
    now = report.end_to_end.passed
    sentence = _("Fixing it could take the right documents from %(now)d to %(most)d at most.")
    return sentence % {"now": now, "most": now + gain}


def near_passes(report: RunReport) -> list[Text]:
    """Failures that a change outside the model might turn into passes."""
    found = []
    if wrapped := report.errors["wrapped"]:
        sentence = _(
            "Repair would make %(wrapped)d of the %(failed)d unreadable outputs readable, "
            "and %(right)d of those right."
        )
        right = report.notes[Note.RIGHT_WITH_REPAIR]
        figures = {"wrapped": wrapped, "failed": report.syntax.failed, "right": right}
        found.append(Text(sentence % figures, {"cause": "wrapped"}))
    if count := report.notes[Note.RIGHT_INFORMATION]:
        sentence = _(
            "Right information, wrong form: %(count)d of the %(of)d outputs that fail on form "
            "hold every value of the reference. They still count as failures."
        )
        text = sentence % {"count": count, "of": report.steps["form"]}
        found.append(Text(text, {"note": Note.RIGHT_INFORMATION}))
    if report.looser:
        sentence = _(
            "Only punctuation or format differs in %(documents)d of the %(failed)d documents that "
            "fail on fidelity, and in %(fields)d of the %(wrong)d wrong fields."
        )
        figures = {
            "documents": report.notes[Note.FORMAT_ONLY],
            "failed": report.fidelity.failed,
            "fields": report.looser.total(),
            "wrong": report.wrong_fields.total(),
        }
        found.append(Text(sentence % figures, {"note": "format"}))
    return found


def provisional(totals: Totals) -> list[str]:
    rate = totals.end_to_end
    if not rate.bounds:
        return []
    sentence = _(
        "Do not rely on these figures until disputes and faults of the contract are settled. "
        "Answered documents that wait for gold, which tend to be the hard ones: %(count)d. With "
        "them, %(low)s are wholly right if they all fail, and %(high)s if they all pass. Allowing "
        "for chance too: %(interval)s."
    )
    low, high = map(percent, rate.bounds)
    figures = {"count": totals.waiting, "low": low, "high": high}
    return [sentence % (figures | {"interval": span(rate.interval)})]


def left_waiting(count: int) -> list[str]:
    """Of a gold export or a release."""
    sentence = _(
        "Answered documents that were left out because they had no gold yet: %(count)d. They tend "
        "to be the hard ones, so scores on this gold are provisional."
    )
    return [sentence % {"count": count}] if count else []


def related(report: RunReport) -> str:
    sentence = _(
        "Documents that share a group or a text tend to fail together, and the intervals allow "
        "for that. To narrow them, add documents of other groups."
    )
    return sentence if isinstance(report.end_to_end, ClusteredRate) else ""


def drawn(count: int) -> list[str]:
    sentence = _(
        "Documents left out because they were labelled only to see which of two runs wins: "
        "%(count)d. They are no random sample, and count once ordinary labelling reaches them."
    )
    return [sentence % {"count": count}] if count else []


def caveats(report: RunReport, contract: Contract) -> list[str]:
    found = [*flag_warning(report.task_status), *_small_families(report, contract)]
    if report.not_asked:
        sentence = _(
            "This run is unfinished. Documents with no answer yet, which count as failed: "
            "%(count)d."
        )
        found.insert(0, sentence % {"count": report.not_asked})
    if report.repair:
        found.append(_("Repair was on: wrapped outputs were unwrapped before judging."))
    # A provisional rate has a sentence of its own for those that wait.
    told = report.waiting if report.end_to_end.of else 0
    if report.left_out > told:
        sentence = _("Documents with no gold yet, left out of every rate: %(count)d.")
        found.append(sentence % {"count": report.left_out})
    if report.unreferenced > told:
        sentence = _("Outputs with no reference, not judged: %(count)d.")
        found.append(sentence % {"count": report.unreferenced})
    if count := report.notes[Note.UNSCORED_KEYS]:
        sentence = _(
            "Outputs with keys that neither the contract nor their reference has: %(count)d. "
            "Those keys are not scored."
        )
        found.append(sentence % {"count": count})
    sentence = _("%(field)s is unlabelled in %(count)d of %(of)d references, and not scored there.")
    for name, count in sorted(report.unlabelled.items()):
        found.append(sentence % {"field": name, "count": count, "of": report.end_to_end.of})
    if report.end_to_end.of in report.unlabelled.values():
        found.append(
            _(
                "An output can give any value there and still pass. If the documents have no such "
                "value, give the field as null in a reference, and it is scored in all of them."
            )
        )
    return [*found, *_never_labelled(report)]


def _never_labelled(report: RunReport) -> list[str]:
    """Warn of fields that no reference has, since they can make a good run score zero."""
    given = {path: s.precision.of for path, s in report.values.fields.items() if not s.recall.of}
    usual = sorted(path for path in given if 2 * given[path] > report.syntax.passed > 1)
    sentence = _(
        "No reference has a value for %(fields)s, so the outputs that give one fail. If nobody "
        "labelled it, declare it in the contract with x-score: false."
    )
    return [sentence % {"fields": shorten(", ".join(usual), 200)}] if usual else []


def flag_warning(task_status: str | None) -> list[str]:
    if task_status not in (Status.ILL_DEFINED, Status.AT_RISK):
        return []
    sentence = _("The task is %(status)s: people disagree on it, so the score may mislead.")
    return [sentence % {"status": Status(task_status).label}]


def _small_families(report: RunReport, contract: Contract) -> list[str]:
    families = report.families
    sizes = {name: families.get(name, Rate()).of for name in contract.families}
    small = [f"{name} ({size})" for name, size in sizes.items() if size < FEW_DOCUMENTS]
    if not (small and report.end_to_end.of):
        return []
    sentence = _(
        "The score says little about these families of the contract, which have fewer than "
        "%(few)d documents: %(families)s."
    )
    return [sentence % {"few": FEW_DOCUMENTS, "families": ", ".join(small)}]
