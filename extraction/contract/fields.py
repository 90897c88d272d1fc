"""A field of a contract: what forms, comparisons and reports need to know about it."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

from extraction.contract.keywords import Comparison
from extraction.contract.validation import Validator
from extraction.jsontext import Json
from extraction.values.locales import Conventions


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
    children: dict[str, "Field"] = field(default_factory=dict)
    item: "Field | None" = None

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def may_be_absent(self) -> bool:
        return self.nullable or not self.required or self.kind is Kind.LIST

    @property
    def is_choice(self) -> bool:
        return self.kind in (Kind.ENUM, Kind.BOOLEAN)

    @cached_property
    def scored_children(self) -> tuple["Field", ...]:
        return tuple(child for child in self.children.values() if child.scored)

    @cached_property
    def element(self) -> "Field":
        """What each item is, when the value is a list."""
        return self.item or self._undeclared(self.name, f"{self.path}[]")

    def child(self, name: str) -> "Field":
        return self.children.get(name) or self._undeclared(name, child_path(self.path, name))

    def matches_pattern(self, text: str) -> bool:
        return not self.pattern or self._pattern.accepts(text)

    @cached_property
    def _pattern(self) -> Validator:
        return Validator({"pattern": self.pattern})

    def _undeclared(self, name: str, path: str) -> "Field":
        compare = self.compare if self.kind is Kind.JSON else None
        return Field(name, path, Kind.JSON, compare, self.conventions)


def child_path(parent: str, name: str) -> str:
    return f"{parent}.{name}" if parent else name
