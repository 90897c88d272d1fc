"""What differs between two contracts, field by field, and whether answers can carry over."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.language import N_, _
from extraction.revisions.moves import Move
from extraction.revisions.settings import FieldSettings

# A value of the first kind can stand as one of the second, subject to validation.
_CONVERTIBLE = {
    (Kind.ENUM, Kind.STRING),
    (Kind.STRING, Kind.ENUM),
    (Kind.INTEGER, Kind.NUMBER),
    (Kind.NUMBER, Kind.INTEGER),
}
_ASPECTS = {
    "title": N_("its label changed"),
    "description": N_("its guidance changed"),
    "type": N_("its type changed"),
    "several": N_("how many values it takes changed"),
    "may_be_absent": N_("whether it may be absent changed"),
    "values": N_("its listed values changed"),
    "aliases": N_("its aliases changed"),
    "compare": N_("its comparison changed"),
    "threshold": N_("its comparison changed"),
    "tolerance": N_("its comparison changed"),
}


@dataclass(frozen=True)
class FieldChange:
    """A field of the new contract, beside the one that it comes from, if any."""

    old: Field | None
    new: Field
    # How its answers carry over; None when they cannot.
    moves: list[Move] | None
    # The settings that differ, here or in a field inside it.
    aspects: frozenset[str] = frozenset()

    @property
    def is_renamed(self) -> bool:
        return self.old is not None and self.old.name != self.new.name

    @property
    def may_mean_something_else(self) -> bool:
        return "description" in self.aspects

    @property
    def accepts_more_answers(self) -> bool:
        """Answers that were unlisted may now fit."""
        if self.old is None:
            return False
        was_closed = (self.old.item or self.old).kind is Kind.ENUM
        has_other_options = was_closed and not self.aspects.isdisjoint({"type", "values"})
        return has_other_options or self.new.may_be_absent > self.old.may_be_absent

    @property
    def new_guidance(self) -> list[Field]:
        """This field and those inside it, where the guidance was reworded."""
        return list(_reworded(self.old, self.new)) if self.old else []

    @property
    def summary(self) -> list[str]:
        if self.old is None:
            return [_("it is new")]
        phrases = [_("it was named %(name)s") % {"name": self.old.name}] * self.is_renamed
        phrases += [_(words) for aspect, words in _ASPECTS.items() if aspect in self.aspects]
        if "members" in self.aspects:
            phrases.append(_("the fields inside it changed"))
        return list(dict.fromkeys(phrases))


def changes_between(old: Contract, new: Contract, origins: Mapping[str, str]) -> list[FieldChange]:
    """`origins` gives, for each field that is not new, its name in the old contract."""
    before = {field.name: field for field in old.fields}
    changes = []
    for field in new.fields:
        origin = before.get(origins[field.name]) if field.name in origins else None
        if origin is None:
            changes.append(FieldChange(None, field, None))
        else:
            aspects = frozenset(_aspects(origin, field))
            changes.append(FieldChange(origin, field, _moves(origin, field, []), aspects))
    return changes


def likely_origins(old: Field, new: Field) -> dict[str, str]:
    """The members of two objects, paired by name, or else by their place and kind."""
    before, after = old.scored_children, new.scored_children
    old_names, new_names = ({field.name for field in fields} for fields in (before, after))
    origins = {name: name for name in old_names & new_names}
    for one, other in zip(before, after, strict=False):
        is_unpaired = one.name not in new_names and other.name not in old_names
        if is_unpaired and one.kind is other.kind:
            origins[other.name] = one.name
    return origins


def paired_members(old: Field, new: Field) -> list[tuple[Field, Field]]:
    origins = likely_origins(old, new)
    return [(old.children[origins[f.name]], f) for f in new.scored_children if f.name in origins]


def _moves(old: Field, new: Field, at: list[str | None]) -> list[Move] | None:
    if new.item:
        inner = _moves(old.item or old, new.item, [*at, None])
        wrap = [] if old.item else [{"at": at, "wrap": True}]
        return None if inner is None else [*wrap, *inner]
    if not (old.kind is new.kind is Kind.OBJECT):
        return [] if old.kind is new.kind or (old.kind, new.kind) in _CONVERTIBLE else None
    pairs = paired_members(old, new)
    if not len(pairs) == len(old.scored_children) == len(new.scored_children):
        return None
    renames = {one.name: other.name for one, other in pairs if one.name != other.name}
    moves: list[Move] = [{"at": at, "rename": renames}] if renames else []
    for one, other in pairs:
        inner = _moves(one, other, [*at, other.name])
        if inner is None:
            return None
        moves += inner
    return moves


def _reworded(old: Field, new: Field) -> Iterator[Field]:
    if old.description != new.description:
        yield new
    for pair in paired_members(old.item or old, new.item or new):
        yield from _reworded(*pair)


def _aspects(old: Field, new: Field) -> Iterator[str]:
    before, after = vars(FieldSettings.of(old)), vars(FieldSettings.of(new))
    yield from (aspect for aspect in _ASPECTS if before[aspect] != after[aspect])
    if old.ordered != new.ordered:
        yield "compare"
    one, other = old.item or old, new.item or new
    if (one.pattern, one.format) != (other.pattern, other.format):
        yield "type"
    if {f.name for f in one.scored_children} != {f.name for f in other.scored_children}:
        yield "members"
    for pair in paired_members(one, other):
        yield from _aspects(*pair)
