"""Split a JSON array into items, or an object into members, without holding it in memory."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import TextIO

from extraction import jsontext, limits
from extraction.errors import Fault, FaultsError
from extraction.language import _

_BLOCK = 1 << 16
_SPACE = re.compile(r"\s*")
# A number or a word is known to be whole only once something follows it.
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:"\]}]++(?=.)', re.DOTALL)


class _Reader(ABC):
    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at = "", 0

    def _take_item(self, number: int) -> str:
        while (end := self._end_of_value()) is None:
            if len(self._text) - self._at > limits.MAX_RECORD_CHARACTERS:
                raise limits.record_too_long(self._name, number, "item")
            if not self._read_more():
                self._at = len(self._text)
                raise self._syntax_error(number)
        start, self._at = self._at, end
        return self._text[start:end]

    def _skip_punctuation(self) -> None:
        self._peek()
        self._at += 1

    def _peek(self) -> str:
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _read_more(self) -> bool:
        # Doubling keeps the repeated search for a long item's end linear.
        more = self._file.read(max(_BLOCK, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _end_of_value(self) -> int | None:
        if self._text.startswith(("{", "["), self._at):
            return jsontext.end_of_value(self._text, self._at)
        scalar = _SCALAR.match(self._text, self._at)
        return scalar.end() if scalar else None

    @abstractmethod
    def _syntax_error(self, number: int) -> FaultsError: ...


class ArrayReader(_Reader):
    """Yields each item's number and text."""

    def __iter__(self) -> Iterator[tuple[int, str]]:
        self._skip_punctuation()
        for number in count(1):
            if self._peek() == "]":
                self._skip_punctuation()
                break
            if self._peek() != "{":
                raise self._syntax_error(number)
            yield number, self._take_item(number)
            if self._peek() == ",":
                self._skip_punctuation()
            elif self._peek() != "]":
                raise self._syntax_error(number + 1)
        if self._peek():
            raise FaultsError(Fault(_("has more text after the end of its array"), self._name))

    def _syntax_error(self, number: int) -> FaultsError:
        if self._peek():
            cause = _("the array must hold objects, with a comma between them")
        else:
            cause = _("the file ends before its array does; it may have been cut short")
        return FaultsError(Fault(cause, self._name, number, unit="item"))


class MemberReader(_Reader):
    """Yields each member's number, name and text."""

    # Whether more text was met after the object's end.
    is_followed = False

    def __iter__(self) -> Iterator[tuple[int, str, str]]:
        number, opening = 0, "{"
        while self._peek() == opening:
            self._skip_punctuation()
            number, opening = number + 1, ","
            if self._peek() == "}":
                break
            name = self._take_name(number)
            if self._peek() in ",:]}":
                raise self._syntax_error(number)
            yield number, name, self._take_item(number)
        if self._peek() != "}":
            raise self._syntax_error(number + 1)
        self._skip_punctuation()
        if self._peek():
            self.is_followed = True
            raise FaultsError(Fault(_("has more text after the end of its object"), self._name))

    def _take_name(self, number: int) -> str:
        if self._peek() == '"':
            written = self._take_item(number)
            if self._peek() == ":":
                self._skip_punctuation()
                with suppress(jsontext.JsonError):
                    return str(jsontext.loads(written))
        raise self._syntax_error(number)

    def _syntax_error(self, number: int) -> FaultsError:
        if self._peek():
            cause = _("the object must hold ids in quotes, each with a colon and a value")
        else:
            cause = _("the file ends before its object does; it may have been cut short")
        return FaultsError(Fault(cause, self._name, number, unit="item"))
