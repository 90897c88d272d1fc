"""Two runs on the development documents that both were judged on, against the same gold."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import F, FilteredRelation, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from annotate.db.chunks import CHUNK_SIZE
from annotate.db.lookups import one_of
from annotate.db.transactions import one_moment
from annotate.domain.documents import splits
from annotate.domain.runs import repeats, reports
from annotate.domain.verdicts import runs, sums
from annotate.domain.verdicts.assessments import STORED, assess_output, assessment_of
from annotate.domain.verdicts.related import RELATION, Clusters, with_clusters
from annotate.domain.verdicts.waiting import Waiting
from annotate.models import Run, Verdict
from extraction import jsontext
from extraction.contract.paths import is_within
from extraction.jsontext import Json
from extraction.reports import advice, comparison_report
from extraction.reports.outline import Outline
from extraction.reports.stability_report import with_stability
from extraction.verdicts.assessment import Assessment
from extraction.verdicts.comparison import Change, Gists, PairedReport
from extraction.verdicts.gist import Gist
from extraction.verdicts.overrulings import after_review
from extraction.verdicts.report import RunReport
from extraction.verdicts.stability import Stability

# For each run, by document, the assessments that a review has changed.
_Overruled = tuple[Mapping[int, Assessment], Mapping[int, Assessment]]


@dataclass(frozen=True)
class RunComparison:
    a: Run
    b: Run
    report: PairedReport
    # Judged in one run only, or against different references.
    unshared: int
    # Where one run repeats the other.
    stability: Stability | None

    @property
    def outline(self) -> Outline:
        a, b = self.a, self.b
        caveats = [f"{run.name}: {text}" for run in (a, b) for text in reports.run_caveats(run)]
        if self.unshared:
            sentence = _(
                "Documents left out because only one run covers them, or their references "
                "differ: %(count)d."
            )
            caveats.append(sentence % {"count": self.unshared})
        caveats += advice.drawn(min(runs.count_drawn(a), runs.count_drawn(b)))
        if a.version_id != b.version_id:
            caveats.append(_("The runs are judged by different versions of the contract."))
        contract = b.version.contract
        outline = comparison_report.outline(self.report, contract, (a.name, b.name), caveats)
        return with_stability(outline, self.stability, contract) if self.stability else outline

    def to_dict(self) -> dict[str, Json]:
        unstable = self.stability.to_dict() if self.stability else None
        return self.report.to_dict() | {"left_out": self.unshared, "unstable": unstable}


@one_moment()
def compare(a: Run, b: Run) -> RunComparison:
    waiting, names = Waiting(a.project).of(a, b), _names_in_first(a, b)
    report = PairedReport.over(
        (f for f in b.version.contract.fields if f.name in names),
        RunReport(a.version.contract.root, a.repair, waiting=waiting),
        RunReport(b.version.contract.root, b.repair, reports.task_status(b), waiting=waiting),
    )
    report.names_in_a, shared = names, _shared(a, b)
    pairs = _asked_of_both(shared, a, b)
    related_pairs, clusters = with_clusters(a.project, pairs)
    _add_up(report, a, b, related_pairs, clusters)
    overruled = _overruled(a, pairs), _overruled(b, pairs)
    if any(overruled):
        report.reviewed = _after_review(report, related_pairs, overruled, clusters)
    report.not_asked = 0 if pairs is shared else shared.count() - report.end_to_end.total
    held_out = splits.is_held_out(a, "document") | splits.is_held_out(b, "document")
    counted = Verdict.objects.filter(run__in=[a, b]).exclude(split=Verdict.DRAWN)
    in_either = counted.exclude(held_out).values("document")
    unshared = in_either.distinct().count() - report.end_to_end.total - report.not_asked
    return RunComparison(a, b, report, unshared, repeats.stability(a, b))


def name_fields_alike(a: Run, b: Run) -> bool:
    """Whether a path means the same in both, so that one table can show their outputs."""
    if a.version_id == b.version_id:
        return True
    earlier, later = sorted((a.version, b.version), key=lambda version: version.number)
    return all(was in (None, path) for path, was in later.origins_in(earlier).items())


def _names_in_first(a: Run, b: Run) -> dict[str, str]:
    """For each field that both runs have, by its name in the second. It may have been renamed."""
    names = {name: a.version.name_of(b.version.field_id(name)) for name in b.version.identities}
    return {name: earlier for name, earlier in names.items() if earlier}


def _overruled(run: Run, pairs: QuerySet[Verdict, Any]) -> dict[int, Assessment]:
    """By document, as they stand after review. Each is judged afresh: a person made it so."""
    if not runs.shown_counts(run).filter(is_overruled=True).exists():
        return {}
    found = run.verdicts.filter(is_overruled=True, document__in=pairs.values("document"))
    root = run.version.contract.root
    return {
        v.document_id: after_review(root, assess_output(run, v.gold, v.output, ""), v.overruled)
        for v in found.select_related("gold", "output").iterator(CHUNK_SIZE)
    }


def _add_up(
    report: PairedReport, a: Run, b: Run, pairs: QuerySet[Verdict, Any], clusters: Clusters
) -> None:
    ids: list[int] = []

    def gists() -> Iterator[Gists]:
        stored = (Cast(column, TextField()) for column in ("gist", "later__gist"))
        rows = pairs.values_list("document", "family", *stored, *RELATION).iterator()
        # Many in one text are quicker to read.
        while chunk := list(islice(rows, CHUNK_SIZE)):
            documents, families, first, second, *relations = zip(*chunk, strict=True)
            ids.extend(documents)
            sides = (jsontext.loads_own(f"[{','.join(side)}]") for side in (first, second))
            of_a, of_b = (map(Gist._make, side) for side in sides)
            yield from zip(of_a, of_b, families, map(clusters.of, *relations), strict=True)

    report.add_gists(gists())
    report.a.add_sums(sums.on(a, ids))
    report.b.add_sums(sums.on(b, ids))


def _after_review(
    report: PairedReport, pairs: QuerySet[Verdict, Any], overruled: _Overruled, clusters: Clusters
) -> PairedReport:
    reviewed = deepcopy(report)
    columns = (*STORED, *(f"later__{column}" for column in STORED), "family", "document")
    changed = pairs.filter(one_of(F("document_id"), {*overruled[0], *overruled[1]}))
    before, after = [], []
    for row in changed.values(*columns, *RELATION).iterator(CHUNK_SIZE):
        a, b, pk = assessment_of(row), assessment_of(row, "later__"), row["document"]
        labels = row["family"], clusters.of(*(row[column] for column in RELATION))
        before.append((a, b, *labels))
        after.append((overruled[0].get(pk, a), overruled[1].get(pk, b), *labels))
    reviewed.add(before, -1)
    reviewed.add(after)
    return reviewed


def documents(
    a: Run, b: Run, *, change: str = "", field: str = "", family: str = "", aspect: str = ""
) -> QuerySet[Verdict, Any]:
    """The first run's verdicts, with the second's as `later_cause` and `later_fields`."""
    listed = _asked_of_both(_shared(a, b), a, b).exclude(present_split=splits.TEST)
    found = listed.filter(Q(family=family) if family else Q())
    earlier = _names_in_first(a, b).get(field, "")
    if field and not earlier:
        found = found.none()
    elif field:
        found = found.exclude(_unlabelled(a, earlier)).exclude(_unlabelled(b, field))
    # The lists that a change needs take a reading of both runs.
    right_a, right_b = (
        (_right(a, earlier, aspect), _right(b, field, aspect)) if change else (Q(), Q())
    )
    changes = {
        "in_a": right_a,
        "in_b": right_b,
        "changed": right_a ^ right_b,
        Change.BOTH: right_a & right_b,
        Change.ONLY_A: right_a & ~right_b,
        Change.ONLY_B: ~right_a & right_b,
        Change.NEITHER: ~right_a & ~right_b,
    }
    found = found.filter(changes.get(change, Q()))
    found = found.annotate(later_cause=F("later__cause"), later_fields=F("later__fields"))
    return found.order_by("document_id")


def causes(
    a: Run, b: Run, verdicts: Iterable[Verdict], field: str
) -> list[tuple[Verdict, list[str]]]:
    """For each of some `documents`, each run's cause: that of the field, when one is named."""
    earlier = _names_in_first(a, b).get(field, "")
    return [
        (
            verdict,
            [
                _cause(a, earlier, verdict.cause, verdict.fields),
                _cause(b, field, vars(verdict)["later_cause"], vars(verdict)["later_fields"]),
            ],
        )
        for verdict in verdicts
    ]


