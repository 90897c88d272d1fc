"""Where in a document a value is written."""

import re

from extraction.answers import Entry, Span
from extraction.contract.fields import Field
from extraction.equality import as_amount
from extraction.jsontext import Json, leaves
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates, written_dates
from extraction.verdicts.mentions import is_date

_EXCERPT_LENGTH = 500

_MAX_VALUES_MARKED = 200
# Not a piece of an identifier or a date. A currency's letters may touch one that has decimals.
_NUMBER = re.compile(
    r"(?<![\w/.,])(?<!\w-)[0-9]++(?:[.,'’][0-9]++)*+(?![\w/]|-[0-9])"
    r"|(?<![0-9.,])[0-9]++(?:[.,'’][0-9]++)++"
)


def find_passages(field: Field, entry: Entry | None, text: str) -> list[Span]:
    """The entry's evidence, or else where its values are first written."""
    if entry is None or entry.evidence or field.is_choice:
        return list(entry.evidence) if entry else []
    values = list(leaves(entry.value))[:_MAX_VALUES_MARKED]
    return [span for value in values if (span := _first_passage(field, value, text))]


def _first_passage(field: Field, value: Json, text: str) -> Span | None:
    if isinstance(value, str) and is_date(field) and (days := read_dates(value, field.conventions)):
        dates = written_dates(text, field.conventions)
        same_day = (w for w in dates if read_dates(w.group(), field.conventions) == days)
        return next((Span(*found.span()) for found in same_day), None)
    if amount := as_amount(field, value):
        size = amount.number.copy_abs()
        same = [
            found
            for found in _NUMBER.finditer(text)
            if any(read.number == size for read in read_amounts(found.group(), field.conventions))
        ]
        # 9.00 is likelier to be the total than a quantity of 9 above it.
        as_written = (found for found in same if found.group() == format(size, "f"))
        return Span(*next(as_written, same[0]).span()) if same else None
    if isinstance(value, str) and len(value) < 1000 and (words := re.findall(r"\w+", value)):
        pattern = r"(?<!\w)" + r"\W*+".join(map(re.escape, words)) + r"(?!\w)"
        if written := re.search(pattern, text, re.IGNORECASE):
            return Span(*written.span())
    return None


def excerpt_around(text: str, field: Field, entries: list[Entry]) -> str:
    starts = [span.start for entry in entries for span in find_passages(field, entry, text)]
    start = max(min(min(starts, default=0) - _EXCERPT_LENGTH // 3, len(text) - _EXCERPT_LENGTH), 0)
    end = start + _EXCERPT_LENGTH
    return "…" * (start > 0) + text[start:end].replace("\f", "\n").strip() + "…" * (end < len(text))
