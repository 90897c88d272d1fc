"""Read releases: their data card, and how two of them differ."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _

from annotate.models import Document, Gold, Project, Release, ReleaseRow
from annotate.reports.records import same_json
from extraction.errors import InputError, did_you_mean
from extraction.jsontext import Json

_MOST_LISTED = 200


@dataclass
class Difference:
    counts: Counter[str] = field(default_factory=Counter)
    # The first documents that differ: their id, how, and in which fields.
    listed: list[tuple[int, str, str, list[str]]] = field(default_factory=list)

    def add(self, row: ReleaseRow, how: str, fields: list[str]) -> None:
        self.counts[how] += 1
        if how != "same" and len(self.listed) < _MOST_LISTED:
            self.listed.append((row.document_id, row.line["id"], how, fields))


def published(project: Project) -> QuerySet[Release]:
    return Release.objects.filter(project=project).exclude(content_hash="").order_by("-pk")


def named(project: Project, name: str) -> Release:
    by_name = {release.name: release for release in published(project)}
    if name not in by_name:
        message = _("There is no release “%(name)s”.") % {"name": name}
        raise InputError(message + did_you_mean(name, by_name))
    return by_name[name]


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


def card_tables(card: dict[str, Json]) -> dict[str, Json]:
    """The card's dictionaries as rows, with their words in the reader's language."""
    return {
        "card": card,
        "splits": [(Document.Split(s).label, n) for s, n in card["splits"].items()],
        "sources": [(Gold.Source(s).label, n) for s, n in card["sources"].items()],
        "families": list(card["families"].items()),
        "left_out": [(Document.Stage(s).label, n) for s, n in card["left_out"].items()],
        "fields": list(card["agreement"]["fields"].items()),
        "unlabelled": list(card["unlabelled"].items()),
    }


def card_text(card: dict[str, Json]) -> str:
    with translation.override("en"):
        return render_to_string("releases/card.md", card_tables(card))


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