def _cause(run: Run, field: str, cause: str, wrong: Mapping[str, str]) -> str:
    if not (field and wrong):
        return cause
    root = run.version.contract.root
    return next((outcome for path, outcome in wrong.items() if is_within(root, path, field)), "")


def _unlabelled(run: Run, field: str) -> Q:
    rows = run.verdicts.exclude(unlabelled=[]).values_list("document", "unlabelled").iterator()
    return one_of(F("document_id"), [pk for pk, names in rows if field in names])


def _right(run: Run, field: str, aspect: str) -> Q:
    found = run.verdicts.filter(schema=True)
    if aspect == "reviewed":
        found = found.filter(reviewed_fidelity=True)
    elif aspect != "form" and field:
        rows = run.verdicts.values_list("document", "gist").iterator()
        return one_of(
            F("document_id"), [pk for pk, gist in rows if Gist._make(gist).has_right(field)]
        )
    elif aspect != "form":
        found = found.filter(fidelity=True)
    return Q(document__in=found.values("document"))


def _asked_of_both(pairs: QuerySet[Verdict, Any], *both: Run) -> QuerySet[Verdict, Any]:
    for run in both:
        if (unasked := runs.not_asked(run)) is not None:
            pairs = pairs.exclude(document__in=unasked.values("document"))
    return pairs


def _shared(a: Run, b: Run) -> QuerySet[Verdict, Any]:
    later = FilteredRelation("document__verdicts", condition=Q(document__verdicts__run=b))
    found = runs.shown(a).exclude(splits.is_held_out(b, "document")).annotate(later=later)
    return found.filter(later__gold__digest=F("gold__digest"))
