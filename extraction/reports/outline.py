"""A report as sentences and tables, which the page, the terminal and the HTML file each draw."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from extraction.statistics import Rate


@dataclass(frozen=True)
class Text:
    text: str
    # What selects the documents behind it. A page makes a link of that.
    filters: Mapping[str, str] | None = None
    style: Literal["", "number", "quiet"] = ""


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[Text]
    bar: Rate | None = None
    # The rows below a group, up to the next one, are its parts.
    level: Literal["", "group", "part"] = ""


@dataclass(frozen=True)
class Table:
    title: str
    # Over the labels, then over each cell.
    headings: list[str]
    rows: list[Row]
    note: str = ""
    bars_show_failure: bool = False
    # Too long for a terminal.
    is_appendix: bool = False

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each heading, with the style of the cells below it."""
        styles = ["", *(cell.style for cell in self.rows[0].cells)]
        return list(zip(self.headings, styles, strict=True))


@dataclass(frozen=True)
class Outline:
    headline: str
    # What a reader must know before trusting the figures.
    caveats: list[str]
    summary: Table
    advice: list[Text] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)

    def adding(self, sentences: Iterable[str], *tables: Table) -> "Outline":
        advice = [*self.advice, *map(Text, sentences)]
        return replace(self, advice=advice, tables=[*self.tables, *(t for t in tables if t.rows)])
