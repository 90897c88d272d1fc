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
                    data = entry.read()
                except UnreadableError as error:
                    findings.reject(number, Fault(str(error)))
                else:
                    yield number, entry.id, self._text(data, findings)

    def _text(self, data: bytes, findings: Findings) -> str:
        try:
            file = decoded(io.BytesIO(data), self.name)
        except FaultsError:
            # It is then no JSON: an output gets that verdict, and a reference that fault.
            return data.decode("utf-8", "surrogateescape")
        if file.encoding == "cp1252":
            notice = _("%(file)s is not UTF-8, so it was read as Windows-1252. Check its accents.")
            findings.notice(notice % {"file": self.name})
        return file.read()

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
