"""Keep a run's verdicts in step with the gold and with people's reviews."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeVar

from django.db.models import Exists, F, Model, OuterRef, Q, QuerySet, prefetch_related_objects

from annotate.db import bulk, instances
from annotate.db.chunks import id_chunks, paced
from annotate.db.lookups import one_of
from annotate.db.prepared import Prepared
from annotate.domain.documents.records import rows_about
from annotate.domain.locks import lock_counts
from annotate.domain.verdicts import runs, sums
from annotate.domain.verdicts.assessments import assess_output, columns_of
from annotate.domain.verdicts.carried_reviews import apply_reviews
from annotate.domain.verdicts.marks import marks_of
from annotate.models import (
    ContractVersion,
    Document,
    Gold,
    Output,
    Project,
    Review,
    Run,
    Verdict,
    WrongValue,
)
from extraction.contract.fields import Field
from extraction.contract.paths import any_within, is_within
from extraction.jsontext import same_json
from extraction.verdicts.assessment import Assessment
from extraction.verdicts.digests import value_digest
from extraction.verdicts.gist import Gist

_Row = dict[str, Any]
_Item = TypeVar("_Item")

_FIRST_VERDICTS = 20
# All that a verdict takes from its document.
JUDGED_BY = "key", "text", "is_scan", "family", "group", "split", "is_drawn"


def judging_chunks(
    project: Project, items: Iterable[_Item], scale: int = 1
) -> Iterator[list[_Item]]:
    """For transactions that may judge documents in every run, while annotators wait."""
    return paced(items, _FIRST_VERDICTS // max(1, project.runs.count()), scale)


def ids_to_judge(project: Project, documents: QuerySet[Document]) -> Iterator[list[int]]:
    return judging_chunks(project, chain.from_iterable(id_chunks(documents)))


def documents_to_judge(run: Run) -> QuerySet[Document]:
    """After the run has changed. Any that gets its gold from now on is judged as it does."""
    # Whoever was making gold, unaware of the change, holds this lock until the gold can be seen.
    lock_counts(run.project_id)
    judged = Q(Exists(run.verdicts.filter(document=OuterRef("pk"))))
    if run.release:
        has_reference = Q(Exists(run.release.rows.filter(document=OuterRef("pk"))))
    else:
        has_reference = Q(gold__isnull=False)
    return run.project.documents.filter(has_reference | judged)


def judge_run(run_id: int, documents: list[Document]) -> None:
    """Call with the documents locked. The run is read only now, since a version may have come."""
    (run,) = _with_id.all(run_id, table=Run)
    (run.version,) = _with_id.all(run.version_id, table=ContractVersion)
    _judge(run.project_id, [run], documents)


@Prepared
def _with_id(pk: int, *, table: type[Model]) -> QuerySet[Any]:
    return table._default_manager.filter(pk=pk)


def judge_in_runs(project: Project, documents: list[Document], **which: object) -> None:
    """Call with the documents locked. `which` filters the project's runs."""
    if not documents:
        return
    # Before the runs are read: see `documents_to_judge`. It also keeps each from being discarded.
    lock_counts(project.pk)
    if chosen := list(project.runs.filter(**which).select_related("version", "release")):
        _judge(project.pk, chosen, documents)


def _judge(project_id: int, chosen: list[Run], documents: list[Document]) -> None:
    stored = _Stored(chosen, documents)
    judged = [(run, *each) for run in chosen for each in _verdicts(run, stored, stored.golds(run))]
    ids, run_ids = stored.ids, tuple(run.pk for run in chosen)
    theirs = {"run__in": run_ids, "document__in": ids}
    has_old = ids and _any_verdict.number(*ids, run_ids=run_ids)
    old = Verdict.objects.filter(**theirs) if has_old else Verdict.objects.none()
    if sums.replace(project_id, old, judged):
        old.delete()
        WrongValue.objects.filter(**theirs).delete()
    bulk.insert(Verdict, (row for _run, row, _found in judged))
    wrong_values = (
        wrong
        for run, row, found in judged
        if row["split"] != Verdict.DRAWN
        for wrong in _wrong_values(run, row["document_id"], found)
    )
    bulk.insert(WrongValue, wrong_values)


@Prepared
def _any_verdict(*document_ids: int, run_ids: tuple[int, ...]) -> QuerySet[Verdict, tuple[int]]:
    return Verdict.objects.filter(run__in=run_ids, document__in=document_ids).values_list("pk")[:1]


class _Stored:
    """What is stored about some documents, read once for all the runs."""

    def __init__(self, chosen: list[Run], documents: list[Document]) -> None:
        self.documents, self.ids = documents, [document.id for document in documents]
        self.reviews = reviews_by_document(self.ids)
        has_their_key = one_of(F("key"), (document.key for document in documents))
        found = Output.objects.filter(has_their_key, batch__run__in=chosen)
        read = instances.read(found.annotate(run=F("batch__run")))
        self.outputs = {(vars(output)["run"], output.key): output for output in read}
        self._golds: dict[object, dict[int, Gold]] = {}

    def golds(self, run: Run) -> dict[int, Gold]:
        covers = run.pk if run.scope == Run.Scope.LISTED else (run.scope, run.release_id)
        if covers not in self._golds:
            found = runs.references_of(run, self.ids)
            self._golds[covers] = {gold.document_id: gold for gold in found}
        return self._golds[covers]


