"""How bad input is reported."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from pydantic import ValidationError

from extraction.language import N_, _

# What a place in a file is counted in: a sheet has rows, and a JSON array has items.
Unit = Literal["line", "row", "item"]
_PLACES = {"line": N_("line %(line)d"), "row": N_("row %(line)d"), "item": N_("item %(line)d")}


class InputError(ValueError):
    """The input cannot be used. The message names the cause and is fit to show."""


@dataclass(frozen=True)
class Fault:
    cause: str
    file: str = ""
    line: int | None = None
    field: str = ""
    unit: Unit = "line"

    def __str__(self) -> str:
        place = [
            self.file,
            _(_PLACES[self.unit]) % {"line": self.line} if self.line else "",
            _("field %(field)s") % {"field": shorten(self.field)} if self.field else "",
        ]
        where = ", ".join(filter(None, place))
        return f"{where}: {self.cause}" if where else self.cause


class FaultsError(InputError):
    def __init__(self, *faults: Fault) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def shorten(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to append to a message, or nothing when no name is close."""
    close = get_close_matches(word[:100], list(known), n=1, cutoff=cutoff)
    return " " + _("Did you mean “%(name)s”?") % {"name": close[0]} if close else ""


def shape_faults(error: ValidationError) -> list[Fault]:
    """Pydantic's validation errors as faults, in Cotejo's wording."""
    causes = {
        "missing": _("is missing"),
        "string_type": _("must be text"),
        "dict_type": _("must be an object"),
        "model_type": _("must be an object"),
        "list_type": _("must be a list"),
        "bool_type": _("must be true or false"),
    }
    return [
        Fault(
            causes.get(found["type"], found["msg"].removeprefix("Value error, ")),
            field=".".join(map(str, found["loc"])),
        )
        for found in error.errors()
    ]
