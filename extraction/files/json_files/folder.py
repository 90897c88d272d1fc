"""A folder or a zip with a JSON file for each id."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from extraction.encoding import decoded
from extraction.errors import Fault, FaultsError
from extraction.files import folders
from extraction.files.findings import Findings
from extraction.files.json_files.by_id import ById
from extraction.files.limits import UnreadableError
from extraction.files.targets import ReadPlan
from extraction.language import _


def is_zip_of_files(path: Path, name: str) -> bool:
    """A workbook is a zip too."""
    with suppress(*folders.ZIP_ERRORS), zipfile.ZipFile(path) as archive:
        members = archive.namelist()
        if "xl/workbook.xml" in members:
            return False
        if any(member.lower().endswith(".json") for member in members):
            return True
    return name.lower().endswith(".zip")


@dataclass
class JsonFolder(ById):
    path: Path
    encoding: str
    is_raw = True
    _names: list[str] = field(default_factory=list, init=False)

    def describe(self, plan: ReadPlan) -> str:
        return _("a JSON file for each id")

    def place(self, number: int) -> str:
        return f"{self.name}/{self._names[number - 1]}"

    def count(self) -> int:
        with self._entries(Findings.silent()) as entries:
            return len(entries)

    def _texts(self, findings: Findings) -> Iterator[tuple[int, str, str]]:
        with self._entries(findings) as entries:
            self._names = [entry.name for entry in entries]
            for number, entry in enumerate(entries, 1):
                try:
                    text = decoded(io.BytesIO(entry.read()), "", self.encoding).read()
                except UnreadableError as error:
                    findings.reject(number, Fault(str(error)))
                except FaultsError as error:
                    findings.reject(number, *error.faults)
                else:
                    yield number, entry.id, text

    @contextmanager
    def _entries(self, findings: Findings) -> Iterator[list[folders.Entry]]:
        try:
            with folders.entries(self.path, ".zip") as entries:
                # Text files beside JSON files are more likely their documents.
                suffix = ".json" if any(entry.suffix == ".json" for entry in entries) else ".txt"
                if not (taken := [entry for entry in entries if entry.suffix == suffix]):
                    raise UnreadableError(_("holds no .json files; name each after its id"))
                if others := [entry.name for entry in entries if entry.suffix != suffix]:
                    notice = _("Files of other kinds were left out: %(files)s.")
                    findings.notice(notice % {"files": folders.first_names(others)})
                yield taken
        except UnreadableError as error:
            raise FaultsError(Fault(str(error), self.name)) from None
