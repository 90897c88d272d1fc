"""The form that an annotator fills in. Django's forms cannot nest, so it is built of controls."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from django.utils.translation import gettext as _

from annotate.forms.annotation.controls import Control, control_for
from annotate.forms.annotation.inputs import FormData, Inputs, belongs_to
from annotate.forms.annotation.layouts import within_reach
from annotate.models import ContractVersion
from extraction.answers import Entries, Entry, State, as_answer, violations
from extraction.contract.checks import Check
from extraction.contract.fields import Field
from extraction.jsontext import dumps


class ContractForm:
    """What answering and adjudicating share: controls in, valid entries out."""

    def __init__(
        self, version: ContractVersion, form_data: FormData, fields: Sequence[Field]
    ) -> None:
        self.contract = version.contract
        self.form_data = form_data
        self.controls = [
            control_for(within_reach(field), control_name(version, field, number), form_data)
            for number, field in enumerate(fields)
        ]
        self.entries: Entries = {}
        self.errors: list[str] = []

    @property
    def note(self) -> str:
        return self.form_data.text("note").replace("\0", "\ufffd").strip()

    def is_valid(self) -> bool:
        read = {control.field.name: self._read(control) for control in self.controls}
        self.entries = {name: entry for name, entry in read.items() if entry}
        by_name = {control.field.name: control for control in self.controls}
        for violation in violations(self.contract, self.entries):
            if not violation.location:
                self.errors.append(violation.message)
                continue
            control = by_name[str(violation.location[0])].at(violation.location[1:])
            is_empty = (control.is_blank and not control.candidates) or control.state
            forbidden = _("The contract needs a value here.") if is_empty else ""
            control.error = control.error or forbidden or violation.message
        return not (self.errors or self.wrong_controls)

    def preview(self) -> bool:
        """As `is_valid`, but without complaining of what has not been reached yet."""
        is_valid = self.is_valid()
        for control in self.wrong_controls:
            if control.is_blank or control.state:
                control.error = ""
        return is_valid

    @property
    def wrong_controls(self) -> list[Control]:
        return [part for control in self.controls for part in control.walk() if part.error]

    @property
    def remarked(self) -> list[Control]:
        return [part for control in self.controls for part in control.walk() if part.has_remark]

    @cached_property
    def failed_checks(self) -> list[Check]:
        return self.contract.failed_checks(as_answer(self.contract, self.entries))

    @property
    def fingerprint(self) -> str:
        """A confirmation of failed checks holds for these values only."""
        return hashlib.sha256(dumps(as_answer(self.contract, self.entries)).encode()).hexdigest()

    def _read(self, control: Control) -> Entry | None:
        return control.read()


class AnswerForm(ContractForm):
    def __init__(
        self, version: ContractVersion, document: str, inputs: Inputs, fields: Sequence[Field] = ()
    ) -> None:
        super().__init__(version, FormData(document, inputs), fields or version.contract.fields)

    def show(self, entries: Entries, note: str) -> None:
        """Fill in the controls that the inputs say nothing about."""
        for control in [control for control in self.controls if not self._is_touched(control)]:
            if control.field.name in entries:
                self.form_data.fill(control.name, control.field, entries[control.field.name])
        self.form_data.inputs.setdefault("note", [note])

    def _is_touched(self, control: Control) -> bool:
        return any(belongs_to(control.name, name) for name in self.form_data.inputs)

    def _read(self, control: Control) -> Entry | None:
        note = control.note.strip()
        if control.state == State.AMBIGUOUS:
            return Entry(State.AMBIGUOUS, note=note)
        if control.state == State.UNLISTED:
            if note:
                return Entry(State.UNLISTED, note=note)
            control.error = _("Write what the document says.")
            return None
        entry = control.read()
        if entry and entry.state is State.ABSENT and not control.field.may_be_absent:
            return Entry(State.UNLISTED)
        return entry


def control_name(version: ContractVersion, field: Field, number: int) -> str:
    return version.field_id(field.name) if field.name in version.identities else f"extra{number}"
