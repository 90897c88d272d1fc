"""How two releases differ."""

from collections import Counter
from dataclasses import dataclass, field

from annotate.models import Release, ReleaseRow
from extraction.jsontext import Json, same_json

_MAX_LISTED = 200


@dataclass
class Difference:
    counts: Counter[str] = field(default_factory=Counter)
    # The first documents that differ: their id, how, and in which fields.
    listed: list[tuple[int, str, str, list[str]]] = field(default_factory=list)

    def add(self, row: ReleaseRow, how: str, fields: list[str]) -> None:
        self.counts[how] += 1
        if how != "same" and len(self.listed) < _MAX_LISTED:
            self.listed.append((row.document_id, row.line["id"], how, fields))


def difference(earlier: Release, later: Release) -> Difference:
    found = Difference()
    before = {row.document_id: row for row in earlier.rows.iterator()}
    for row in later.rows.order_by("document").iterator():
        old = before.pop(row.document_id, None)
        if old is None:
            found.add(row, "added", [])
        else:
            changed = _changed(_by_id(earlier, old), _by_id(later, row))
            found.add(row, "changed" if changed else "same", changed)
    for row in before.values():
        found.add(row, "removed", [])
    return found


def _by_id(release: Release, row: ReleaseRow) -> dict[str, tuple[str, Json]]:
    """Each labelled value under its field's id, so that a rename alone is no change."""
    version, line = release.version, row.line
    labelled = [n for n in (*version.identities, *line["answer"]) if n not in line["unlabelled"]]
    values = {version.field_id(name): (name, line["answer"].get(name)) for name in labelled}
    return values | {label: (label, line.get(label)) for label in ("split", "family")}


def _changed(old: dict[str, tuple[str, Json]], new: dict[str, tuple[str, Json]]) -> list[str]:
    return [
        name
        for key, (name, _value) in (old | new).items()
        if key not in old or key not in new or not same_json(old[key][1], new[key][1])
    ]
