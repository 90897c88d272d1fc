"""Agreement as running sums: a document's share is put in, and taken out when it changes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import F

from annotate.db import bulk
from annotate.db.lookups import one_of
from annotate.domain.agreement.shares import CLUSTER, Share, shares_of
from annotate.domain.documents.records import Record, rows_about
from annotate.domain.locks import lock_counts
from annotate.models import AgreementShare, AgreementSums, Document, GivenValue, Project
from extraction.agreement.chance import equal_pair_counts
from extraction.agreement.clusters import cluster_sums
from extraction.agreement.measuring import Sums


def update(project: Project, records: Sequence[Record]) -> None:
    """Call with the documents locked, for those that two people have answered."""
    stored = _stored([record.document.id for record in records])
    new = [share for share in shares_of(records) if share != stored.get(share.document_id)]
    _replace(project, [stored[s.document_id] for s in new if s.document_id in stored], new)


def remove(project: Project, documents: Sequence[Document]) -> None:
    _replace(project, list(_stored([document.id for document in documents]).values()), [])
    AgreementSums.objects.filter(version__project=project).exclude(final={}).update(final={})


def _stored(document_ids: list[int]) -> dict[int, Share]:
    rows = rows_about(AgreementShare, document_ids)
    return {r.document_id: Share(r.document_id, r.version_id, r.sums, r.given) for r in rows}


def _replace(project: Project, old: list[Share], new: list[Share]) -> None:
    if not (old or new):
        return
    if old:
        AgreementShare.objects.filter(pk__in=[share.document_id for share in old]).delete()
    bulk.insert(AgreementShare, map(Share._asdict, new))
    changes = _Changes()
    changes.add(old, -1)
    changes.add(new, 1)
    lock_counts(project.pk)
    changes.save_values()
    changes.save_sums()


def _sums_of(number: str, counts: Iterable[tuple[str, int]]) -> Sums:
    return cluster_sums(dict(counts)) if number == CLUSTER else {number: equal_pair_counts(counts)}


def _add(total: dict[str, int], counts: Mapping[str, int], times: int = 1) -> None:
    for name, count in counts.items():
        total[name] = total.get(name, 0) + count * times


class _Changes:
    def __init__(self) -> None:
        # By version and tally.
        self._sums: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        # By a value's digest: its version and tally, and the change for each annotator.
        self._values: dict[int, tuple[int, str, dict[str, int]]] = {}

    def add(self, shares: Sequence[Share], sign: int) -> None:
        # Most have the very same sums.
        times = Counter(id(share.sums) for share in shares)
        for share in {id(share.sums): share for share in shares}.values():
            for number, counts in share.sums.items():
                _add(self._sums[share.version_id, number], counts, sign * times[id(share.sums)])
        for _document_id, version_id, _sums, given in shares:
            for digest, number, change in given:
                if (earlier := self._values.get(digest)) or sign < 0:
                    total = dict(earlier[2]) if earlier else {}
                    _add(total, change, sign)
                    self._values[digest] = version_id, number, total
                else:
                    self._values[digest] = version_id, number, change

    def save_values(self) -> None:
        """A value's pairs depend on how often it was given before, so they join the sums here."""
        found = GivenValue.objects.filter(one_of(F("digest"), self._values))
        stored, rows = dict(found.values_list("digest", "by_annotator")), []
        # Most values are given alike, such as once by each person, and so have the same pairs.
        alike: Counter[tuple[int, str, tuple[tuple[str, int], ...]]] = Counter()
        for digest, (version, number, change) in self._values.items():
            after = change
            if before := stored.get(digest):
                alike[version, number, tuple(before.items())] -= 1
                _add(after := dict(change), before)
            if min(after.values()) <= 0:
                after = {who: count for who, count in after.items() if count > 0}
            if after:
                rows.append({"digest": digest, "by_annotator": after})
                alike[version, number, tuple(after.items())] += 1
        for (version, number, given), times in alike.items():
            for tally, sums in _sums_of(number, given).items():
                _add(self._sums[version, tally], sums, times)
        if stored:
            GivenValue.objects.filter(one_of(F("digest"), stored)).delete()
        bulk.insert(GivenValue, rows)

    def save_sums(self) -> None:
        for version_id in {version_id for version_id, _number in self._sums}:
            row = AgreementSums.objects.filter(pk=version_id).first()
            sums = row.sums if row else {}
            for (its_version, number), change in self._sums.items():
                if its_version == version_id:
                    change.update(sums.get(number, {}))
                    sums[number] = dict(+change)
            if row:
                row.save(update_fields=["sums"])
            else:
                AgreementSums.objects.create(version_id=version_id, sums=sums)
