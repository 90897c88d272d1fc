"""A run's wrong values. They quote the gold, so whoever sees one has opened its document."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotate.domain.runs.verdict_export import opened
from annotate.domain.verdicts import runs
from annotate.domain.verdicts.assessments import assess_output
from annotate.models import Document, Membership, Opening, Run, Verdict
from extraction.contract.fields import declared_fields
from extraction.contract.paths import any_within, is_within
from extraction.errors import InputError, did_you_mean, shorten
from extraction.files.value_lines import value_lines, value_writer
from extraction.jsontext import Json
from extraction.reports.samples import Samples
from extraction.verdicts.assessment import Assessment
from extraction.verdicts.fidelity import WrongValue

# Of one document, in a list.
MAX_SHOWN = 10
_WITH_A_WRONG_VALUE = "wrong_values"
_MAX_DOCUMENTS_SAMPLED = 1000


@dataclass(frozen=True)
class Shown:
    """One document's wrong values."""

    document: Document
    # The field that they were sought in, if any.
    field: str
    values: list[WrongValue]
    left_out: int


def verdicts(run: Run, **filters: str) -> QuerySet[Verdict]:
    return runs.verdicts(run, result=_WITH_A_WRONG_VALUE, **filters)


def require_field(run: Run, path: str) -> None:
    """Or a mistyped field would seem to have no wrong value."""
    root = run.version.contract.root
    known = [field.path for field in declared_fields(root)]
    if not any_within(root, known, path.removesuffix("[]")):
        cause = _("“%(metric)s” names no field that is scored.") % {"metric": shorten(path)}
        raise InputError(cause + did_you_mean(path, known))


def count_verdicts(run: Run, found: QuerySet[Verdict], **filters: str) -> int:
    return runs.count_verdicts(run, found, result=_WITH_A_WRONG_VALUE, **filters)


def shown(verdict: Verdict, field: str, limit: int = MAX_SHOWN) -> Shown:
    """The verdict must have been opened."""
    values = _values(verdict, field)
    return Shown(verdict.document, field, values[:limit], len(values[limit:]))


def write(found: Iterable[Verdict], file: IO[bytes], *, field: str = "", as_csv: bool) -> int:
    """Of the verdicts that `opened` gives. Returns the number of lines."""
    take, count = value_writer(file, as_csv=as_csv), 0
    for verdict in found:
        values = _values(verdict, field)
        take(verdict.document.key, values)
        count += len(values)
    return count


def lines(
    member: Membership, run: Run, found: QuerySet[Verdict], field: str
) -> Iterator[dict[str, Json]]:
    for verdict in opened(member, run, found):
        yield from value_lines(verdict.document.key, _values(verdict, field))


def samples_of_opened(run: Run) -> Samples:
    """Making a report spends no document that could still be held out."""
    samples = Samples()
    found = verdicts(run).filter(document__first_opening__extent=Opening.Extent.VERDICT)
    first = found.select_related("document", "gold", "output")[:_MAX_DOCUMENTS_SAMPLED]
    for verdict in first.iterator(100):
        samples.add(verdict.document.key, _values(verdict))
    return samples


def _values(verdict: Verdict, field: str = "") -> list[WrongValue]:
    assessment = assess_output(
        verdict.run, verdict.gold, verdict.output, verdict.document.judged_text
    )
    return within(verdict, assessment, field)


def within(verdict: Verdict, assessment: Assessment, field: str) -> list[WrongValue]:
    root = verdict.run.version.contract.root
    return [v for v in assessment.wrong_values if not field or is_within(root, v.field, field)]
