"""The faults and notices collected while a file is read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from extraction.errors import Fault, FaultsError, Unit
from extraction.files.number_set import NumberSet
from extraction.language import _

MAX_FAULTS = 20
_MAX_SKIPPED_LISTED = 1000
_MAX_NOTICES = 100
_MAX_PLACES_NAMED = 10
# A file that is being refused is read on, to count its faulty lines, until there are this many.
MAX_COUNTED = 100_000


class InvalidLinesError(FaultsError):
    """Some lines are faulty; the rest could be taken without them."""

    total = ""

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.total}".rstrip()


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
        if self.has_counted_enough:
            self.refuse_if_faulty()

    @property
    def has_counted_enough(self) -> bool:
        return not self.skip_invalid and len(self.skipped_lines) >= MAX_COUNTED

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
            refusal = error(*self.faults[:MAX_FAULTS])
            refusal.total = self._total()
            raise refusal

    def _total(self) -> str:
        count = len(self.skipped_lines)
        if count == 1 and len(self.faults) <= MAX_FAULTS:
            return ""
        totals = {
            "line": _("Lines to correct: %(count)s."),
            "row": _("Rows to correct: %(count)s."),
            "item": _("Items to correct: %(count)s."),
        }
        total = _("Files to correct: %(count)s.") if self.are_files else totals[self.unit]
        total %= {"count": f"{MAX_COUNTED}+" if count >= MAX_COUNTED else count}
        if len(self.faults) <= MAX_FAULTS:
            return total
        return f"{total} " + _("Only the first %(count)d faults are listed.") % {
            "count": MAX_FAULTS
        }


class CountingNotice:
    """One notice, kept up to date, that counts some rows and names the first of them."""

    def __init__(self, findings: Findings, notice: str, **words: object) -> None:
        self._notices, self._notice = findings.notices, notice
        self._words = {"file": findings.name, "places": "", **words}
        self._count = self._position = 0

    def add(self, place: object) -> None:
        self._count += 1
        if self._count == 1:
            self._position, self._words["places"] = len(self._notices), str(place)
            self._notices.append("")
        elif self._count <= _MAX_PLACES_NAMED + 1:
            named = place if self._count <= _MAX_PLACES_NAMED else "…"
            self._words["places"] = f"{self._words['places']}, {named}"
        self._notices[self._position] = self._notice % (self._words | {"count": self._count})
