"""An object in a file of documents or labels, as a line with Cotejo's own keys."""

from collections.abc import Iterable, Iterator

from extraction.files.findings import Findings
from extraction.files.lines import OWN_KEYS, PROVENANCE_KEYS, DocumentLine
from extraction.files.tables.nesting import Parts, nest_flattened
from extraction.files.targets import FIELD_PREFIX, ReadPlan, listed
from extraction.jsontext import Json
from extraction.language import _

_Object = dict[str, Json]
_KNOWN = OWN_KEYS | PROVENANCE_KEYS | {"answer"}


def as_line(row: _Object, plan: ReadPlan) -> _Object:
    if plan.columns:
        row = with_columns_matched(row, plan)
    return _with_answer(row, plan) if plan.has_answer and is_flat(row, plan) else row


def as_lines(
    rows: Iterable[tuple[int, _Object]], plan: ReadPlan, findings: Findings
) -> Iterator[tuple[int, _Object]]:
    """Like a table, it names what stood beside the fields and was left out."""
    left_out: dict[str, None] = {}
    for number, row in rows:
        line = as_line(row, plan)
        if plan.has_answer and "answer" in line and "answer" not in row:
            left_out |= {name: None for name in line if name not in _KNOWN and is_field(name, plan)}
        yield number, line
    if left_out:
        findings.notice(
            _("Not in the contract, so left out: %(names)s.") % {"names": listed(left_out)}
        )


def with_columns_matched(row: _Object, plan: ReadPlan) -> _Object:
    columns = plan.columns
    matched = {columns[name]: value for name, value in row.items() if columns.get(name)}
    rest = {name: value for name, value in row.items() if name not in columns}
    # What a matched column displaces is still the user's data.
    if plan.shape is DocumentLine:
        rest |= {f"original_{name}": rest[name] for name in matched if name in rest}
    elif plan.has_answer:
        displaced = (name for name in matched if name in rest and name in plan.fields)
        rest |= {FIELD_PREFIX + name: rest[name] for name in displaced if name != "answer"}
    return rest | matched


def is_flat(row: _Object, plan: ReadPlan) -> bool:
    """Whether the record holds its fields beside its id, as a table's row does."""
    if "answer" not in row:
        return True
    if "answer" not in plan.fields:
        return False
    others = (name for name in row if name not in (*plan.keys, *DocumentLine.model_fields))
    return not isinstance(row["answer"], dict) or any(map(plan.field, others))


def is_field(name: str, plan: ReadPlan) -> bool:
    if name != "answer" and name in plan.keys and plan.shape.model_fields[name].is_required():
        return False
    return plan.field(name) is not None or name not in (*plan.keys, *DocumentLine.model_fields)


def parts_among(names: Iterable[str], plan: ReadPlan) -> Parts:
    return {name: steps for name in names if "." in name and (steps := plan.steps(name))}


def _with_answer(row: _Object, plan: ReadPlan) -> _Object:
    # From each name in the answer to its name in the file.
    names = {
        name if name in plan.fields else name.removeprefix(FIELD_PREFIX): name
        for name in row
        if is_field(name, plan) and FIELD_PREFIX + name not in row
    }
    parts = parts_among(names, plan)
    if not (parts or any(map(plan.field, names))):
        return row
    if not plan.unmatched(names):
        names = {new: old for new, old in names.items() if plan.field(new) or new in parts}
    taken = set(names.values())
    rest = {name: value for name, value in row.items() if name not in taken}
    answer = {new: row[old] for new, old in names.items()}
    return rest | {"answer": nest_flattened(answer, parts) if parts else answer}
