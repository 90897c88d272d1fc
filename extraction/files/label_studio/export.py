"""A Label Studio export, read as documents, annotations, references or outputs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from pydantic import ValidationError

from extraction.errors import Fault, FaultsError, InputError, shape_faults
from extraction.files.findings import Findings
from extraction.files.hints import Hints
from extraction.files.json_files.reader import JsonRecords
from extraction.files.label_studio.lines import LineBuilder
from extraction.files.label_studio.matching import KnownDocuments
from extraction.files.label_studio.rows import RowLayout, is_row
from extraction.files.label_studio.summary import ExportSummary
from extraction.files.label_studio.tasks import ID_KEYS, NAMED_KEYS, ROW_KEYS, Task
from extraction.files.lines import DocumentLine, OutputLine, Records
from extraction.files.tables.reader import Table
from extraction.files.targets import ReadPlan, Target, listed
from extraction.jsontext import Json
from extraction.language import _

_TASK_PARTS = "annotations", "predictions", "completions"


def is_label_studio(container: JsonRecords | Table) -> bool:
    return _has_rows(container) or (
        not isinstance(container, Table) and _is_task(next(_first_records(container), {}))
    )


def _has_rows(container: JsonRecords | Table) -> bool:
    """Whether it is JSON-MIN or CSV."""
    if isinstance(container, Table):
        return is_row(container.names())
    return any(record.keys() >= ROW_KEYS for record in _first_records(container))


def _is_task(record: dict[str, Json]) -> bool:
    return (
        "text" not in record
        and isinstance(record.get("data"), dict)
        and (not record.keys().isdisjoint(_TASK_PARTS) or record.keys() <= {"id", "data", "meta"})
    )


def _first_records(container: JsonRecords) -> Iterator[dict[str, Json]]:
    """The first may be damaged. Read as plain lines, the others would go by the tasks' numbers."""
    with suppress(FaultsError):
        yield from (record for _number, record in islice(container.rows(Findings.silent()), 3))


@dataclass
class LabelStudioExport:
    container: JsonRecords | Table
    name: str
    hints: Hints
    max_records: int | None = None
    documents: Callable[[], KnownDocuments | None] = lambda: None
    # Set when every part is read in turn: the renames that hold for them all.
    shared_renames: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        self._summaries: dict[frozenset[tuple[str, str]], ExportSummary] = {}
        self._has_rows = _has_rows(self.container)
        self._layouts: dict[frozenset[tuple[str, str]], RowLayout] = {}

    def describe(self, plan: ReadPlan) -> str:
        return _("a Label Studio export")

    def summary(self, plan: ReadPlan) -> ExportSummary:
        key = frozenset(self._mapped(plan).items())
        if key not in self._summaries:
            tasks = self._tasks(plan, Findings.silent())
            self._summaries[key] = ExportSummary(task for _number, task in tasks)
        return self._summaries[key]

    def targets(self, plan: ReadPlan) -> dict[str, Target]:
        summary = self.summary(plan)
        keys = self._keys(plan)
        data = {
            n: Target("key", keys[n]) if n in keys else Target("other", n)
            for n in summary.data_keys
        }
        fields = {name: Target("field", name) for name in summary.names if plan.has_answer}
        return data | fields

    def lines(self, plan: ReadPlan, findings: Findings) -> Records:
        is_whole = self.shared_renames is not None
        if self.shared_renames:
            renames = {old: new for old, new in self.shared_renames.items() if new in plan.fields}
            plan = replace(plan, renames=renames)
        summary, keys = self.summary(plan), self._keys(plan)
        is_matched = is_whole or plan.shape is not DocumentLine
        known = self.documents() if is_matched else None
        lacks_text = plan.shape is DocumentLine and "text" not in keys.values()
        is_about_known = bool(known and known.digests)
        if lacks_text and not (is_about_known or len(summary.addresses) == 1):
            cause = _(
                "has no column “%(key)s”, only %(names)s. Match one to it (--column NAME=%(key)s)."
            )
            names = listed(summary.data_keys)
            raise FaultsError(Fault(cause % {"key": "text", "names": names}, self.name))
        hints = replace(self.hints, columns=self._mapped(plan))
        builder = LineBuilder(summary, keys, plan, hints, self.name, known, is_whole=is_whole)
        findings.has_raw_text &= plan.shape is not OutputLine
        for number, task in self._tasks(plan, findings):
            try:
                lines = builder.lines(task)
            except FaultsError:
                raise
            except InputError as error:
                findings.reject(number, Fault(str(error)))
            else:
                yield from ((number, line) for line in lines)
        for notice in builder.notices():
            findings.notice(notice)
        if self._has_rows and plan.has_answer:
            notice = _(
                "JSON-MIN and CSV exports do not say which annotations began from a prediction, "
                "so all count as blind. If annotators were shown predictions, export as JSON."
            )
            findings.notice(notice)

    def _mapped(self, plan: ReadPlan) -> dict[str, str]:
        """Annotations have no text of their own, but their documents and evidence need it."""
        return dict(self.hints.columns) | dict(plan.columns)

    def _keys(self, plan: ReadPlan) -> dict[str, str]:
        """From keys of a task's data to Cotejo's."""
        names = [name for name in self.summary(plan).data_keys if not plan.leaves_out(name)]
        mapped = self._mapped(plan)
        keys = {name: mapped[name] for name in names if mapped.get(name)}
        free = [name for name in names if name not in keys]
        guesses = [(name, "id") for name in ID_KEYS] + [(name, name) for name in NAMED_KEYS]
        others = [name for name in free if name not in dict(guesses)]
        if len(others) == 1 and not plan.leaves_out("text"):
            guesses.append((others[0], "text"))
        for name, key in guesses:
            is_overruled = key == "id" and mapped.get("id") == "id"
            if name in free and key not in keys.values() and not is_overruled:
                keys[name] = key
        return keys

    def _tasks(self, plan: ReadPlan, findings: Findings) -> Iterator[tuple[int, Task]]:
        """The rows of one task are next to each other, and are joined."""
        last: tuple[int, Task] | None = None
        layout = self._layout(plan) if self._has_rows else None
        for number, row in islice(self.container.rows(findings), self.max_records):
            try:
                task = layout.task_of(row) if layout else Task.model_validate(row)
            except ValidationError as error:
                findings.reject(number, *shape_faults(error)[:3])
                continue
            except InputError as error:
                findings.reject(number, Fault(str(error)))
                continue
            if layout and last and (last[1].id, last[1].data) == (task.id, task.data) and task.id:
                last[1].annotations += task.annotations
                continue
            if last:
                yield last
            last = number, task
        if last:
            yield last

    def _layout(self, plan: ReadPlan) -> RowLayout:
        mapped = self._mapped(plan)
        key = frozenset(mapped.items())
        if key not in self._layouts:
            numbered = islice(self.container.rows(Findings.silent()), self.max_records)
            rows, is_table = (row for _number, row in numbered), isinstance(self.container, Table)
            self._layouts[key] = RowLayout(rows, plan, mapped, is_table=is_table)
        return self._layouts[key]
