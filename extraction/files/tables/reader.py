"""A table's rows as the lines of a JSON Lines file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from extraction.errors import Fault, FaultsError, InputError, Unit
from extraction.files import output_layout
from extraction.files.findings import Findings
from extraction.files.json_files.reader import Records
from extraction.files.lines import OWN_KEYS, OutputLine
from extraction.files.tables.cell_values import FieldColumn, key_value, text_in
from extraction.files.tables.cells import Cell, Unreadable, is_blank
from extraction.files.tables.delimited import Delimited, Rows
from extraction.files.tables.frames import TypedGrid
from extraction.files.tables.headers import (
    TOP_ROWS,
    Column,
    check_targets,
    columns_in,
    find_header,
    spelt_as_known,
    targets_of,
)
from extraction.files.tables.nesting import Blanks, Parts, nest
from extraction.files.tables.output_cells import OutputCells
from extraction.files.tables.stray_quotes import SwallowedRows
from extraction.files.tables.workbook import Workbook
from extraction.files.targets import ReadPlan, Target, fold, listed
from extraction.jsontext import Json
from extraction.language import _

_ANY_KEY = set(map(fold, OWN_KEYS))

_Used = list[tuple[Column, Target]]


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
        return [column.name for column in self._open(_ANY_KEY, strict=False)[1]]

    def count(self) -> int:
        return sum(1 for _row in self._open(_ANY_KEY, strict=False)[2])

    def targets(self, plan: ReadPlan) -> dict[str, Target]:
        names = [column.name for column in self._open(plan.known, strict=False)[1]]
        plan = _plan_for(names, plan, Findings.silent())
        return dict(zip(names, targets_of(names, plan), strict=True))

    def rows(self, findings: Findings) -> Records:
        """Every cell as text, by its header. An empty one is None."""
        number, columns, rows = self._open(_ANY_KEY)
        names = [column.name for column in columns]
        if repeated := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
            cause = _("has two columns named %(names)s") % {"names": listed(repeated)}
            raise FaultsError(Fault(cause, self.grid.name, number, unit=self.unit))
        readers = [(column, partial(text_in, in_csv=self._in_csv)) for column in columns]
        for number, values in self._read(rows, columns, readers, findings, _ANY_KEY):
            yield number, dict(zip(names, values, strict=True))

    def lines(self, plan: ReadPlan, findings: Findings) -> Records:
        number, columns, rows = self._open(plan.known)
        if not columns:
            return
        names = [column.name for column in columns]
        plan = _plan_for(names, plan, findings)
        targets = targets_of(names, plan)
        try:
            unused = check_targets(names, targets, plan)
        except InputError as error:
            hint = self.grid.other_sheets if isinstance(self.grid, Workbook) else ""
            cause = f"{error} {hint}".rstrip()
            raise FaultsError(Fault(cause, self.grid.name, number, unit=self.unit)) from None
        if unused and not _is_own_export(names):
            findings.notice(
                _("Not in the contract, so left out: %(names)s.") % {"names": listed(unused)}
            )
        used = [
            (column, target)
            for column, target in zip(columns, targets, strict=True)
            if target.kind != "nowhere" and column.name not in unused
        ]
        read = self._output_lines if plan.has_fields_beside_id else self._lines
        yield from read(rows, columns, used, plan, findings)

    def _output_lines(
        self, rows: Rows, columns: list[Column], used: _Used, plan: ReadPlan, findings: Findings
    ) -> Records:
        assert plan.contract
        names = [column.name for column in columns]
        cells = OutputCells(plan.contract, findings, Blanks(findings, self._is_typed))
        if "id" in plan.fields and Target("field", "id") not in (t for _column, t in used):
            used += [(c, Target("field", "id")) for c, t in used if t == Target("key", "id")]
        if lacking := plan.unmatched(t.name for _column, t in used if t.kind == "field"):
            notice = _("%(file)s has no column for %(fields)s, so no output gives a value there.")
            findings.notice(notice % {"file": findings.name, "fields": listed(lacking)})
        readers = []
        for column, target in used:
            read = self._reader(column, target, plan, findings, names)
            if target.kind == "field":
                read = cells.reader(plan.field_or_part(target.name), read)
            readers.append((column, read))
        parts = _parts(used, plan)
        for number, values in self._read(rows, columns, readers, findings, plan.known):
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
        self, rows: Rows, columns: list[Column], used: _Used, plan: ReadPlan, findings: Findings
    ) -> Records:
        names, parts = [column.name for column in columns], _parts(used, plan)
        readers = [(c, self._reader(c, target, plan, findings, names)) for c, target in used]
        never_filled = {target.name for _column, target in used if target.kind == "field"}
        # In Cotejo's own export, an empty or missing `unlabelled` cell means all are labelled.
        stated: dict[str, Json] = {"unlabelled": []} if _is_own_export(names) else {}
        blanks = Blanks(findings, self._is_typed and not _is_own_export(names))
        unanswered = 0
        for number, values in self._read(rows, columns, readers, findings, plan.known):
            line: dict[str, Json] = {"answer": {}} | stated if plan.has_answer else {}
            fields = {}
            for (_column, target), value in zip(used, values, strict=True):
                if target.kind != "field":
                    line |= (
                        {target.name: value} if value is not None or target.name == "output" else {}
                    )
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

    def _open(self, known: set[str], *, strict: bool = True) -> tuple[int, list[Column], Rows]:
        """The header's number and columns, and the rows below it that have anything in them."""
        rows = (r for r in self.grid.rows(known, strict=strict) if not all(map(is_blank, r[1])))
        top = list(islice((row for row in rows if row[0] >= self.header_row), TOP_ROWS))
        if self.header_row and not (top and top[0][0] == self.header_row):
            cause = _("is empty, so it cannot be the header")
            raise FaultsError(Fault(cause, self.grid.name, self.header_row, unit=self.unit))
        if not top:
            return 0, [], iter(())
        position = 0 if self.header_row else find_header([row for _n, row in top], known)[0]
        number, header = top[position]
        names = ["" if isinstance(cell, Unreadable) else self._name_in(cell) for cell in header]
        # Files that were joined end to end repeat their header.
        below = (row for row in chain(top[position + 1 :], rows) if row[1] != header)
        return number, columns_in(names), below

    def _name_in(self, cell: Cell) -> str:
        text = cell if isinstance(cell, str) else str(cell)
        return text_in(text, in_csv=self._in_csv, is_label=True) or ""

    def _reader(
        self, column: Column, target: Target, plan: ReadPlan, findings: Findings, names: list[str]
    ) -> Callable[[Cell], Json]:
        if target.kind == "key":
            return partial(key_value, target.name, findings=findings, in_csv=self._in_csv)
        if target.kind == "other":
            return partial(text_in, in_csv=self._in_csv)
        return FieldColumn(
            plan.field_or_part(target.name),
            lambda: (_cell_in(row, column) for _number, row in self._open(plan.known)[2]),
            findings,
            in_csv=self._in_csv,
            is_typed=self._is_typed,
            is_own_export=_is_own_export(names),
        ).value

    def _read(
        self,
        rows: Rows,
        columns: list[Column],
        readers: Sequence[tuple[Column, Callable[[Cell], Json]]],
        findings: Findings,
        known: set[str],
    ) -> Iterator[tuple[int, list[Json]]]:
        if isinstance(self.grid, Workbook) and self.grid.other_sheets:
            findings.notice(self.grid.other_sheets)
        named = {position for column in columns for position in column.positions}
        width = max(named, default=-1) + 1
        swallowed = None
        if isinstance(self.grid, Delimited):
            swallowed = SwallowedRows(self.grid.delimiter(known), width, findings)
        for number, row in rows:
            values, faults = [], self._width_faults(row, named, width, findings)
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

    def _width_faults(
        self, row: Sequence[Cell], named: set[int], width: int, findings: Findings
    ) -> list[Fault]:
        if len(row) == len(named) == width:
            return []
        stray = [at for at, cell in enumerate(row) if at not in named and not is_blank(cell)]
        if self._in_csv and stray and stray[-1] >= width:
            cause = _("has more cells than the header; put quotes around a value with a separator")
            return [Fault(cause)]
        if self._in_csv and len(row) == 1 < width:
            return [Fault(_("has no separator, so it is not a row of the table"))]
        if stray:
            findings.notice(_("Cells under no header were left out."))
        if self._in_csv and len(row) < width:
            findings.notice(_("Some rows are shorter than the header. Their last cells are empty."))
        return []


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
