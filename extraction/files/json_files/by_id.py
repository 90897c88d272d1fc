"""Records that are found under their ids: in one JSON object, or as the files of a folder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import ClassVar

from extraction import jsontext
from extraction.contract.fields import Kind
from extraction.errors import Fault, FaultsError, Unit, shorten
from extraction.files.findings import Findings
from extraction.files.json_files import line_shapes, output_lines
from extraction.files.json_files.arrays import MemberReader
from extraction.files.json_files.batch_results import BatchRequestError, is_google_line
from extraction.files.json_files.lenient import DECODER, parse_line, parse_output_line
from extraction.files.json_files.reader import JsonFile, JsonRecords
from extraction.files.lines import OutputLine, Records
from extraction.files.output_layout import note_read_as_field
from extraction.files.tables.nesting import nest_flattened
from extraction.files.targets import ReadPlan, Target
from extraction.jsontext import Json, JsonError, as_object
from extraction.language import _

_Object = dict[str, Json]
_SAMPLE = 50
# An object with one of these is a line, or a Label Studio task, and not a set of ids.
_ID_KEYS = frozenset(["id", "custom_id"])
_LINE_KEYS = frozenset(["text", "answer", "output", "annotator", "data"])
_MAX_LINE_KEYS = 10
# An output with none of these in its text is no line, and need not be parsed to find that out.
_SIGNS_OF_A_LINE = (
    *('"output"', '"error"', '"refusal"', '"choices"', '"role"'),
    *('"finishReason"', '"promptFeedback"'),
)


@dataclass
class ById(ABC):
    name: str
    unit: ClassVar[Unit] = "item"
    # Whether a record's text is the output itself, where otherwise it is a JSON value.
    is_raw: ClassVar[bool] = False
    _ids: dict[int, str] = field(default_factory=dict, init=False)

    @abstractmethod
    def _texts(self, findings: Findings) -> Iterator[tuple[int, str, str]]:
        """Each record's number, id and text."""

    def describe(self, plan: ReadPlan) -> str:
        return _("one JSON object keyed by id")

    def place(self, number: int) -> str:
        """For a message."""
        return f"{self.name}, id “{shorten(self._ids.get(number, ''))}”"

    def count(self) -> int:
        return sum(1 for _text in self._texts(Findings.silent()))

    def rows(self, findings: Findings) -> Records:
        for number, key, value in self._values(findings):
            yield number, as_object(value) | {"id": key}

    def lines(self, plan: ReadPlan, findings: Findings) -> Records:
        if plan.shape is OutputLine:
            for number, key, text in self._texts(findings):
                self._ids[number] = key
                yield number, self._output_line(text, plan, findings) | {"id": key}
            return
        for number, key, value in self._values(findings):
            if plan.has_answer:
                line = _labels_line(key, value, plan, findings)
            else:
                line = value if isinstance(value, dict) else {"text": value}
            yield number, line_shapes.as_line(line, plan) | {"id": key}

    def targets(self, plan: ReadPlan) -> dict[str, Target]:
        lines = islice(self.lines(plan, Findings.silent()), _SAMPLE if plan.has_answer else 0)
        names = (name for _number, line in lines for name in as_object(line.get("answer")))
        return {name: Target("field", name) for name in names}

    def _values(self, findings: Findings) -> Iterator[tuple[int, str, Json]]:
        for number, key, text in self._texts(findings):
            self._ids[number] = key
            try:
                value = parse_line(text)
            except JsonError as error:
                findings.reject(number, Fault(error.cause))
            else:
                yield number, key, value

    def _output_line(self, text: str, plan: ReadPlan, findings: Findings) -> _Object:
        if not self.is_raw and (text == "null" or text.startswith('"')):
            with suppress(ValueError):
                return {"output": DECODER.decode(text)}
        if plan.columns or any(sign in text for sign in _SIGNS_OF_A_LINE):
            with suppress(JsonError, BatchRequestError):
                row = as_object(parse_output_line(text))
                if self._is_output_line(row, plan, findings):
                    return output_lines.output_line(row, plan, findings)
        if not self.is_raw and any(f'"{name}.' in text for name in plan.fields):
            with suppress(JsonError):
                row = as_object(jsontext.loads(text))
                if parts := line_shapes.parts_among(row, plan):
                    text = jsontext.dumps(nest_flattened(row, parts))
        return {"output": text}

    def _is_output_line(self, row: _Object, plan: ReadPlan, findings: Findings) -> bool:
        is_matched = any(plan.columns.get(name) == "output" for name in row)
        if is_matched or output_lines.holds_response(row, plan):
            return True
        if "output" in row and "output" in plan.fields:
            note_read_as_field("output", findings)
            return False
        if any(name in plan.fields and name not in plan.keys for name in row):
            return False
        if "output" not in row:
            return any(row.get(key) and key not in plan.fields for key in ("error", "refusal"))
        # A model that wraps its answer in a key of its own has broken the contract.
        if self.is_raw and len(row) == 1 and not isinstance(row["output"], str):
            return False
        if self.is_raw:
            notice = _("In %(file)s, files with the key “output” were read as lines of outputs.")
            findings.notice(notice % {"file": self.name})
        return True


