"""A table's rows as the lines of a JSON Lines file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from extraction.errors import Fault, FaultsError, InputError, Unit, shorten
from extraction.files import output_layout
from extraction.files.findings import CountingNotice, Findings
from extraction.files.lines import OWN_KEYS, OutputLine, Records
from extraction.files.tables.cell_values import FieldColumn, KeyColumn, text_in
from extraction.files.tables.cells import Cell, Unreadable, is_blank, plain
from extraction.files.tables.delimited import Delimited, Rows
from extraction.files.tables.frames import TypedGrid
from extraction.files.tables.header_row import TOP_ROWS, find_header
from extraction.files.tables.headers import (
    Column,
    check_targets,
    columns_in,
    is_index,
    spelt_as_known,
    targets_of,
    with_index_named,
)
from extraction.files.tables.nesting import Blanks, Parts, nest
from extraction.files.tables.output_cells import OutputCells
from extraction.files.tables.row_widths import RowWidths
from extraction.files.tables.shown import shown
from extraction.files.tables.stray_quotes import SwallowedRows
from extraction.files.tables.workbook import Workbook
from extraction.files.targets import ReadPlan, Target, fold, listed
from extraction.jsontext import Json
from extraction.language import _

_ANY_KEY = set(map(fold, OWN_KEYS))

_Used = list[tuple[Column, Target]]
_Row = tuple[int, Sequence[Cell]]


@dataclass
class _Header:
    number: int
    columns: list[Column]
    # In cells, with those that are empty.
    length: int

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


@dataclass
class Table:
    grid: Delimited | Workbook | TypedGrid
    header_row: int = 0

    @property
    def unit(self) -> Unit:
        return self.grid.unit

    def describe(self, plan: ReadPlan) -> str:
        return self.grid.describe(plan.known)

    def names(self) -> list[str]:
        return self._open(_ANY_KEY, strict=False)[0].names

    def top_rows(self, plan: ReadPlan) -> tuple[dict[int, str], int]:
        """A label for each row that could be the header, and the one that Cotejo would take."""
        if self._is_typed:
            return {}, 0
        rows = (r for r in self.grid.rows(plan.known, strict=False) if not all(map(is_blank, r[1])))
        top = list(islice(rows, TOP_ROWS))
        found = top[find_header([row for _n, row in top], plan.known)[0]][0] if top else 0
        return {number: _named(number, row) for number, row in top}, found

    def count(self) -> int:
        return sum(1 for _row in self._open(_ANY_KEY, strict=False)[1])

    def targets(self, plan: ReadPlan) -> dict[str, Target]:
        names = self._open(plan.known, strict=False)[0].names
        plan = _plan_for(names, plan, Findings.silent())
        return dict(zip(names, targets_of(names, plan), strict=True))

    def rows(self, findings: Findings) -> Records:
        """Every cell as text, by its header. An empty one is None."""
        header, rows = self._open(_ANY_KEY, findings)
        columns = [column for column in header.columns if not is_index(column.name)]
        names = [column.name for column in columns]
        if repeated := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
            cause = _("has two columns named %(names)s") % {"names": listed(repeated)}
            raise FaultsError(Fault(cause, self.grid.name, header.number, unit=self.unit))
        readers = [(column, self._text_reader(column, findings)) for column in columns]
        for number, values in self._read(rows, header, readers, findings, _ANY_KEY):
            yield number, dict(zip(names, values, strict=True))

    def lines(self, plan: ReadPlan, findings: Findings) -> Records:
        header, rows = self._open(plan.known, findings)
        if not (names := header.names):
            return
        plan = _plan_for(names, plan, findings)
        targets = targets_of(names, plan)
        try:
            unused = check_targets(names, targets, plan)
        except InputError as error:
            cause = " ".join([str(error), *self._other_layouts(names, plan)])
            raise FaultsError(Fault(cause, self.grid.name, header.number, unit=self.unit)) from None
        if unused and not _is_own_export(names):
            findings.notice(
                _("Not in the contract, so left out: %(names)s.") % {"names": listed(unused)}
            )
        for name, target in zip(names, targets, strict=True):
            if is_index(name) and target.kind == "nowhere":
                notice = _("In %(file)s, “%(name)s” was left out, as the index that pandas adds.")
                findings.notice(notice % {"file": findings.name, "name": name})
        used = [
            (column, target)
            for column, target in zip(header.columns, targets, strict=True)
            if target.kind != "nowhere" and column.name not in unused
        ]
        read = self._output_lines if plan.has_fields_beside_id else self._lines
        yield from read(rows, header, used, plan, findings)

    def _other_layouts(self, names: list[str], plan: ReadPlan) -> Iterator[str]:
        """What else to try when the columns do not fit."""
        if not self._is_typed and len(plan.known.intersection(map(fold, names))) < 2:
            yield _("If this row is not the header, choose the one that is (--header-row N).")
        if isinstance(self.grid, Workbook) and self.grid.other_sheets:
            yield self.grid.other_sheets

    def _output_lines(
        self, rows: Rows, header: _Header, used: _Used, plan: ReadPlan, findings: Findings
    ) -> Records:
        assert plan.contract
        names = header.names
        cells = OutputCells(plan.contract, findings, Blanks(findings, self._is_typed))
        if "id" in plan.fields and Target("field", "id") not in (t for _column, t in used):
            used += [(c, Target("field", "id")) for c, t in used if t == Target("key", "id")]
        if lacking := plan.unmatched(t.name for _column, t in used if t.kind == "field"):
            notice = _("%(file)s has no column for %(fields)s, so no output gives a value there.")
            findings.notice(notice % {"file": findings.name, "fields": listed(lacking)})
        if others := [
            t.name for _c, t in used if t.kind == "field" and not plan.field_or_part(t.name)
        ]:
            output_layout.note_undeclared(others, findings)
        readers = []
        for column, target in used:
            read = self._reader(column, target, plan, findings, names)
            if target.kind == "field":
                read = cells.reader(plan.field_or_part(target.name), read)
            readers.append((column, read))
        parts = _parts(used, plan)
        for number, values in self._read(rows, header, readers, findings, plan.known):
            keys: dict[str, Json] = {}
            fields: dict[str, Json] = {}
            for (_column, target), value in zip(used, values, strict=True):
                if target.kind == "field":
                    fields[target.name] = value
                elif value is not None:
                    keys[target.name] = value
            yield number, cells.line(keys, nest(fields, parts))
        cells.add_notices()

    def _lines(
        self, rows: Rows, header: _Header, used: _Used, plan: ReadPlan, findings: Findings
    ) -> Records:
        names, parts = header.names, _parts(used, plan)
        readers = [(c, self._reader(c, target, plan, findings, names)) for c, target in used]
        never_filled = {target.name for _column, target in used if target.kind == "field"}
        # In Cotejo's own export, an empty or missing `unlabelled` cell means all are labelled.
        stated: dict[str, Json] = {"unlabelled": []} if _is_own_export(names) else {}
        blanks = Blanks(findings, self._is_typed and not _is_own_export(names))
        unanswered = 0
        for number, values in self._read(rows, header, readers, findings, plan.known):
            line: dict[str, Json] = {"answer": {}} | stated if plan.has_answer else {}
            fields = {}
            for (_column, target), value in zip(used, values, strict=True):
                if target.kind != "field":
                    if value is not None or target.name == "output":
                        line[target.name] = value
                elif value is not None:
                    fields[target.name] = value
                    never_filled.discard(target.name)
                elif (field := plan.field(target.name)) and blanks.means_default(field):
                    fields[target.name] = field.default
                    never_filled.discard(target.name)
                elif target.name in parts or plan.field_or_part(target.name):
                    fields[target.name] = None
            if fields and isinstance(line["answer"], dict):
                unanswered += _is_unanswered(line, fields)
                if parts or self._is_typed:
                    fields = _with_objects(nest(fields, parts), plan, blanks)
                line["answer"] = fields | line["answer"]
            yield number, line
        if unanswered:
            notice = _(
                "Rows with every field empty, which says that all are absent: %(count)d. "
                "If nobody has labelled them yet, remove them."
            )
            findings.notice(notice % {"count": unanswered})
        if never_filled and "unlabelled" not in names and not _is_own_export(names):
            notice = _(
                "Every cell of %(names)s is empty, which means absent. If nobody labelled it, "
                "leave the column out (--rename OLD=)."
            )
            findings.notice(notice % {"names": listed(sorted(never_filled))})

    @property
    def _in_csv(self) -> bool:
        return isinstance(self.grid, Delimited)

    @property
    def _is_typed(self) -> bool:
        return isinstance(self.grid, TypedGrid)

    def _open(
        self, known: set[str], findings: Findings | None = None, *, strict: bool = True
    ) -> tuple[_Header, Rows]:
        """The header, and the rows below it that have anything in them."""
        findings = findings or Findings.silent()
        rows = (r for r in self.grid.rows(known, strict=strict) if not all(map(is_blank, r[1])))
        above = CountingNotice(
            findings,
            _(
                "In %(file)s, rows above the header were left out: %(count)d (%(places)s). "
                "You can choose another header (--header-row N)."
            ),
        )
        top = self._from_header(rows, known, above)
        if not top:
            return _Header(0, [], 0), iter(())
        (number, header), *body = top
        written = list(map(self._name_in, header))
        names = with_index_named(written, [row for _number, row in body], is_typed=self._is_typed)
        if "id" in names and "id" not in written:
            notice = _("%(file)s has no column “id”, so its unnamed index was read as the ids.")
            findings.notice(notice % {"file": findings.name})
        below = _without(header, chain(body, rows), findings)
        return _Header(number, columns_in(names), len(header)), below

    def _from_header(self, rows: Rows, known: set[str], above: CountingNotice) -> list[_Row]:
        """The header and the first rows after it."""
        if self._is_typed:
            return list(islice(rows, TOP_ROWS))
        if self.header_row:
            for number, row in rows:
                if number == self.header_row:
                    return [(number, row), *islice(rows, TOP_ROWS)]
                if number > self.header_row:
                    break
                above.add(_named(number, row))
            cause = _("is empty, so it cannot be the header")
            raise FaultsError(Fault(cause, self.grid.name, self.header_row, unit=self.unit))
        top = list(islice(rows, TOP_ROWS))
        position = find_header([row for _number, row in top], known)[0] if top else 0
        for number, row in top[:position]:
            above.add(_named(number, row))
        return top[position:]

    def _name_in(self, cell: Cell) -> str:
        if isinstance(cell, Unreadable):
            return ""
        text = str(shown(cell, "", Findings.silent()))
        return text_in(text, in_csv=self._in_csv, is_label=True) or ""

    def _text_reader(self, column: Column, findings: Findings) -> Callable[[Cell], Json]:
        if isinstance(self.grid, Workbook):
            return lambda cell: text_in(shown(cell, column.name, findings), in_csv=False)
        return partial(text_in, in_csv=self._in_csv)

    def _reader(
        self, column: Column, target: Target, plan: ReadPlan, findings: Findings, names: list[str]
    ) -> Callable[[Cell], Json]:
        def cells() -> Iterator[Cell]:
            return (plain(_cell_in(row, column)) for _number, row in self._open(plan.known)[1])

        if target.kind == "key":
            return KeyColumn(target.name, cells, findings, in_csv=self._in_csv).value
        if target.kind == "other":
            return self._text_reader(column, findings)
        return FieldColumn(
            plan.field_or_part(target.name),
            cells,
            findings,
            in_csv=self._in_csv,
            is_typed=self._is_typed,
            is_own_export=_is_own_export(names),
        ).value

    def _read(
        self,
        rows: Rows,
        header: _Header,
        readers: Sequence[tuple[Column, Callable[[Cell], Json]]],
        findings: Findings,
        known: set[str],
    ) -> Iterator[tuple[int, list[Json]]]:
        if isinstance(self.grid, Workbook) and self.grid.other_sheets:
            findings.notice(self.grid.other_sheets)
        widths = RowWidths(header.columns, header.length, findings, in_csv=self._in_csv)
        swallowed = None
        if isinstance(self.grid, Delimited):
            swallowed = SwallowedRows(self.grid.delimiter(known), widths.width, findings)
            if self.grid.has_bare_quotes(known):
                notice = _("%(file)s has unpaired quote marks, so all of them were read as text.")
                findings.notice(notice % {"file": findings.name})
        for number, row in rows:
            values, faults = [], widths.faults_in(number, row)
            faults += swallowed.faults_in(number, row) if swallowed else []
            for column, read in readers:
                try:
                    values.append(read(_cell_in(row, column)))
                except InputError as error:
                    faults.append(Fault(str(error), field=column.name))
            if faults:
                findings.reject(number, *faults)
            else:
                yield number, values


def _without(header: Sequence[Cell], rows: Iterable[_Row], findings: Findings) -> Rows:
    """Files that were joined end to end repeat their header."""
    notice = _("In %(file)s, rows that repeat the header were left out: %(count)d (%(places)s).")
    repeats = CountingNotice(findings, notice)
    for row in rows:
        if row[1] == header:
            repeats.add(row[0])
        else:
            yield row


def _named(number: int, row: Sequence[Cell]) -> str:
    cells = (shown(cell, "", Findings.silent()) for cell in row if not is_blank(cell))
    text = " | ".join("#" if isinstance(c, Unreadable) else str(c)[:100] for c in islice(cells, 20))
    return f"{number}: “{shorten(' '.join(text.split()), 60)}”"


def _plan_for(names: list[str], plan: ReadPlan, findings: Findings) -> ReadPlan:
    if plan.shape is not OutputLine:
        return plan
    return output_layout.decided(plan, spelt_as_known(names, plan), findings)


def _parts(used: _Used, plan: ReadPlan) -> Parts:
    names = (target.name for _column, target in used if target.kind == "field")
    return {name: steps for name in names if (steps := plan.steps(name))}


def _with_objects(fields: dict[str, Json], plan: ReadPlan, blanks: Blanks) -> dict[str, Json]:
    return {
        name: blanks.removed(field, value) if (field := plan.field(name)) else value
        for name, value in fields.items()
    }


def _is_unanswered(line: dict[str, Json], fields: dict[str, Json]) -> bool:
    """Whether every field of the row is empty, as in a sheet that is still being filled in."""
    has_content = line["answer"] or not line.keys().isdisjoint(
        ("unlabelled", "ambiguous", "unlisted")
    )
    return not has_content and all(value is None for value in fields.values())


def _is_own_export(names: list[str]) -> bool:
    return "provenance" in names or "answered_at" in names


def _cell_in(row: Sequence[Cell], column: Column) -> Cell:
    if len(column.positions) == 1:
        return row[column.positions[0]] if column.positions[0] < len(row) else ""
    first, *rest = (row[at] if at < len(row) else "" for at in column.positions)
    return "".join(map(str, (first, *rest))) if any(rest) else first
