"""A Label Studio export, read as documents, annotations, references or outputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pydantic import ValidationError

from extraction.errors import Fault, FaultsError, shape_faults
from extraction.files.findings import Findings
from extraction.files.hints import Hints
from extraction.files.json_files.reader import JsonRecords, Records
from extraction.files.label_studio.lines import LineBuilder
from extraction.files.label_studio.summary import ExportSummary
from extraction.files.label_studio.tasks import ROW_KEYS, Task, task_of_row
from extraction.files.tables.reader import Table
from extraction.files.targets import ReadPlan, Target, listed
from extraction.language import _

_TASK_PARTS = "annotations", "predictions", "completions"
_ID_KEYS = "id", "doc_id", "document_id"


def is_label_studio(container: JsonRecords | Table) -> bool:
    if isinstance(container, Table):
        return set(container.names()) >= ROW_KEYS
    first = container.first()
    is_task = (
        "text" not in first
        and isinstance(first.get("data"), dict)
        and (not first.keys().isdisjoint(_TASK_PARTS) or first.keys() <= {"id", "data", "meta"})
    )
    return is_task or first.keys() >= ROW_KEYS


@dataclass
class LabelStudioExport:
    container: JsonRecords | Table
    name: str
    hints: Hints
    max_records: int | None = None

    def __post_init__(self) -> None:
        self._summaries: dict[frozenset[str], ExportSummary] = {}

    def describe(self, plan: ReadPlan) -> str:
        return _("a Label Studio export")

    def summary(self, plan: ReadPlan) -> ExportSummary:
        key = frozenset(plan.columns)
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
        keys = self._keys(plan)
        if "text" not in keys.values() and "text" in plan.keys and not plan.has_answer:
            cause = _(
                "has no column “%(key)s”, only %(names)s. Match one to it (--column NAME=%(key)s)."
            )
            names = listed(self.summary(plan).data_keys)
            raise FaultsError(Fault(cause % {"key": "text", "names": names}, self.name))
        builder = LineBuilder(self.summary(plan), keys, plan, self.hints, self.name)
        for number, task in self._tasks(plan, findings):
            for line in builder.lines(task):
                yield number, line
        for notice in builder.notices():
            findings.notice(notice)

    def _keys(self, plan: ReadPlan) -> dict[str, str]:
        """From keys of a task's data to Cotejo's. With none for the id, the task's own is used."""
        names = [name for name in self.summary(plan).data_keys if not plan.leaves_out(name)]
        # Annotations have no text of their own, but their evidence needs it.
        mapped = dict(self.hints.columns) | dict(plan.columns)
        keys = {name: mapped[name] for name in names if mapped.get(name)}
        free = [name for name in names if name not in keys]
        guesses = [(n, "id") for n in _ID_KEYS] + [
            (n, n) for n in ("text", "family", "group", "split")
        ]
        if len(others := [name for name in free if name not in dict(guesses)]) == 1:
            guesses.append((others[0], "text"))
        for name, key in guesses:
            if name in free and key not in keys.values():
                keys[name] = key
        return keys

    def _tasks(self, plan: ReadPlan, findings: Findings) -> Iterator[tuple[int, Task]]:
        mapped = dict(self.hints.columns) | dict(plan.columns)
        data_keys = {*_ID_KEYS, "text", "family", "group", "split", *filter(mapped.get, mapped)}
        for number, row in islice(self.container.rows(findings), self.max_records):
            try:
                is_row = row.keys() >= ROW_KEYS
                task = task_of_row(row, data_keys) if is_row else Task.model_validate(row)
            except ValidationError as error:
                findings.reject(number, *shape_faults(error)[:3])
            else:
                yield number, task
