"""The faults and notices collected while a file is read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from extraction.errors import Fault, FaultsError, Unit
from extraction.files.number_set import NumberSet
from extraction.language import _

MAX_FAULTS = 20
_MAX_SKIPPED_LISTED = 1000
_MAX_NOTICES = 100


class InvalidLinesError(FaultsError):
    """Some lines are faulty; the rest could be taken without them."""


class InvalidFilesError(InvalidLinesError):
    """The same, where each document is a file."""


def skipped_notices(count: int, faults: Iterable[object], *, are_files: bool) -> list[str]:
    said = _("Files left out: %(count)d.") if are_files else _("Invalid lines left out: %(count)d.")
    return [said % {"count": count}, *map(str, faults)] if count else []


@dataclass(kw_only=True)
class Findings:
    name: str = ""
    skip_invalid: bool = False
    unit: Unit = "line"
    # False for outputs that come as fields, which were parsed before Cotejo saw them.
    has_raw_text: bool = True
    faults: list[Fault] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    skipped_lines: NumberSet = field(default_factory=NumberSet)
    # For a reader that has fallen behind, to report the faults of earlier lines first.
    before_reject: Callable[[], None] | None = None

    @classmethod
    def silent(cls) -> "Findings":
        """For a first pass whose faults are dropped. The real pass reports them."""
        return cls(skip_invalid=True)

    @property
    def are_files(self) -> bool:
        """Whether each record is a file of its own."""
        return False

    def reject(self, line: int, *faults: Fault) -> None:
        if self.before_reject:
            self.before_reject()
        self.skipped_lines.add(line)
        if len(self.faults) < _MAX_SKIPPED_LISTED:
            self.faults += [self._located(fault, line) for fault in faults]
        if len(self.faults) >= MAX_FAULTS and not self.skip_invalid:
            self.refuse_if_faulty()

    def _located(self, fault: Fault, line: int) -> Fault:
        return replace(fault, file=self.name, line=line, unit=self.unit)

    def notice(self, text: str) -> None:
        if text not in self.notices and len(self.notices) < _MAX_NOTICES:
            self.notices.append(text)

    def skipped_notices(self) -> list[str]:
        return skipped_notices(len(self.skipped_lines), self.faults, are_files=self.are_files)

    def refuse_if_faulty(self) -> None:
        self.faults.sort(key=lambda fault: fault.line or 0)
        if self.faults and not self.skip_invalid:
            error = InvalidFilesError if self.are_files else InvalidLinesError
            raise error(*self.faults[:MAX_FAULTS])
