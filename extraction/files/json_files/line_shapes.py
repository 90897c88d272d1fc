"""An object in a file of documents or labels, as a line with Cotejo's own keys."""

from collections.abc import Iterable

from extraction.files.lines import DocumentLine
from extraction.files.tables.nesting import Parts, nest_flattened
from extraction.files.targets import FIELD_PREFIX, ReadPlan
from extraction.jsontext import Json

_Object = dict[str, Json]


def as_line(row: _Object, plan: ReadPlan) -> _Object:
    if plan.columns:
        row = with_columns_matched(row, plan)
    return _with_answer(row, plan) if plan.has_answer and is_flat(row, plan) else row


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
