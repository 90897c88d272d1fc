"""The examples in a project's guidelines."""

from dataclasses import dataclass

from annotate.models import Example, Project
from annotate.reports.places import places
from extraction.answers import Entry
from extraction.contract.fields import Field

_EXCERPT_LENGTH = 500


@dataclass(frozen=True)
class ShownExample:
    pk: int
    field: Field
    entry: Entry
    excerpt: str
    explanation: str


def examples(project: Project) -> list[ShownExample]:
    """An example lapses when its field's meaning or its document's gold changes."""
    version, shown = project.version, []
    stored = Example.objects.filter(author__project=project).select_related("gold__document__gold")
    for example in stored.order_by("pk"):
        document, name = example.gold.document, version.name_of(example.field_id)
        entry = version.unpack(example.gold.entries).get(name)
        present = version.unpack(document.gold.entries).get(name) if document.gold else None
        if entry and present and present.value == entry.value:
            field = version.contract.root.child(name)
            excerpt = excerpt_around(document.text, field, [entry])
            shown.append(ShownExample(example.pk, field, entry, excerpt, example.explanation))
    return shown


def excerpt_around(text: str, field: Field, entries: list[Entry]) -> str:
    starts = [span.start for entry in entries for span in places(field, entry, text)]
    start = max(min(min(starts, default=0) - _EXCERPT_LENGTH // 3, len(text) - _EXCERPT_LENGTH), 0)
    end = start + _EXCERPT_LENGTH
    return "…" * (start > 0) + text[start:end].replace("\f", "\n").strip() + "…" * (end < len(text))
