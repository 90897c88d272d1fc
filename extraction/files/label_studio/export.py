"""A Label Studio export, read as documents, annotations, references or outputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pydantic import ValidationError

from extraction.errors import Fault, FaultsError, shape_faults
from extraction.files.findings import Findings
from extraction.files.hints import Hints
from extraction.files.json_files.reader import JsonFile, Records
from extraction.files.label_studio.lines import LineMaker
from extraction.files.label_studio.summary import Census
from extraction.files.label_studio.tasks import ROW_KEYS, Task, task_of_row
from extraction.files.tables.reader import Table
from extraction.files.targets import Target, Wanted, listed
from extraction.language import _

_TASK_PARTS = "annotations", "predictions", "completions"
_ID_KEYS = "id", "doc_id", "document_id"


def is_label_studio(container: JsonFile | Table) -> bool:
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
    container: JsonFile | Table
    name: str
    hints: Hints
    most: int | None = None

    def __post_init__(self) -> None:
        self._censuses: dict[frozenset[str], Census] = {}

    def describe(self, wanted: Wanted) -> str:
        return _("a Label Studio export")

    def census(self, wanted: Wanted) -> Census:
        key = frozenset(wanted.columns)
        if key not in self._censuses:
            tasks = self._tasks(wanted, Findings.unheard())
            self._censuses[key] = Census(task for _number, task in tasks)
        return self._censuses[key]

    def targets(self, wanted: Wanted) -> dict[str, Target]:
        census = self.census(wanted)
        keys = self._keys(wanted)
        data = {
            n: Target("key", keys[n]) if n in keys else Target("other", n) for n in census.data_keys
        }
        fields = {name: Target("field", name) for name in census.names if wanted.has_answer}
        return data | fields

    def lines(self, wanted: Wanted, findings: Findings) -> Records:
        keys = self._keys(wanted)
        if "text" not in keys.values() and "text" in wanted.keys and not wanted.has_answer:
            cause = _(
                "has no column “%(key)s”, only %(names)s. Match one to it (--column NAME=%(key)s)."
            )
            names = listed(self.census(wanted).data_keys)
            raise FaultsError(Fault(cause % {"key": "text", "names": names}, self.name))
        maker = LineMaker(self.census(wanted), keys, wanted, self.hints, self.name)
        for number, task in self._tasks(wanted, findings):
            for line in maker.lines(task):
                yield number, line
        for notice in maker.notices():
            findings.notice(notice)

    def _keys(self, wanted: Wanted) -> dict[str, str]:
        """From keys of a task's data to Cotejo's. With none for the id, the task's own is used."""
        names = [name for name in self.census(wanted).data_keys if not wanted.leaves_out(name)]
        # Annotations have no text of their own, but their evidence needs it.
        told = dict(self.hints.columns) | dict(wanted.columns)
        keys = {name: told[name] for name in names if told.get(name)}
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

    def _tasks(self, wanted: Wanted, findings: Findings) -> Iterator[tuple[int, Task]]:
        told = dict(self.hints.columns) | dict(wanted.columns)
        data_keys = {*_ID_KEYS, "text", "family", "group", "split", *filter(told.get, told)}
        for number, row in islice(self.container.rows(findings), self.most):
            try:
                is_row = row.keys() >= ROW_KEYS
                task = task_of_row(row, data_keys) if is_row else Task.model_validate(row)
            except ValidationError as error:
                findings.reject(number, *shape_faults(error)[:3])
            else:
                yield number, task
