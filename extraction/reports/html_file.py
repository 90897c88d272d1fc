"""An outline as one HTML file that loads nothing and runs nothing."""

from collections.abc import Iterable
from html import escape

from extraction.reports.outline import Outline, Row, Table

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<main>
{body}
</main>
</html>
"""
_STYLE = """
:root { color-scheme: light dark; --line: #8884; --quiet: light-dark(#59616f, #a0a8b7); }
body { font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
main { max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-top: 0; font-size: 1.4rem; }
h2 { margin-top: 2rem; font-size: 1.05rem; }
p { margin: 0.4rem 0; overflow-wrap: anywhere; }
table { width: 100%; margin: 1rem 0; border-collapse: collapse; }
th, td { padding: 0.35rem 0.6rem; border-bottom: 1px solid var(--line); text-align: start; }
th { font-weight: 500; }
td.quiet { overflow-wrap: anywhere; }
thead th, .quiet { color: var(--quiet); }
.number { text-align: end; white-space: nowrap; }
.group th { font-weight: 700; }
.part th { padding-left: 1.6rem; font-weight: 400; }
.caveat { padding: 0.3rem 0.8rem; border-left: 3px solid #c90; background: #c901; }
svg { width: 11rem; height: 0.65rem; border-radius: 3px; background: var(--line); fill: #4a6fe0; }
.failing { fill: #d5463e; }
"""


def html_page(title: str, outline: Outline) -> bytes:
    body = [
        _element("p", title, "quiet"),
        _element("h1", outline.headline),
        *(_element("p", caveat, "caveat") for caveat in outline.caveats),
        *_table(outline.summary),
        *(_element("p", sentence.text) for sentence in outline.advice),
        *(line for table in outline.tables for line in _table(table)),
    ]
    page = _PAGE.format(title=escape(title), style=_STYLE, body="\n".join(body))
    return page.replace("\0", "␀").encode("utf-8", "replace")


def _table(table: Table) -> Iterable[str]:
    if not table.rows:
        return
    first = table.rows[0]
    if table.title:
        yield _element("h2", table.title)
    label, *others = (_element("th", *column) for column in table.columns)
    yield f"<table><thead><tr>{label}{'<td></td>' * bool(first.bar)}{''.join(others)}</tr></thead>"
    for row in table.rows:
        cells = "".join(_element("td", cell.text, cell.style) for cell in row.cells)
        yield f'<tr class="{row.level}">{_element("th", row.label)}{_bar(row, table)}{cells}</tr>'
    yield "</table>"
    if table.note:
        yield _element("p", table.note, "quiet")


def _bar(row: Row, table: Table) -> str:
    if row.bar is None:
        return ""
    tone = "failing" if table.bars_show_failure else ""
    size = f'width="{row.bar.share or 0:.2%}" height="100%"'
    return f'<td><svg class="{tone}" aria-hidden="true"><rect {size}/></svg></td>'


def _element(name: str, text: str, style: str = "") -> str:
    return f'<{name} class="{style}" dir="auto">{escape(text)}</{name}>'