def _labels_line(key: str, value: Json, plan: ReadPlan, findings: Findings) -> _Object:
    """The value is the answer, unless it is a line that has one."""
    if not isinstance(value, dict):
        return {"answer": value}
    if isinstance(value.get("answer"), dict | list):
        named_so = plan.fields.get("answer")
        holders = (Kind.OBJECT, Kind.JSON) if isinstance(value["answer"], dict) else tuple(Kind)
        if named_so is None or named_so.kind not in holders:
            return value
        note_read_as_field("answer", findings)
    if "id" not in plan.fields and "id" in value and jsontext.display(value["id"]) == key:
        value = {name: member for name, member in value.items() if name != "id"}
    parts = line_shapes.parts_among(value, plan)
    return {"answer": nest_flattened(value, parts) if parts else value}


@dataclass
class KeyedFile(ById):
    path: Path
    encoding: str

    @classmethod
    def of(cls, file: JsonFile, matched: frozenset[str]) -> "KeyedFile | None":
        """None if the file starts with a line. `matched` are names given to Cotejo's keys."""
        names: list[str] = []
        with file.path.open(encoding=file.encoding, newline="\n") as text:
            reader = MemberReader(text, file.name)
            with suppress(FaultsError):
                names.extend(name for _number, name, _text in reader)
        # Among many ids, one may well be "text".
        keys = _ID_KEYS | matched | (_LINE_KEYS if len(names) <= _MAX_LINE_KEYS else set())
        is_line = reader.is_followed or not keys.isdisjoint(names)
        is_line = is_line or (len(names) <= _MAX_LINE_KEYS and is_google_line(file.first()))
        return cls(file.name, file.path, file.encoding) if names and not is_line else None

    def lines(self, plan: ReadPlan, findings: Findings) -> Records:
        if self._has_row_numbers(plan):
            return _NumberedRows(self.name, self).lines(plan, findings)
        return super().lines(plan, findings)

    def numbered_texts(self, findings: Findings) -> Iterator[tuple[int, str]]:
        for number, key, text in self._texts(findings):
            self._ids[number] = key
            yield number, text

    def _has_row_numbers(self, plan: ReadPlan) -> bool:
        """pandas keys its rows by their index, and then each holds its own id."""
        name = next((old for old, new in plan.columns.items() if new == "id"), "id")
        if plan.leaves_out(name) or (name in plan.fields and name not in plan.columns):
            return False
        # A file that breaks off is reported when it is read.
        with suppress(FaultsError):
            top = [
                (key, as_object(v))
                for _n, key, v in islice(self._values(Findings.silent()), _SAMPLE)
            ]
            return any(jsontext.display(row.get(name)) != key for key, row in top) and all(
                key.isdigit() and name in row and not output_lines.holds_response(row, plan)
                for key, row in top
            )
        return False

    def _texts(self, findings: Findings) -> Iterator[tuple[int, str, str]]:
        with self.path.open(encoding=self.encoding, newline="\n") as file:
            yield from MemberReader(file, self.name)


@dataclass
class _NumberedRows(JsonRecords):
    file: KeyedFile

    def _texts(self, findings: Findings) -> Iterator[tuple[int, str]]:
        return self.file.numbered_texts(findings)


def refuse_whole_frame(file: JsonFile) -> None:
    """As pandas' `to_json` writes one by default, or with the orient `split` or `table`."""
    record = file.first()
    if "id" in record:
        is_frame = len(record) > 1 and all(isinstance(value, dict) for value in record.values())
    else:
        is_frame = isinstance(record.get("data"), list) and bool({"columns", "schema"} & {*record})
    if is_frame:
        cause = _('holds a DataFrame as one object; save it with orient="records"')
        raise FaultsError(Fault(cause, file.name))
