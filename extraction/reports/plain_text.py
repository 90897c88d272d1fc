"""An outline as plain text, for `print` and for a failed assertion."""

import re
from collections.abc import Iterable, Iterator

from extraction.language import _
from extraction.reports.field_tree import tree_cells, tree_headings, worst_paths
from extraction.reports.outline import Branch, Outline, Row, Table, Text

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MAX_ROWS = 20


def without_controls(text: str) -> str:
    """Users' text must not drive the terminal that shows it."""
    return CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def plain_text(outline: Outline, notices: Iterable[str]) -> str:
    blocks = [
        [*filter(None, [outline.headline, outline.second_headline]), *outline.caveats],
        list(_lines(outline.summary)),
        list(_lines(_fields(outline.fields))) if outline.fields else [],
        [sentence.text for sentence in outline.advice],
        *(list(_lines(table)) for table in outline.tables if not table.is_appendix),
        list(notices),
    ]
    return without_controls("\n\n".join("\n".join(block) for block in blocks if block))


def _fields(fields: Branch) -> Table:
    shown = worst_paths(fields, _MAX_ROWS)

    def rows(branch: Branch, indent: str) -> Iterator[Row]:
        for node in (node for node in branch.worst if node.path in shown):
            label, *cells = tree_cells(node)
            yield Row(indent + label, list(map(Text, cells)))
            yield from rows(node.parts, indent + "  ")

    found = list(rows(fields, ""))
    more = len(fields.others) + sum(node.path not in shown for node in fields.worst)
    notes = [_("More fields with faults: %(count)d") % {"count": more}] * bool(more)
    return Table("", tree_headings(), found, ". ".join(filter(None, [*notes, fields.faultless])))


def _lines(table: Table) -> Iterator[str]:
    if not table.rows:
        return
    label, *headings = table.headings
    rows = [[label or table.title, *headings]]
    rows += [
        ["  " * (row.level == "part") + row.label, *(cell.text for cell in row.cells)]
        for row in table.rows[:_MAX_ROWS]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    if more := len(table.rows[_MAX_ROWS:]):
        yield f"… (+{more})"
    if table.note:
        yield table.note
