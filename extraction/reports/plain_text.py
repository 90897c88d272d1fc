"""An outline as plain text, for `print` and for a failed assertion."""

import re
from collections.abc import Iterable, Iterator

from extraction.reports.field_tree import tree_table
from extraction.reports.outline import Outline, Table

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MAX_ROWS = 20


def without_controls(text: str) -> str:
    """Users' text must not drive the terminal that shows it."""
    return CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def plain_text(outline: Outline, notices: Iterable[str]) -> str:
    blocks = [
        [*filter(None, [outline.headline, outline.second_headline]), *outline.caveats],
        list(_lines(outline.summary)),
        list(_lines(tree_table(outline.fields), None)) if outline.fields else [],
        [sentence.text for sentence in outline.advice],
        *(list(_lines(table)) for table in outline.tables if not table.is_appendix),
        list(notices),
    ]
    return without_controls("\n\n".join("\n".join(block) for block in blocks if block))


def _lines(table: Table, limit: int | None = _MAX_ROWS) -> Iterator[str]:
    if not table.rows:
        return
    label, *headings = table.headings
    rows = [[label or table.title, *headings]]
    rows += [
        ["  " * (row.level == "part") + row.label, *(cell.text for cell in row.cells)]
        for row in table.rows[:limit]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    if more := len(table.rows) - len(table.rows[:limit]):
        yield f"… (+{more})"
    if table.note:
        yield table.note
