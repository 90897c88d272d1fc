"""Strict JSON in, exact JSON out. No number passes through a float."""

import os
import re
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from json.encoder import JSONEncoder, encode_basestring
from typing import Any, TypeAlias

import jiter

from extraction.language import _

# None, bool, int, Decimal, str, or a list or dict of those.
Json: TypeAlias = Any

# Arithmetic on numbers far past this takes seconds, and no document holds one.
MAX_DIGITS = 1000
TOO_DEEP = "nested too deeply"
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789E-", b"000000000e+")
_LONG_RUN = b"0" * 400
_LONG_EXPONENT = re.compile(rb"e(?<=0e)\+?000")
_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([{\[]++)|([}\]]++)', re.DOTALL)
# The standard encoder is several times faster than one in Python, but can write a Decimal only as
# text. This marks the quotes to take off. It never leaves the process, so no input holds it.
_MARK = os.urandom(12).hex()
_EMPTY: dict[type, str] = {dict: "{}", list: "[]"}
_POSITION = re.compile(r" at line (\d+) column (\d+)$")


class JsonError(ValueError):
    def __init__(self, reason: str, offset: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.offset = offset

    @property
    def is_repeated_key(self) -> bool:
        return self.reason.startswith("Detected duplicate key")

    @property
    def is_too_deep(self) -> bool:
        return self.reason == TOO_DEEP

    @property
    def cause(self) -> str:
        """For people, after the name of what was read."""
        if self.is_too_deep:
            return _("is nested too deeply")
        return _("is not valid JSON: %(reason)s") % {"reason": self.reason}

    @property
    def is_cut_short(self) -> bool:
        return self.reason.startswith("EOF while parsing")


def unwritable(error: Exception) -> JsonError:
    """What `dumps` or `from_python` raised for a caller's value."""
    return JsonError(TOO_DEEP if isinstance(error, RecursionError) else str(error))


def loads(text: str) -> Json:
    data = text.encode("utf-8", "surrogatepass")
    try:
        value = jiter.from_json(
            data, allow_inf_nan=False, catch_duplicate_keys=True, float_mode="decimal"
        )
    except ValueError as error:
        raise _located(str(error), data) from None
    if _may_hold_huge(data) and any(map(is_huge, leaves(value))):
        raise JsonError("number out of range")
    return value


def loads_own(text: str) -> Json:
    """What `dumps` wrote needs none of those checks, and is most often empty."""
    if text == "{}":
        return {}
    if text == "[]":
        return []
    return jiter.from_json(text.encode("utf-8", "surrogatepass"), float_mode="decimal")


def _may_hold_huge(data: bytes) -> bool:
    """A long run of digits, or a long exponent. A search for digits takes longer than parsing."""
    shapes = data.translate(_DIGITS_TO_ZERO)
    return shapes.find(_LONG_RUN) >= 0 or _LONG_EXPONENT.search(shapes) is not None


def end_of_value(text: str, start: int) -> int | None:
    """Just past the bracket that closes the one at `start`, however broken the JSON between."""
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        if token.lastindex == 1:
            depth += len(token[1])
        elif token.lastindex == 2:
            if len(token[2]) >= depth:
                return token.start() + depth
            depth -= len(token[2])
    return None


def dumps(value: Json) -> str:
    """Like `json.dumps`, which cannot write a Decimal. Stored digests depend on these bytes."""
    if isinstance(value, str):
        return encode_basestring(value)
    if type(value) is int or isinstance(value, Decimal):
        return str(value)
    # Most JSON columns of most rows are empty.
    if type(value) in _EMPTY and not value:
        return _EMPTY[type(value)]
    text = _encode(value)
    return text.replace(f'"{_MARK}', "").replace(f'{_MARK}"', "") if _MARK in text else text


def _marked(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{_MARK}{value!s}{_MARK}"
    raise TypeError(f"{type(value).__name__} is not JSON")


_encode = JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, default=_marked
).encode


def indented(value: Json, margin: str = "") -> str:
    """For people to read. A list of plain values stays on one line."""
    inner = margin + "  "
    if isinstance(value, dict) and value:
        members = (f"{inner}{dumps(name)}: {indented(item, inner)}" for name, item in value.items())
        return "{\n" + ",\n".join(members) + f"\n{margin}}}"
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return "[\n" + ",\n".join(inner + indented(item, inner) for item in value) + f"\n{margin}]"
    return dumps(value)


def from_python(value: object) -> Json:
    """A caller's value, with each float read by its shortest spelling."""
    if isinstance(value, float):
        # Not `repr`, which NumPy's floats override.
        return Decimal(float.__repr__(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {name: from_python(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [from_python(item) for item in value]
    return value


def is_number(value: Json) -> bool:
    return isinstance(value, (Decimal, int)) and not isinstance(value, bool)


def as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def as_object(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def is_huge(value: Json) -> bool:
    if not is_number(value):
        return False
    number = Decimal(value)
    return len(number.as_tuple().digits) > MAX_DIGITS or abs(number.adjusted()) > MAX_DIGITS


def leaves(value: Json) -> Iterator[Json]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
        else:
            yield value


def display(value: Json) -> str:
    """A value as a person would write it: text without quotes, numbers without exponents."""
    if isinstance(value, str):
        return value
    return format(value, "f") if isinstance(value, Decimal) else dumps(value)


def _located(message: str, data: bytes) -> JsonError:
    """jiter counts lines and bytes; callers want an offset in code points."""
    position = _POSITION.search(message)
    if not position:
        return JsonError(message)
    line, column = map(int, position.groups())
    line_start = len(data) - len(data.split(b"\n", line - 1)[-1])
    before = data[: line_start + max(column - 1, 0)].decode("utf-8", "ignore")
    reason = message[: position.start()]
    if reason.startswith("Internal error"):
        reason = "number out of range"
    elif reason.startswith("recursion limit"):
        reason = TOO_DEEP
    return JsonError(reason, len(before))


def same_json(one: Json, other: Json) -> bool:
    """Python's `==` alone takes 1 and true for the same."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_json(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