def verdicts_against(
    run: Run, documents: list[Document], golds: Mapping[int, Gold]
) -> Iterator[tuple[_Row, Assessment]]:
    """It stores nothing, so the golds and the run's version need not be saved."""
    return _verdicts(run, _Stored([run], documents), golds)


def _verdicts(
    run: Run, stored: _Stored, golds: Mapping[int, Gold]
) -> Iterator[tuple[_Row, Assessment]]:
    released = run.release.rows.filter(document__in=stored.ids).defer("line") if run.release else ()
    frozen = {row.document_id: row for row in released}
    blank = instances.defaults(Verdict) | {"run_id": run.pk, "version_id": run.version_id}
    reviews = stored.reviews
    version, root = run.version, run.version.contract.root
    cases = [
        (pk, document, gold, stored.outputs.get((run.pk, document.key)))
        for pk, document in zip(stored.ids, stored.documents, strict=True)
        # A run made for an older version has nothing to be judged on where every field has changed.
        if (gold := golds.get(pk)) and gold.read(version)
    ]
    # A step at a time for all of them is faster than all steps for each in turn.
    found = [assess_output(run, gold, output, d.judged_text) for _pk, d, gold, output in cases]
    described = _described(root, found, blank)
    for (pk, document, gold, output), assessment, columns in zip(
        cases, found, described, strict=True
    ):
        labelled = frozen.get(pk) or document
        verdict = columns | {
            "document_id": pk,
            "gold_id": gold.id,
            "output_id": output.id if output else None,
            "has_output": output is not None,
            "family": labelled.family,
            "split": Verdict.DRAWN if labelled.is_drawn else labelled.split,
            "present_split": document.split,
        }
        # Few have a review, and making a model of each would cost a fifth of the time.
        if pk in reviews and (its_reviews := [r for r in reviews[pk] if is_about(r, gold, run)]):
            own: _Row = {"run": run, "output": output, "overruled": {}}
            reviewed = instances.unsaved(Verdict, **verdict | own)
            apply_reviews(reviewed, its_reviews)
            verdict = vars(reviewed)
        verdict["group"] = document.group
        yield verdict, assessment


def _described(root: Field, assessments: list[Assessment], blank: _Row) -> Iterator[_Row]:
    """The columns that follow from each. Right outputs have few kinds, and share theirs."""
    kinds: dict[Hashable, _Row] = {}
    for number, found in enumerate(assessments):
        verdict = found.verdict
        kind: Hashable = number
        if verdict.passed:
            counts = tuple(found.values.items()), tuple(found.rows.items())
            kind = counts, tuple(verdict.failed_checks), found.notes, found.unlabelled
        if (columns := kinds.get(kind)) is None:
            columns = kinds[kind] = blank | columns_of(found)
            columns["gist"], columns["marks"] = Gist.of(root, found), marks_of(root, found)
            columns["reviewed_fidelity"] = verdict.fidelity
        yield columns


def reviews_by_document(document_ids: list[int]) -> dict[int, list[Review]]:
    reviews = list(rows_about(Review, document_ids))
    prefetch_related_objects(reviews, "gold", "output")
    found = defaultdict(list)
    for review in reviews:
        found[review.document_id].append(review)
    return found


def is_about(review: Review, gold: Gold, run: Run) -> bool:
    """A new version can reshape the gold and leave it the same as this run reads it."""
    if review.gold.digest == gold.digest:
        return True
    then, now = (
        {name: [e.value, *e.unlabelled] for name, e in one.read(run.version).items()}
        for one in (review.gold, gold)
    )
    return same_json(then, now)


def _wrong_values(run: Run, document_id: int, assessment: Assessment) -> Iterator[_Row]:
    wrong, broken = assessment.value_causes, assessment.schema_errors
    if not (wrong or broken):
        return
    contract, answer = run.version.contract, assessment.answer

    def row(field_id: str, digest: str) -> _Row:
        place = {"run_id": run.pk, "document_id": document_id}
        return place | {"field_id": field_id, "value_digest": digest}

    if answer is None:
        yield from [row(WrongValue.EVERY_FIELD, WrongValue.UNSOUND)] if broken else ()
        return
    for field in contract.fields:
        paths = (path for path in wrong if is_within(contract.root, path, field.name))
        if any_within(contract.root, broken, field.name):
            yield row(run.version.field_id(field.name), WrongValue.UNSOUND)
        # What is nowhere in the document cannot be the true reference, however many runs say it.
        elif any(wrong[path].keys() - {"not_in_document"} for path in paths):
            yield row(run.version.field_id(field.name), value_digest(field, answer.get(field.name)))
