"""An outline as an HTML file, or a part of a notebook, that loads nothing and runs nothing."""

from collections.abc import Iterable
from dataclasses import replace
from html import escape

from extraction.language import _
from extraction.reports.field_tree import sample_table, tree_cells, tree_headings
from extraction.reports.outline import Branch, Node, Outline, Row, Table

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
_PAGE_STYLE = """
:root { color-scheme: light dark; --line: #8884; --quiet: light-dark(#59616f, #a0a8b7); }
body { font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
main { max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
"""
# A notebook's theme need not be the browser's, so every colour comes from that of its text.
_FRAGMENT_STYLE = """
--line: #8884; --quiet: color-mix(in srgb, currentColor 72%, transparent);
max-width: 64rem; font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums;
table { table-layout: auto; font-size: inherit; color: inherit; }
table tbody tr, table tbody tr:nth-child(n), table tbody tr:hover { background: none; }
h1, h2 { font-weight: 700; }
summary { cursor: pointer; }
"""
_STYLE = """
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
.second { margin: -0.7rem 0 1rem; font-size: 1.4rem; font-weight: 700; }
.tree summary, .tree > .line { padding: 0.3rem 0; border-bottom: 1px solid var(--line); }
.tree summary { cursor: pointer; }
.tree details > div { margin: 0 0 0.6rem 1.2rem; }
.tree td, .tree th { overflow-wrap: anywhere; vertical-align: top; white-space: pre-wrap; }
.line { display: grid; grid-template-columns: 1fr 6rem 3rem 7rem 4rem 9rem 4rem; }
.line { gap: 0.8rem; align-items: baseline; overflow-wrap: anywhere; }
.line svg { width: 100%; }
.line > :is(:nth-child(3), :nth-child(5), :nth-child(7)) { text-align: end; }
summary.line > :first-child::before { content: "▸ " / ""; }
[open] > summary.line > :first-child::before { content: "▾ " / ""; }
@media (max-width: 44rem) {
  .line { grid-template-columns: 1fr 3rem 4rem; }
  .line > :is(:nth-child(2n), :nth-child(7)) { display: none; }
}
.failing { fill: #d5463e; }
"""


def html_page(title: str, outline: Outline) -> bytes:
    body = "\n".join(_body(title, outline, outline.tables))
    return _encoded(_PAGE.format(title=escape(title), style=_PAGE_STYLE + _STYLE, body=body))


def html_fragment(title: str, outline: Outline, notices: Iterable[str]) -> str:
    """Its rules are nested in one class, so they reach nothing else on the page."""
    outline = replace(outline, caveats=[*outline.caveats, *notices])
    body = [*_body(title, outline, [table for table in outline.tables if not table.is_appendix])]
    for table in (table for table in outline.tables if table.is_appendix):
        rows = _table(replace(table, title=""))
        body += [f"<details>{_element('summary', table.title)}", *rows, "</details>"]
    # The class is doubled to outrank the notebook's own rules.
    style = f"<style>.cotejo-report.cotejo-report {{{_FRAGMENT_STYLE}{_STYLE}}}</style>"
    # Jupyter would set what lies between two amounts in dollars as a formula.
    opening = '<div class="cotejo-report tex2jax_ignore mathjax_ignore">'
    return _encoded("\n".join([opening, style, *body, "</div>"])).decode()


def _body(title: str, outline: Outline, tables: list[Table]) -> list[str]:
    return [
        _element("p", title, "quiet"),
        _element("h1", outline.headline),
        *([_element("p", outline.second_headline, "second")] if outline.second_headline else []),
        *(_element("p", caveat, "caveat") for caveat in outline.caveats),
        *_table(outline.summary),
        *(_tree(outline.fields) if outline.fields else ()),
        *(_element("p", sentence.text) for sentence in outline.advice),
        *(line for table in tables for line in _table(table)),
    ]


def _encoded(html: str) -> bytes:
    return html.replace("\0", "␀").encode("utf-8", "replace")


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


def _tree(fields: Branch) -> Iterable[str]:
    yield _element("h2", _("Fields"))
    yield '<div class="tree">'
    if fields.worst:
        yield f'<div class="line quiet">{_cells(tree_headings(fields))}</div>'
    yield from _branch(fields)
    yield "</div>"


def _branch(branch: Branch) -> Iterable[str]:
    for node in branch.worst:
        yield from _node(node)
    if branch.others:
        yield f"<details>{_element('summary', branch.others_label, 'quiet')}"
        for node in branch.others:
            yield from _node(node)
        yield "</details>"
    if branch.faultless:
        yield _element("p", branch.faultless, "quiet")


def _node(node: Node) -> Iterable[str]:
    bar = f'<svg aria-hidden="true"><rect width="{node.f1.share or 0:.2%}" height="100%"/></svg>'
    yield f'<details><summary class="line">{_cells(tree_cells(node), bar)}</summary><div>'
    yield _element("p", " ".join(detail.text for detail in node.details), "quiet")
    yield from _branch(node.parts)
    yield from _table(sample_table(node))
    yield "</div></details>"


def _cells(texts: list[str], bar: str = "<span></span>") -> str:
    label, *others = (_element("span", text) for text in texts)
    return label + bar + "".join(others)


def _element(name: str, text: str, style: str = "") -> str:
    return f'<{name} class="{style}" dir="auto">{escape(text)}</{name}>'
