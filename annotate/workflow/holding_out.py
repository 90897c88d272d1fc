"""Set documents aside as a final test, and score them on the record."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotate.models import Document, Job, Membership, Project, Run, Scoring
from annotate.reports import held_out, runs, splits
from annotate.reports.records import CHUNK
from annotate.reports.splits import TEST, Relative
from annotate.workflow import jobs, labelling, opening
from annotate.workflow.transactions import lock_documents, writing
from extraction.errors import InputError
from extraction.statistics import Rate


def request(manager: Membership, percent: int) -> Job:
    return jobs.queue(manager.project, manager, Job.Kind.HOLD_OUT, {"percent": percent})


def run(lease: jobs.Lease) -> None:
    """The draw is stable, so asking again adds to the held-out split and never replaces it."""
    project, percent = lease.job.project, lease.job.arguments["percent"]
    sets = splits.in_sets(splits.relatives(project.documents.all()))
    drawn, shortfall = _draw(project, sets, percent)
    lease.begin(Job.Phase.SETTLING, sum(map(len, drawn)))
    moved = 0
    for chunk in _chunks(drawn):
        with writing():
            moved += len(_move(project, chunk, TEST))
            lease.advance(sum(map(len, chunk)))
    lease.update(result={"held_out": moved, "shortfall": shortfall})


def move(manager: Membership, documents: QuerySet[Document], split: Document.Split) -> Rate:
    """Of the documents, how many are now in the split. Their relatives go with them."""
    chosen = list(documents.values_list("pk", flat=True))
    for chunk in _chunks(splits.relatives_of(manager.project, documents)):
        with writing():
            moved = _move(manager.project, chunk, split)
            # Lists show each development document's result. One that is picked by hand may have
            # been picked for that result, and one that leaves the split is about to show it.
            judged = manager.project.documents.filter(pk__in=moved, verdicts__isnull=False)
            opening.note(manager, None, judged.only("pk").distinct())
    return Rate(manager.project.documents.filter(pk__in=chosen, split=split).count(), len(chosen))


def with_held_out_kin(project: Project, new: Sequence[tuple[str, str]]) -> list[int]:
    """Of unsaved documents' digests and groups, the positions of a held-out one's relatives."""
    held = project.documents.filter(split=TEST)
    # The order leads SQLite to the index of held-out documents.
    if not held.order_by("group").values("group")[:1]:
        return []
    # Two queries, since with OR neither database would use an index.
    by_text = held.filter(digest__in={digest for digest, _group in new})
    by_group = held.filter(group__in={group for _digest, group in new if group})
    digests = set(by_text.values_list("digest", flat=True).distinct())
    groups = set(by_group.values_list("group", flat=True).distinct())
    unsaved = (Relative(n, *kinship, "", "", False, None) for n, kinship in enumerate(new))
    sets = splits.in_sets(unsaved)
    related = (kin for kin in sets if any(d.digest in digests or d.group in groups for d in kin))
    return [document.pk for kin in related for document in kin]


def score(manager: Membership | None, run: Run) -> held_out.HeldOutReport:
    """`manager` is None on the command line."""
    runs.require_judged(run)
    whole, unseen = held_out.totals(run)
    if not whole["documents"]:
        raise InputError(_("This run covers no held-out document that has gold."))
    terms = held_out.terms(run, whole["documents"])
    with writing():
        scoring = Scoring.objects.create(
            run=run, member=manager, totals=whole, unseen_totals=unseen, terms=terms
        )
    return held_out.HeldOutReport(scoring, unseen, True, held_out.scorings(run.project).count())


def _draw(
    project: Project, sets: list[list[Relative]], percent: int
) -> tuple[list[list[Relative]], int]:
    """The sets to hold out, and by how many documents the families still fall short."""
    sizes = Counter(document.family for kin in sets for document in kin)
    lacking = Counter({family: (size * percent + 50) // 100 for family, size in sizes.items()})
    lacking.subtract(d.family for kin in sets for d in kin if d.split == TEST)

    def lot(kin: list[Relative]) -> tuple[bool, bytes]:
        name = f"hold out {project.slug} {min(document.digest for document in kin)}"
        return all(d.split != TEST for d in kin), hashlib.sha256(name.encode()).digest()

    drawn = []
    for kin in sorted(filter(_is_fresh, sets), key=lot):
        joining = Counter(document.family for document in kin if document.split != TEST)
        is_parted = joining.total() < len(kin)
        # A large set is passed over when it would overshoot by more than is lacking.
        closer = sum(abs(lacking[f]) - abs(lacking[f] - count) for f, count in joining.items())
        if joining and (is_parted or closer > 0):
            drawn.append(kin)
            lacking.subtract(joining)
    return drawn, (+lacking).total()


def _is_fresh(kin: list[Relative]) -> bool:
    return all(document.is_fresh for document in kin)


def _chunks(sets: list[list[Relative]]) -> Iterator[list[list[Relative]]]:
    """A set is never cut in two, so that a job which dies leaves none parted."""
    for start in range(0, len(sets), CHUNK):
        yield sets[start : start + CHUNK]


def _move(project: Project, sets: list[list[Relative]], split: str) -> list[int]:
    ids = [document.pk for kin in sets for document in kin]
    locked = {d.pk: d for d in lock_documents(project, ids)}
    if split == TEST:
        # Read again under the lock: someone may have opened a verdict since the draw.
        fresh = {d.pk for d in splits.relatives(project.documents.filter(pk__in=ids)) if d.is_fresh}
        sets = [kin for kin in sets if all(document.pk in fresh for document in kin)]
    moved = [locked[d.pk] for kin in sets for d in kin if locked[d.pk].split != split]
    labelling.relabel(project, moved, split=split)
    return [document.pk for document in moved]
