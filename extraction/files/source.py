"""A JSON Lines file being read, with what was found wrong in it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TextIO, TypeVar

from pydantic import BaseModel, ValidationError

from extraction import jsontext
from extraction.errors import Fault, FaultsError, shape_faults
from extraction.files.encoding import open_text
from extraction.jsontext import Json, JsonError
from extraction.language import _

MOST_FAULTS = 20
_MOST_SKIPPED_LISTED = 1000
_HEADER = re.compile(r'"?\w[\w .-]*+"?(?:[,;\t]"?\w[\w .-]*+"?)++')

_Line = TypeVar("_Line", bound=BaseModel)


@dataclass
class Source:
    file: TextIO
    name: str
    skip_invalid: bool = False
    faults: list[Fault] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    skipped_lines: set[int] = field(default_factory=set)

    def lines(self) -> Iterator[tuple[int, str]]:
        self.file.seek(0)
        for number, line in enumerate(self.file, 1):
            # Files that were joined end to end have a byte order mark inside.
            if text := line.removeprefix("\ufeff").strip(" \t\r\n"):
                yield number, text

    def count_lines(self) -> int:
        return sum(1 for _line in self.lines())

    def records(
        self, shape: type[_Line], parse: Callable[[str], Json] = jsontext.loads
    ) -> Iterator[tuple[int, _Line]]:
        """Each line that has the right shape. The others are rejected."""
        is_first = True
        for number, text in self.lines():
            try:
                value = parse(text)
                if not isinstance(value, dict):
                    raise JsonError(_("each line must be an object"))
                record = shape.model_validate(value)
            except JsonError as error:
                if is_first:
                    self._refuse_other_formats(text, number)
                cause = _("is not valid JSON: %(reason)s") % {"reason": error.reason}
                self.reject(number, Fault(cause))
            except ValidationError as error:
                self.reject(number, *shape_faults(error))
            else:
                yield number, record
            is_first = False
        if is_first:
            self.notices.append(_("%(file)s is empty.") % {"file": self.name})

    def reject(self, line: int, *faults: Fault) -> None:
        self.skipped_lines.add(line)
        if len(self.faults) < _MOST_SKIPPED_LISTED:
            self.faults += [replace(fault, file=self.name, line=line) for fault in faults]
        if len(self.faults) >= MOST_FAULTS:
            self.refuse_if_faulty()

    def refuse_if_faulty(self) -> None:
        self.faults.sort(key=lambda fault: fault.line or 0)
        if self.faults and not self.skip_invalid:
            raise InvalidLinesError(*self.faults[:MOST_FAULTS])

    def _refuse_other_formats(self, text: str, line: int) -> None:
        """One message for a file in another format, instead of one for each of its lines."""
        if text.startswith("["):
            cause = _("is a JSON array; write one object on each line (JSON Lines)")
        elif "}\r{" in text:
            cause = _("ends its lines with a carriage return alone; save it with LF or CRLF")
        elif text == "{":
            cause = _("spreads an object over several lines; write one on each line (JSON Lines)")
        elif Path(self.name).suffix.lower() in (".csv", ".tsv") or _HEADER.fullmatch(text):
            cause = _("is a table; write one JSON object on each line (JSON Lines)")
        else:
            return
        raise FaultsError(Fault(cause, self.name, line))


class InvalidLinesError(FaultsError):
    """Some lines are faulty; the rest could be taken without them."""


@contextmanager
def open_source(path: Path, name: str = "", *, skip_invalid: bool = False) -> Iterator[Source]:
    """Leaving the block raises if any line was rejected, unless invalid lines may be skipped."""
    name = name or str(path)
    with open_text(path, name) as file:
        source = Source(file, name, skip_invalid)
        if file.encoding == "cp1252":
            notice = _("%(file)s is not UTF-8, so it was read as Windows-1252. Check its accents.")
            source.notices.append(notice % {"file": name})
        yield source
        source.refuse_if_faulty()
