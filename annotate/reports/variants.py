"""Order variants, and the documents on which a run's verdict depends on the order."""

from copy import copy
from dataclasses import dataclass
from typing import IO

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotate.models import Document, Output, Project, Run, Variant, Verdict
from annotate.reports import runs
from annotate.reports.assessments import assess_output, columns_of
from extraction.files.writing import write_json_lines
from extraction.jsontext import Json
from extraction.statistics import Rate

_STILL_HOLDS = Q(gold__digest=F("document__gold__digest"))


@dataclass(frozen=True)
class Flip:
    variant: Variant
    original: Verdict
    reordered: Verdict


@dataclass(frozen=True)
class OrderReport:
    # Of the documents with an answered variant, those whose verdict flips.
    flipped: Rate
    flips: list[Flip]
    unanswered: int

    @property
    def sentences(self) -> list[str]:
        found = []
        if self.flipped.of:
            sentence = _(
                "The verdict flips with the order on %(passed)d of the %(of)d documents that have "
                "a variant. Variants are in no other figure."
            )
            found.append(sentence % vars(self.flipped))
        if self.unanswered:
            sentence = _(
                "Confirmed variants that cannot be compared, for lack of an output: %(count)d."
            )
            found.append(sentence % {"count": self.unanswered})
        return found

    def to_dict(self) -> dict[str, Json]:
        return {
            "documents": self.flipped.of,
            "flipped": list(dict.fromkeys(flip.variant.document.key for flip in self.flips)),
            "unanswered_variants": self.unanswered,
        }


def of_project(project: Project) -> QuerySet[Variant]:
    # Given a join, SQLite would go through all of the project's documents.
    is_own = Exists(Document.with_unpublished.filter(pk=OuterRef("document"), project=project))
    return Variant.objects.filter(is_own).order_by("pk")


def confirmed(project: Project) -> QuerySet[Variant]:
    return of_project(project).filter(_STILL_HOLDS, state=Variant.State.CONFIRMED)


def to_check(project: Project) -> QuerySet[Variant]:
    """New ones, and those whose document has had its gold changed since they were checked."""
    checked = of_project(project).filter(_STILL_HOLDS)
    return of_project(project).filter(document__gold__isnull=False).exclude(pk__in=checked)


def write_confirmed(project: Project, file: IO[bytes]) -> None:
    """As documents lines, for whatever makes the model's outputs."""
    rows = confirmed(project).values_list("key", "text", "document__key", "document__split")
    keys = "id", "text", "variant_of", "split"
    write_json_lines(file, (dict(zip(keys, row, strict=True)) for row in rows.iterator()))


def order_report(run: Run) -> OrderReport:
    """Judged afresh each time: a person has confirmed each variant, so there are few."""
    variants = of_project(run.project).filter(state=Variant.State.CONFIRMED)
    originals = runs.verdicts(run).filter(document__in=variants.values("document"))
    verdicts = {verdict.document_id: verdict for verdict in originals.select_related("gold")}
    outputs = {o.key: o for o in runs.outputs(run).filter(key__in=variants.values("key"))}
    flips, answered, unanswered = [], set(), 0
    for variant in variants.select_related("gold", "document").defer("document__text"):
        original, output = verdicts.get(variant.document_id), outputs.get(variant.key)
        if not (original and variant.gold and variant.gold.digest == original.gold.digest):
            continue
        reordered = verdict_on(variant, original, output)
        # A request that failed says nothing of the order.
        if {original.cause, reordered.cause} & {"no_output", "error"}:
            unanswered += 1
            continue
        answered.add(variant.document_id)
        if bool(reordered.fidelity) != bool(original.fidelity):
            flips.append(Flip(variant, original, reordered))
    flipped = Rate(len({flip.variant.document_id for flip in flips}), len(answered))
    return OrderReport(flipped, flips, unanswered)


def verdict_on(variant: Variant, original: Verdict, output: Output | None) -> Verdict:
    """Never saved. It stands on a copy of the document that has the variant's text."""
    run, gold, document = original.run, original.gold, copy(variant.document)
    document.text = variant.text
    columns = columns_of(assess_output(run, gold, output, variant.text))
    return Verdict(run=run, document=document, gold=gold, output=output, **columns)
