"""Carry a half-filled form over to a new version of the contract."""

from annotate.forms.annotation.inputs import Inputs
from annotate.forms.annotation.layouts import layout_of
from annotate.models import ContractVersion
from extraction.contract.fields import Field, Kind
from extraction.revisions.changes import paired_members

_MARKS = ".state", ".note"
_VALUE = "", ".evidence"


def carried(inputs: Inputs, old: ContractVersion, new: ContractVersion) -> Inputs:
    """A control is named by its field's id, so only a change of shape moves anything."""
    kept = {"note": inputs["note"]} if "note" in inputs else {}
    for field in new.contract.fields:
        name = new.field_id(field.name)
        if old_name := old.name_of(name):
            _copy(inputs, name, kept, name, _MARKS)
            _carry(inputs, old.contract.root.child(old_name), name, kept, field, name)
    return kept


def _carry(inputs: Inputs, old: Field, source: str, kept: Inputs, new: Field, target: str) -> None:
    rows = inputs.get(f"{source}.rows", [])
    if new.item and old.item:
        _copy(inputs, source, kept, target, (".rows",))
        for row in rows:
            _carry(inputs, old.item, f"{source}-{row}", kept, new.item, f"{target}-{row}")
    elif new.item:
        _carry(inputs, old, source, kept, new.item, f"{target}-0")
    elif old.item:
        _carry(inputs, old.item, f"{source}-{(rows or ['0'])[0]}", kept, new, target)
    elif old.kind is new.kind is Kind.OBJECT:
        for one, other in paired_members(old, new):
            was = f"{source}-{old.scored_children.index(one)}"
            now = f"{target}-{new.scored_children.index(other)}"
            _copy(inputs, was, kept, now, _MARKS)
            _carry(inputs, one, was, kept, other, now)
    elif (before := layout_of(old, source)) and (after := layout_of(new, target)):
        _copy(inputs, source, kept, target, _VALUE)
        _carry(inputs, before.form, source, kept, after.form, target)
    else:
        _copy(inputs, source, kept, target, _VALUE)


def _copy(inputs: Inputs, source: str, kept: Inputs, target: str, endings: tuple[str, ...]) -> None:
    kept |= {target + end: inputs[source + end] for end in endings if source + end in inputs}
