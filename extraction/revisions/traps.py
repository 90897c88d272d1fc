"""Ways in which a valid contract is known to go wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.language import _
from extraction.revisions.settings import members
from extraction.values.text import bare_form

_CATCH_ALL_OPTIONS = frozenset(
    ["other", "others", "unknown", "unlisted", "otro", "otra", "otros", "desconocido"]
)


@dataclass(frozen=True)
class Trap:
    kind: str
    advice: str
    paths: list[str]


def traps_in(contract: Contract) -> list[Trap]:
    fields = list(_all_within(contract.root))
    objects = [contract.root, *(f.item or f for f in fields if members(f))]
    found = [
        Trap(
            "no_absence",
            _("No way to say absent. When a document lacks it, a model has to invent a value."),
            [field.path for field in fields if not field.may_be_absent],
        ),
        Trap(
            "closed_list",
            _("A closed list with no way out. Add “other”, or make it text with usual values."),
            [field.path for field in fields if _is_closed(field.item or field)],
        ),
        Trap(
            "extra_fields",
            _("Extra fields are allowed. One that a model adds fits, and is not scored."),
            [parent.path or _("the answer") for parent in objects if parent.is_open],
        ),
        Trap(
            "no_guidance",
            _("No guidance. Say which value is meant when a document has several, or none."),
            [f.path for f in fields if not f.description.strip() and not members(f)],
        ),
    ]
    return [trap for trap in found if trap.paths]


def _all_within(parent: Field) -> Iterator[Field]:
    for field in members(parent).values():
        if field.scored:
            yield field
            yield from _all_within(field)


def _is_closed(field: Field) -> bool:
    spelt = {bare_form(option) for option in field.options if isinstance(option, str)}
    return field.kind is Kind.ENUM and spelt.isdisjoint(_CATCH_ALL_OPTIONS)
