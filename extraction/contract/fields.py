"""A field of a contract: what forms, comparisons and reports need to know about it."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property, lru_cache

from extraction.contract.keywords import Comparison
from extraction.contract.validation import Validator
from extraction.errors import shorten
from extraction.jsontext import Json, dumps
from extraction.values.locales import Conventions
from extraction.values.text import loose_form

# Pairing by a threshold or a tolerance takes much of Python's stack for each list in a list.
_MAX_LISTS_INHERITING = 10
_MAX_KEY_LENGTH = 100


class Kind(StrEnum):
    STRING = "string"
    INTEGER = "integer"
    NUMBER = "number"
    BOOLEAN = "boolean"
    ENUM = "enum"
    OBJECT = "object"
    LIST = "list"
    # No form control fits, so it is edited as JSON.
    JSON = "json"


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    path: str
    kind: Kind
    # None for a key that the contract does not declare: each value takes its type's default.
    compare: Comparison | None
    conventions: Conventions
    title: str = ""
    description: str = ""
    required: bool = False
    nullable: bool = True
    scored: bool = True
    ordered: bool = False
    options: tuple[Json, ...] = ()
    catalogue: tuple[Json, ...] = ()
    # The `text` form of every spelling, main names included, to its main name.
    aliases: dict[str, str] = field(default_factory=dict)
    threshold: Decimal = Decimal(1)
    tolerance: Decimal = Decimal(0)
    format: str = ""
    pattern: str = ""
    # An object that allows keys which it does not declare.
    is_open: bool = False
    children: dict[str, "Field"] = field(default_factory=dict)
    item: "Field | None" = None

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def may_be_absent(self) -> bool:
        return self.nullable or not self.required or self.kind is Kind.LIST

    @cached_property
    def is_choice(self) -> bool:
        return self.kind in (Kind.ENUM, Kind.BOOLEAN)

    @cached_property
    def takes_any_text(self) -> bool:
        return self.kind is Kind.JSON or (self.kind is Kind.STRING and self.format != "date")

    @cached_property
    def spells_numbers(self) -> bool:
        """Whether a number given for this field should be read as text or as an option."""
        return self.kind is Kind.STRING or self.is_choice

    @cached_property
    def scored_children(self) -> tuple["Field", ...]:
        return tuple(child for child in self.children.values() if child.scored)

    @cached_property
    def element(self) -> "Field":
        """What each item is, when the value is a list."""
        return self.item or self._undeclared(self.name, f"{self.path}[]")

    @cached_property
    def is_transitive(self) -> bool:
        """No threshold, tolerance or optional currency inside, so equal values can be hashed."""
        if self.tolerance or self.compare in ("fuzzy", "amount"):
            return False
        return all(part.is_transitive for part in self.parts)

    @cached_property
    def loose_aliases(self) -> dict[str, str]:
        return {loose_form(spelling): main for spelling, main in self.aliases.items()}

    @property
    def parts(self) -> tuple["Field", ...]:
        return (self.item,) if self.item else self.scored_children

    def child(self, name: str) -> "Field":
        return self.children.get(name) or _undeclared_child(self, name)

    def matches_pattern(self, text: str) -> bool:
        return not self.pattern or self._pattern.accepts(text)

    @cached_property
    def _pattern(self) -> Validator:
        return Validator({"pattern": self.pattern})

    def _undeclared(self, name: str, path: str) -> "Field":
        if self.kind is Kind.JSON and path.count("[]") <= _MAX_LISTS_INHERITING:
            return replace(self, name=name, path=path, required=False, nullable=True)
        is_exact = self.kind is Kind.JSON and self.compare == "exact"
        return Field(name, path, Kind.JSON, "exact" if is_exact else None, self.conventions)


@lru_cache(maxsize=1024)
def _undeclared_child(parent: Field, name: str) -> Field:
    # A model that flattens `buyer.name` into one key has not answered the field `buyer`.
    is_plain = name and not any(character in name for character in '.["')
    step = shorten(name if is_plain else dumps(name), _MAX_KEY_LENGTH)
    return parent._undeclared(name, child_path(parent.path, step))


def child_path(parent: str, name: str) -> str:
    return f"{parent}.{name}" if parent else name


def is_within(path: str, parent: str) -> bool:
    return path == parent or path.startswith((f"{parent}.", f"{parent}["))


def overlap(path: str, other: str) -> bool:
    """Whether one path contains the other. A fault in either is then a fault in both."""
    return is_within(path, other) or is_within(other, path)
