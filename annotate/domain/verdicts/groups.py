"""A running total of each group's verdicts, so that neither a report nor a write reads the group.

A run's sums take every document for unrelated. Those under `PREFIX` correct that for the groups:
each group's total is in them as one cluster, and each of its verdicts is taken out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db.models import F

from annotate.db import bulk
from annotate.db.lookups import one_of
from annotate.domain.counts import key_of
from annotate.domain.locks import lock_counts
from annotate.domain.verdicts.totals import Total, added
from annotate.models import ContractVersion, GroupTotal, Run
from extraction.statistics import ClusterSums
from extraction.verdicts.report import RunReport, Sums

PREFIX = "groups."
# Among those sums, the one for the rate after review.
REVIEWED = "reviewed", ""

_Parts = list[tuple[Total, int]]


def totals_of(run: Run, groups: Collection[str]) -> dict[str, Total]:
    """One is empty if its documents were erased since they were read."""
    keys = {_key(run.pk, run.version_id, group): group for group in groups}
    stored = _stored(keys)
    return {group: stored.get(key, Total()) for key, group in keys.items()}


class Changes:
    """The verdicts that come and go in one write."""

    def __init__(self) -> None:
        # By run and version, and then by the key of the group's total.
        self._parts: dict[tuple[int, ContractVersion], dict[str, _Parts]] = defaultdict(dict)

    def add(self, version: ContractVersion, verdict: Mapping[str, Any], times: int) -> None:
        if group := verdict["group"]:
            run_id = verdict["run_id"]
            own = self._parts[run_id, version].setdefault(_key(run_id, version.pk, group), [])
            own.append((Total.of(verdict), times))

    def save(self, project_id: int) -> list[tuple[int, Sums]]:
        """Returns what is to be added to the sums of each run."""
        if not self._parts:
            return []
        lock_counts(project_id)
        before = _stored([key for by_key in self._parts.values() for key in by_key])
        changes, rows = [], []
        for (run_id, version), by_key in self._parts.items():
            clusters: _Parts = []
            for key, parts in by_key.items():
                old = before.get(key, Total())
                new = added([(old, 1), *parts])
                clusters += [(new, 1), (old, -1), *((part, -times) for part, times in parts)]
                if new.size:
                    rows.append({"key": key, "run_id": run_id, "total": new.to_json()})
            changes.append((run_id, _sums(version, clusters)))
        if before:
            GroupTotal.objects.filter(one_of(F("key"), before)).delete()
        bulk.insert(GroupTotal, rows)
        return changes


def _sums(version: ContractVersion, clusters: _Parts) -> Sums:
    report, reviewed = RunReport(version.contract.root), ClusterSums()
    for total, times in clusters:
        total.add_to(report, times)
        reviewed = reviewed.with_cluster(total.reviewed, total.size, times)
    found = report.sums() | {REVIEWED: reviewed}
    return {(PREFIX + figure, name): terms for (figure, name), terms in found.items()}


def _stored(keys: Iterable[str]) -> dict[str, Total]:
    rows = GroupTotal.objects.filter(one_of(F("key"), keys)).values_list("key", "total")
    return {key: Total.from_json(total) for key, total in rows}


def _key(run_id: int, version_id: int, group: str) -> str:
    return key_of((run_id, version_id, group))
