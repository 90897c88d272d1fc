"""JSON Lines and JSON arrays, an object at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from extraction import jsontext
from extraction.encoding import lines_of
from extraction.errors import Fault, FaultsError, Unit
from extraction.files import output_layout
from extraction.files.findings import Findings
from extraction.files.json_files import line_shapes, output_lines
from extraction.files.json_files.arrays import ArrayReader
from extraction.files.json_files.batch_results import BatchRequestError, is_batch_line
from extraction.files.json_files.lenient import parse_line, parse_output_line
from extraction.files.lines import OutputLine, Records
from extraction.files.targets import ReadPlan, Target
from extraction.jsontext import Json, JsonError
from extraction.language import _

# How many records are looked at to learn what a file's names stand for.
_SAMPLE = 50


@dataclass
class JsonRecords(ABC):
    name: str

    @property
    def unit(self) -> Unit:
        return "item"

    @abstractmethod
    def _texts(self, findings: Findings) -> Iterator[tuple[int, str]]:
        """Each record's number and JSON text."""

    def describe(self, plan: ReadPlan) -> str:
        if plan.shape is OutputLine and is_batch_line(self.first()):
            return _("a provider's batch results")
        if plan.shape is OutputLine and output_lines.holds_response(self.first(), plan):
            return _("a provider's stored responses")
        return _("a JSON array") if self.unit == "item" else "JSON Lines"

    def count(self) -> int:
        return sum(1 for _text in self._texts(Findings.silent()))

    def first(self) -> dict[str, Json]:
        """The first record, or nothing if it is faulty."""
        with suppress(JsonError):
            text = next(self._texts(Findings.silent()), (0, ""))[1]
            return jsontext.as_object(parse_line(text))
        return {}

    def rows(self, findings: Findings, parse: Callable[[str], Json] = parse_line) -> Records:
        for position, (number, text) in enumerate(self._texts(findings)):
            try:
                value = parse(text)
                if not isinstance(value, dict):
                    raise JsonError(_("each line must be an object"))
            except JsonError as error:
                if not position:
                    self._refuse_other_layouts(text, number)
                findings.reject(number, Fault(error.cause))
            else:
                yield number, value

    def lines(self, plan: ReadPlan, findings: Findings) -> Records:
        if plan.shape is not OutputLine:
            yield from line_shapes.as_lines(self.rows(findings), plan, findings)
            return
        plan = self._for_outputs(plan, findings)
        try:
            for number, row in self.rows(findings, parse_output_line):
                yield number, output_lines.output_line(row, plan, findings)
        except BatchRequestError as error:
            raise FaultsError(Fault(str(error), self.name)) from None

    def targets(self, plan: ReadPlan) -> dict[str, Target]:
        """Each name in the first records, and where it goes."""
        found: dict[str, Target] = {}
        if output_lines.holds_response(self.first(), plan):
            return found
        if plan.shape is OutputLine:
            plan = self._for_outputs(plan, Findings.silent())
        for _number, row in islice(self.rows(Findings.silent()), _SAMPLE):
            is_flat = plan.has_fields_beside_id or (
                plan.has_answer and line_shapes.is_flat(row, plan)
            )
            for name in row:
                if is_flat and line_shapes.is_field(name, plan):
                    found[name] = Target("field", name)
                elif name != "answer":
                    found.setdefault(name, Target("key" if name in plan.keys else "other", name))
            if plan.has_answer and not is_flat:
                for name in jsontext.as_object(row["answer"]):
                    found.setdefault(name, Target("field", name))
        return found

    def _for_outputs(self, plan: ReadPlan, findings: Findings) -> ReadPlan:
        top: list[dict[str, Json]] = []
        # A file that breaks off is reported where that is met, after the faults before it.
        with suppress(FaultsError):
            rows = self.rows(Findings.silent(), parse_output_line)
            top.extend(row for _number, row in islice(rows, _SAMPLE))
        return output_layout.decided(plan, output_lines.names_in(top, plan), findings)

    def _refuse_other_layouts(self, text: str, line: int) -> None:
        """One message for the file, instead of one for each of its lines."""
        if "}\r{" in text:
            cause = _("ends its lines with a carriage return alone; save it with LF or CRLF")
        elif text == "{":
            cause = _("spreads an object over several lines; write one on each line (JSON Lines)")
        else:
            return
        raise FaultsError(Fault(cause, self.name, line))


@dataclass
class JsonFile(JsonRecords):
    path: Path
    encoding: str
    is_array: bool

    @property
    def unit(self) -> Unit:
        return "item" if self.is_array else "line"

    def _texts(self, findings: Findings) -> Iterator[tuple[int, str]]:
        with self.path.open(encoding=self.encoding, newline="\n") as file:
            if self.is_array:
                yield from ArrayReader(file, self.name)
                return
            for number, line in enumerate(lines_of(file, self.name), 1):
                # Files that were joined end to end have a byte order mark inside.
                if text := line.removeprefix("\ufeff").strip(" \t\r\n"):
                    yield number, text
