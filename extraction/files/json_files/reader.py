"""JSON Lines and JSON arrays, an object at a time."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from extraction import jsontext
from extraction.encoding import lines_of
from extraction.errors import Fault, FaultsError, Unit
from extraction.files.findings import Findings
from extraction.files.json_files.arrays import ArrayReader
from extraction.files.json_files.batch_results import BatchRequestError, is_batch_line
from extraction.files.lines import DocumentLine, OutputLine, parse_output_line
from extraction.files.targets import ReadPlan, Target
from extraction.jsontext import Json, JsonError
from extraction.language import _

Records = Iterator[tuple[int, dict[str, Json]]]


@dataclass
class JsonFile:
    path: Path
    name: str
    encoding: str
    is_array: bool

    @property
    def unit(self) -> Unit:
        return "item" if self.is_array else "line"

    def describe(self, plan: ReadPlan) -> str:
        if plan.shape is OutputLine and is_batch_line(self.first()):
            return _("a provider's batch results")
        return _("a JSON array") if self.is_array else "JSON Lines"

    def count(self) -> int:
        return sum(1 for _text in self._texts())

    def first(self) -> dict[str, Json]:
        """The first record, or nothing if it is faulty."""
        with suppress(JsonError):
            return jsontext.as_object(jsontext.loads(next(self._texts(), (0, ""))[1]))
        return {}

    def rows(self, findings: Findings, parse: Callable[[str], Json] = jsontext.loads) -> Records:
        for position, (number, text) in enumerate(self._texts()):
            try:
                value = parse(text)
                if not isinstance(value, dict):
                    raise JsonError(_("each line must be an object"))
            except BatchRequestError as error:
                raise FaultsError(Fault(str(error), self.name)) from None
            except JsonError as error:
                if not position:
                    self._refuse_other_layouts(text, number)
                findings.reject(number, Fault(json_cause(error)))
            else:
                yield number, value

    def lines(self, plan: ReadPlan, findings: Findings) -> Records:
        parse = parse_output_line if plan.shape is OutputLine else jsontext.loads
        for number, row in self.rows(findings, parse):
            yield number, _as_line(row, plan)

    def targets(self, plan: ReadPlan) -> dict[str, Target]:
        """Each name in the first records, and where it goes."""
        found: dict[str, Target] = {}
        if is_batch_line(self.first()):
            return found
        for _number, row in islice(self.rows(Findings.silent()), 50):
            answer = row.get("answer") if plan.has_answer else {}
            is_flat = not isinstance(answer, dict)
            for name in row:
                if is_flat and _is_field(name, plan):
                    found[name] = Target("field", name)
                elif name != "answer":
                    found.setdefault(name, Target("key" if name in plan.keys else "other", name))
            for name in answer if isinstance(answer, dict) else ():
                found.setdefault(name, Target("field", name))
        return found

    def _texts(self) -> Iterator[tuple[int, str]]:
        with self.path.open(encoding=self.encoding, newline="\n") as file:
            if self.is_array:
                yield from ArrayReader(file, self.name)
                return
            for number, line in enumerate(lines_of(file, self.name), 1):
                # Files that were joined end to end have a byte order mark inside.
                if text := line.removeprefix("\ufeff").strip(" \t\r\n"):
                    yield number, text

    def _refuse_other_layouts(self, text: str, line: int) -> None:
        """One message for the file, instead of one for each of its lines."""
        if "}\r{" in text:
            cause = _("ends its lines with a carriage return alone; save it with LF or CRLF")
        elif text == "{":
            cause = _("spreads an object over several lines; write one on each line (JSON Lines)")
        else:
            return
        raise FaultsError(Fault(cause, self.name, line))


def json_cause(error: JsonError) -> str:
    if error.reason.startswith("recursion limit"):
        return _("is nested more than 200 levels deep")
    return _("is not valid JSON: %(reason)s") % {"reason": error.reason}


def _as_line(row: dict[str, Json], plan: ReadPlan) -> dict[str, Json]:
    if columns := plan.columns:
        matched = {columns[name]: value for name, value in row.items() if columns.get(name)}
        rest = {name: value for name, value in row.items() if name not in columns}
        if plan.shape is DocumentLine:
            # What a matched column displaces is still the user's data.
            rest |= {f"original_{name}": rest[name] for name in matched if name in rest}
        row = rest | matched
        if plan.shape is OutputLine and not isinstance(row.get("output"), str | None):
            row["output"] = jsontext.dumps(row["output"])
    if plan.has_answer and "answer" not in row:
        return _with_answer(row, plan)
    return row


def _with_answer(row: dict[str, Json], plan: ReadPlan) -> dict[str, Json]:
    """A record may hold its fields beside its id, as a table's row does."""
    names = [name for name in row if _is_field(name, plan)]
    if not any(map(plan.field, names)):
        return row
    if not plan.unmatched(names):
        names = list(filter(plan.field, names))
    rest = {name: value for name, value in row.items() if name not in names}
    return rest | {"answer": {name: row[name] for name in names}}


def _is_field(name: str, plan: ReadPlan) -> bool:
    if name in plan.keys and plan.shape.model_fields[name].is_required():
        return False
    return plan.field(name) is not None or name not in (*plan.keys, *DocumentLine.model_fields)
