"""One output beside its reference, row by row, with the places in the document behind both."""

import re
from dataclasses import dataclass

from annotate.models import Verdict
from extraction.answers import Entry, Span
from extraction.contract.fields import Field
from extraction.contract.validation import Violation
from extraction.equality import as_amount, equal, members_of
from extraction.jsontext import Json, JsonError, leaves
from extraction.judging.causes import CAUSES, Cause
from extraction.judging.mentions import is_date
from extraction.judging.syntax import Reply
from extraction.judging.verdict import read_reply
from extraction.values.amounts import read_amounts
from extraction.values.dates import DATE_IN_TEXT, read_dates

_MOST_VALUES_MARKED = 200
# Not a piece of an identifier or a date. A currency's letters may touch one that has decimals.
_NUMBER = re.compile(
    r"(?<![\w/.,])(?<!\w-)[0-9]++(?:[.,'’][0-9]++)*+(?![\w/]|-[0-9])"
    r"|(?<![0-9.,])[0-9]++(?:[.,'’][0-9]++)++"
)


@dataclass(frozen=True)
class Row:
    field: Field
    # None where the reference leaves the field unlabelled, or the output cannot be read.
    expected: Entry | None
    given: Entry | None
    causes: list[tuple[str, Cause]]
    violations: list[Violation]

    @property
    def rivals(self) -> list[Entry]:
        """Both sides, when their differences are worth marking."""
        return [self.expected, self.given] if self.causes and self.expected and self.given else []


@dataclass(frozen=True)
class Comparison:
    reply: Reply | None
    fault: JsonError | None
    rows: list[Row]
    # Those that belong to no field.
    violations: list[Violation]
    reference_spans: list[Span]
    output_spans: list[Span]


def compare(verdict: Verdict) -> Comparison:
    version, text = verdict.run.version, verdict.document.text
    contract, reference = version.contract, version.unpack(verdict.gold.entries)
    reply = verdict.output.reply if verdict.output else None
    parsed = read_reply(reply, repair=verdict.run.repair)
    output = parsed.value if isinstance(parsed.value, dict) else None
    violations = contract.validator.violations(parsed.value) if verdict.schema is False else []
    rows = [
        Row(
            field,
            reference.get(field.name, None if field.name in version.identities else Entry.of(None)),
            None if output is None else Entry.of(output.get(field.name)),
            [(p, CAUSES[cause]) for p, cause in verdict.fields.items() if _is_within(p, field)],
            [found for found in violations if found.location[:1] == (field.name,)],
        )
        for field in list(members_of(contract.root, reference, output or {}))[:_MOST_VALUES_MARKED]
    ]
    shown = {(row.field.name,) for row in rows}
    return Comparison(
        reply,
        parsed.fault,
        rows,
        [found for found in violations if found.location[:1] not in shown],
        [span for row in rows if row.expected for span in places(row.field, row.expected, text)],
        [span for row in rows if _differs(row) for span in places(row.field, row.given, text)],
    )


def places(field: Field, entry: Entry | None, text: str) -> list[Span]:
    """The entry's evidence, or else where its values are first written."""
    if entry is None or entry.evidence or field.is_choice:
        return list(entry.evidence) if entry else []
    values = list(leaves(entry.value))[:_MOST_VALUES_MARKED]
    return [span for value in values if (span := _first_place(field, value, text))]


def _first_place(field: Field, value: Json, text: str) -> Span | None:
    if isinstance(value, str) and is_date(field) and (days := read_dates(value, field.conventions)):
        written_dates = DATE_IN_TEXT.finditer(text)
        same = (w for w in written_dates if read_dates(w.group(), field.conventions) == days)
        return next((Span(*found.span()) for found in same), None)
    if amount := as_amount(field, value):
        for found in _NUMBER.finditer(text):
            readings = read_amounts(found.group(), field.conventions)
            if any(reading.number == amount.number.copy_abs() for reading in readings):
                return Span(*found.span())
    elif isinstance(value, str) and len(value) < 1000 and (words := re.findall(r"\w+", value)):
        pattern = r"(?<!\w)" + r"\W*+".join(map(re.escape, words)) + r"(?!\w)"
        if written := re.search(pattern, text, re.IGNORECASE):
            return Span(*written.span())
    return None


def _differs(row: Row) -> bool:
    if row.given is None or row.expected is None:
        return row.given is not None
    return not equal(row.field, row.expected.value, row.given.value)


def _is_within(path: str, field: Field) -> bool:
    return path == field.path or path.startswith((f"{field.path}.", f"{field.path}["))
