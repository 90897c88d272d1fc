"""A caller's list, mapping or DataFrame, read by the same rules as a file."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from extraction import jsontext
from extraction.contract.fields import Field
from extraction.errors import Fault, FaultsError
from extraction.files.findings import Findings
from extraction.files.hints import Hints
from extraction.files.json_files.by_id import ById
from extraction.files.json_files.reader import JsonRecords
from extraction.files.source import Container, Source
from extraction.files.tables.frames import Frame
from extraction.files.tables.reader import Table
from extraction.language import _
from extraction.verdicts.python_values import NOT_JSON, members_of, output_text, to_json


@dataclass(frozen=True)
class Content:
    """What the values are for."""

    root: Field | None = None
    are_outputs: bool = False

    def text_of(self, value: object) -> str:
        """As a file would have this answer, or this line that holds one."""
        root, members = self.root, members_of(value)
        if members is None or root is None:
            return jsontext.dumps(to_json(value, root))
        key = "output" if self.are_outputs else "answer"
        if key not in members or key in root.children:
            return jsontext.dumps(to_json(members, root))
        held = members[key]
        if self.are_outputs and members.get("object") != "response":
            held = output_text(held, root)
        rest = to_json({name: member for name, member in members.items() if name != key})
        return jsontext.dumps(rest | {key: to_json(held, root)})


@dataclass
class _Lines(JsonRecords):
    items: list[object]
    content: Content

    def _texts(self, findings: Findings) -> Iterator[tuple[int, str]]:
        for number, item in enumerate(self.items, 1):
            try:
                text = self.content.text_of(item)
            except NOT_JSON as error:
                members = members_of(item) or {}
                if not (self.content.are_outputs and isinstance(members.get("id"), str | int)):
                    findings.reject(number, _not_json(error))
                    continue
                text = self.content.text_of({"id": members["id"], "output": item})
            yield number, text


@dataclass
class _Mapping(ById):
    items: list[tuple[object, object]]
    content: Content

    def _texts(self, findings: Findings) -> Iterator[tuple[int, str, str]]:
        for number, (key, value) in enumerate(self.items, 1):
            self._ids[number] = name = _id_of(key)
            try:
                text = self.content.text_of(value)
            except NOT_JSON as error:
                if not self.content.are_outputs:
                    findings.reject(number, _not_json(error))
                    continue
                text = jsontext.dumps(output_text(value, self.content.root))
            yield number, name, text


@contextmanager
def open_values(
    data: object, name: str, content: Content, *, skip_invalid: bool, hints: Hints
) -> Iterator[Source]:
    """Like `open_source`."""
    source = Source(path=Path(), name=name, skip_invalid=skip_invalid, hints=hints)
    source.container = _container(data, name, content, hints)
    source.unit = source.container.unit
    yield source
    source.refuse_if_faulty()


def _container(data: Any, name: str, content: Content, hints: Hints) -> Container:
    if not isinstance(data, Mapping | list | tuple) and (frame := Frame.of(data, name)):
        return Table(frame)
    # A pandas Series is no Mapping, but has the same items.
    if callable(getattr(data, "items", None)):
        return _Mapping(name, list(data.items()), content)
    if isinstance(data, Iterable) and not isinstance(data, bytes) and members_of(data) is None:
        items = list(data)
        if items and "id" not in hints.columns.values() and all(map(_is_bare, items)):
            cause = _("is a list with no ids; give a mapping, as in dict(zip(ids, values))")
            raise FaultsError(Fault(cause, name))
        return _Lines(name, items, content)
    cause = _("must be a path, a list of lines, a mapping by id or a DataFrame, not %(type)s")
    raise FaultsError(Fault(cause % {"type": type(data).__name__}, name))


def _is_bare(item: object) -> bool:
    """A mapping may be a provider's line, which has its id elsewhere."""
    has_id = not {"id", "custom_id", "key"}.isdisjoint(members_of(item) or ())
    return not (has_id or isinstance(item, Mapping))


def _id_of(key: object) -> str:
    if isinstance(key, float) and key.is_integer():
        return str(int(key))
    try:
        plain = to_json(key)
    except NOT_JSON:
        return str(key)
    return "" if plain is None else jsontext.display(plain)


def _not_json(error: Exception) -> Fault:
    return Fault(jsontext.unwritable(error).cause)
