"""A run's figures as running sums: a verdict is added in, and taken out when it goes.

Under a wide contract no two verdicts are alike, so these have a row for each figure of each field.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import add
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, Q, QuerySet, Sum

from annotate.db.lookups import one_of
from annotate.domain import counts
from annotate.domain.locks import lock_counts
from annotate.domain.verdicts import groups, marks, runs
from annotate.domain.verdicts.assessments import STORED, assessment_of
from annotate.models import ContractVersion, Document, Run, Verdict, VerdictSum
from extraction import jsontext
from extraction.verdicts.assessment import Assessment
from extraction.verdicts.document_tally import DocumentTally, Outcome
from extraction.verdicts.report import RunReport, Sums

_DEV = Document.Split.DEV


def add_to(report: RunReport, run: Run, *figures: str) -> RunReport:
    """The verdicts that the run shows, as if no two were related. `figures` reads only those."""
    report.add_sums(_stored(run, *figures))
    report.documents.update(documents_of(run))
    return report


def documents_of(run: Run) -> DocumentTally:
    tally = DocumentTally()
    alike = runs.shown_counts(run).values_list("syntax", "schema", "fidelity", "family")
    for *outcome, total in alike.annotate(Sum("amount")).order_by("family"):
        tally.add(Outcome.of(*outcome), int(total))
    return tally


def on(run: Run, document_ids: Collection[int]) -> Sums:
    """Of its verdicts on these documents. It reads those or the others, whichever are fewer."""
    report = RunReport(run.version.contract.root)
    is_wanted = one_of(F("document_id"), document_ids)

    def read(verdicts: QuerySet[Verdict], sign: int) -> int:
        count = 0
        for row in verdicts.values(*STORED).iterator():
            report.add(assessment_of(row), count=sign)
            count += 1
        return count

    if 2 * len(document_ids) <= (shown := runs.shown_counts(run).total()):
        read(run.verdicts.filter(is_wanted), 1)
    else:
        report.add_sums(_stored(run))
        # Beside a pinned run, it may be compared on a document that a duel keeps out of its sums.
        if shown - read(runs.shown(run).exclude(is_wanted), -1) < len(document_ids):
            read(run.verdicts.filter(is_wanted).exclude(split=_DEV), 1)
    return report.sums()


def _stored(run: Run, *figures: str) -> Sums:
    rows = VerdictSum.objects.filter(run=run).order_by("figure", "name")
    is_apart = Q(figure=marks.FIGURE) | Q(figure__startswith=groups.PREFIX)
    return _read(rows.filter(figure__in=figures) if figures else rows.exclude(is_apart))


def of_groups(run: Run, figure: str = "") -> Sums:
    """Added to the sums, these make each group one cluster. `figure` reads only that one."""
    rows = VerdictSum.objects.filter(run=run, figure__startswith=groups.PREFIX + figure)
    return {
        (f.removeprefix(groups.PREFIX), name): terms for (f, name), terms in _read(rows).items()
    }


def _read(rows: QuerySet[VerdictSum]) -> Sums:
    return {
        (figure, name if isinstance(name, str) else tuple(name)): tuple(terms)
        for figure, name, terms in rows.values_list("figure", "name", "terms")
    }


def replace(
    project_id: int,
    old: QuerySet[Verdict],
    new: Sequence[tuple[Run, Mapping[str, Any], Assessment]] = (),
) -> int:
    """Update the sums and the counts. Call before `old` is deleted. Returns how many those are."""
    gone = counts.replace_verdicts(project_id, old, [row for _run, row, _found in new])
    # What a path lies inside depends on the contract, so each verdict leaves by the one it came by.
    changes: dict[tuple[int, int], RunReport] = {}

    marked: Counter[tuple[int, str]] = Counter()
    grouped = groups.Changes()

    def change(version: ContractVersion, row: Mapping[str, Any], found: Assessment, n: int) -> None:
        run_id = row["run_id"]
        if (run_id, version.pk) not in changes:
            changes[run_id, version.pk] = RunReport(version.contract.root)
        changes[run_id, version.pk].add(found, count=n)
        for mark in filter(marks.is_counted, row["marks"].split()):
            marked[run_id, mark] += n
        grouped.add(version, row, n)

    if gone:
        columns = "run_id", "version", "marks", "family", "reviewed_fidelity", *STORED
        rows = list(old.filter(split=_DEV).values(*columns, group=F("document__group")))
        versions = ContractVersion.objects.in_bulk({row["version"] for row in rows})
        for stored in rows:
            change(versions[stored["version"]], stored, assessment_of(stored), -1)
    for run, row, found in new:
        if row["split"] == _DEV:
            change(run.version, row, found, 1)
    figures = ((run_id, report.sums()) for (run_id, _version), report in changes.items())
    filters: Iterable[tuple[int, Sums]] = (
        (run_id, {(marks.FIGURE, mark): (n,)}) for (run_id, mark), n in marked.items()
    )
    _add(project_id, chain(figures, filters, grouped.save(project_id)))
    return gone


def _add(project_id: int, changes: Iterable[tuple[int, Sums]]) -> None:
    rows: dict[str, _Entry] = {}
    for run_id, sums in changes:
        for (figure, name), terms in sums.items():
            row = _entry(run_id, figure, name)
            before = rows.get(row.key)
            rows[row.key] = before.plus(terms) if before else row._replace(terms=terms)
    if not (rows := {key: row for key, row in rows.items() if any(row.terms)}):
        return
    lock_counts(project_id)
    stored = VerdictSum.objects.filter(one_of(F("key"), rows))
    for key, terms in stored.values_list("key", "terms"):
        rows[key] = rows[key].plus(terms)
    # A row that counts nothing may still name a key of an erased document's output.
    if empty := [key for key, row in rows.items() if not any(row.terms)]:
        VerdictSum.objects.filter(one_of(F("key"), empty)).delete()
    with connection.cursor() as cursor:
        cursor.executemany(
            f'INSERT INTO {VerdictSum._meta.db_table} ("key", run_id, figure, name, terms) '
            'VALUES (%s, %s, %s, %s, %s) ON CONFLICT ("key") DO UPDATE SET terms = excluded.terms',
            [(*row[:-1], jsontext.dumps(row.terms)) for row in rows.values() if any(row.terms)],
        )


class _Entry(NamedTuple):
    key: str
    run_id: int
    figure: str
    # As it is stored.
    name: str
    terms: tuple[int, ...] = ()

    def plus(self, terms: Iterable[int]) -> "_Entry":
        return self._replace(terms=tuple(map(add, self.terms, terms)))


@lru_cache(maxsize=4096)
def _entry(run_id: int, figure: str, name: Hashable) -> _Entry:
    named = run_id, figure, jsontext.dumps(name)
    return _Entry(counts.key_of(named), *named)
