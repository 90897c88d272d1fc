"""The form that a reviewer settles a document with."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from django.utils.crypto import salted_hmac

from annotate.domain.documents.records import Record
from annotate.domain.gold.rules import document_status, fields_of
from annotate.forms.adjudication.candidates import Agreed, line_up, offer
from annotate.forms.annotation.answer import ContractForm
from annotate.forms.annotation.controls import Control, TextControl
from annotate.forms.annotation.inputs import FormData, Inputs, belongs_to
from annotate.models import Decision
from extraction.answers import Entries, Entry, State, as_answer, entries_agree, violations
from extraction.contract.checks import Check
from extraction.jsontext import dumps

AT_FAULT = "fault"
UNLABELLED = "unlabelled"
# Choices that mean the same whatever the candidates are.
_STANDING_PICKS = AT_FAULT, "absent"
_NOTES = "note", "tag", "send_back_note"


@dataclass
class Question:
    control: Control
    is_disputed: bool
    # Ambiguous and unlisted answers: they explain the dispute, but cannot become gold.
    marks: list[Entry]
    # Nobody was asked, so the field may stay out of the gold.
    is_unlabelled: bool
    # What a reviewer had chosen when they sent it back.
    proposed: Entry | None
    # This question's alone, without the inputs of the `agreed` parts.
    offered: FormData
    agreed: list[Agreed]
    # The inputs were typed for other candidates than these.
    has_changed: bool = False

    @cached_property
    def untouched_inputs(self) -> Inputs:
        """Slow for a long table, and not needed to read a form that was posted whole."""
        data = FormData("", dict(self.offered.inputs))
        for part in self.agreed:
            part.fill(data)
        return data.inputs

    @cached_property
    def fingerprint(self) -> str:
        """Of all that the choices refer to by position."""
        candidates = {k: [e.value for e in found] for k, found in self.offered.candidates.items()}
        inputs = {k: v for k, v in self.untouched_inputs.items() if not k.endswith(".evidence")}
        shown = [candidates, inputs, dict.fromkeys(sorted(self.offered.contested_rows))]
        return hashlib.sha256(dumps(shown).encode()).hexdigest()

    @property
    def is_touched(self) -> bool:
        return self.control.pick != ("" if self.is_disputed else "0")

    @property
    def offers_absent(self) -> bool:
        is_given = any(entry.state is State.ABSENT for entry in self.control.candidates)
        return self.control.field.may_be_absent and not is_given


class DecisionForm(ContractForm):
    def __init__(self, record: Record, inputs: Inputs | None) -> None:
        form_data = FormData(record.document.text, is_scan=record.document.is_scan)
        super().__init__(record.version, form_data, fields_of(record))
        status = document_status(record)
        said = _in_shuffled_order(record)
        self._answers = list(record.latest_entries().values())
        self._resolved, self._proposed = status.entries, record.proposed
        self._declared = record.version.identities
        self.form_data.said = said
        self.questions = [self._question(control, said) for control in self.controls]
        if inputs and inputs.get("etag") == [record.etag]:
            form_data.inputs = inputs
            return
        for question in self.questions:
            form_data.inputs |= question.untouched_inputs
        if inputs:
            self._take_earlier(inputs)

    @property
    def new_failures(self) -> list[Check]:
        """A check that every annotator's answer failed too has been confirmed already."""
        answers = (as_answer(self.contract, entries) for entries in self._answers)
        passed = (set(self.contract.checks) - set(self.contract.failed_checks(a)) for a in answers)
        sometimes_passed = set[Check]().union(*passed)
        return [c for c in self.failed_checks if c in sometimes_passed or not self._answers]

    def _take_earlier(self, inputs: Inputs) -> None:
        """A choice is a position among the candidates, so it holds only while they are the same."""
        for question in self.questions:
            name = question.control.name
            own = {key: values for key, values in inputs.items() if belongs_to(name, key)}
            if own.get(f"{name}.seen") == [question.fingerprint]:
                shown = self.form_data.inputs.items()
                self.form_data.inputs = {k: v for k, v in shown if not belongs_to(name, k)} | own
            elif own:
                question.has_changed = True
                self.form_data.inputs |= self._still_meant(question.control, own)
        self.form_data.inputs |= {name: inputs.get(name, []) for name in _NOTES}

    def _still_meant(self, control: Control, typed: Inputs) -> Inputs:
        """Of the inputs for a field whose candidates have changed, those that name none."""
        pick = FormData("", typed).text(f"{control.name}.pick")
        # The control of an undeclared field is named by its position.
        if control.field.name not in self._declared:
            return {}
        if pick in _STANDING_PICKS:
            return {f"{control.name}.pick": [pick]}
        is_typed = pick == "other" and isinstance(control, TextControl) and control.name in typed
        return typed if is_typed else {}

    def preview(self) -> bool:
        is_valid = super().preview()
        for question in self.questions:
            for part in () if question.is_touched else question.control.walk():
                part.error = ""
        return is_valid

    @property
    def has_work(self) -> bool:
        return bool(self.note or self.tag) or any(q.is_touched for q in self.questions)

    @property
    def send_back_note(self) -> str:
        return self.form_data.text("send_back_note").replace("\0", "\ufffd")

    def chosen_so_far(self) -> Entries:
        """The whole, valid values with which the reviewer has settled or corrected a field."""
        chosen: Entries = {}
        for control in (question.control for question in self.questions if question.is_touched):
            name, entry = control.field.name, self._read(control)
            standing = self._resolved.get(name)
            if entry is None or (standing and entries_agree(control.field, entry, standing)):
                continue
            if not violations(self.contract, {name: entry}):
                chosen[name] = entry
        return chosen

    @property
    def disputed(self) -> list[Question]:
        return [question for question in self.questions if question.is_disputed]

    @property
    def undisputed(self) -> list[Question]:
        return [question for question in self.questions if not question.is_disputed]

    @property
    def has_error_in_undisputed(self) -> bool:
        return any(part.error for q in self.undisputed for part in q.control.walk())

    @property
    def tag(self) -> str:
        return tag if (tag := self.form_data.text("tag")) in Decision.Tag.values else ""

    @property
    def at_fault(self) -> list[str]:
        return [control.field.name for control in self.controls if control.pick == AT_FAULT]

    def _question(self, control: Control, said: list[Entries]) -> Question:
        field, name, resolved = control.field, control.name, self._resolved
        data, agreed = FormData(""), []
        given = [entries[field.name] for entries in said if field.name in entries]
        values = [entry for entry in given if not entry.is_marked]
        own = (entries.get(field.name) for entries in self._answers)
        annotated = [entry for entry in own if entry and not entry.is_marked]
        if field.name in resolved:
            offer(data, name, field, [resolved[field.name], *values], annotated)
            data.inputs[f"{name}.pick"] = ["0"]
            if resolved[field.name].state is State.VALUE:
                data.fill(name, field, resolved[field.name])
        else:
            offer(data, name, field, values, annotated)
            agreed = list(line_up(data, name, field, values))
        self.form_data.include(data)
        marks = [entry for entry in given if entry.is_marked]
        is_unlabelled = not given and field.name not in resolved and bool(said)
        return Question(
            control,
            field.name not in resolved,
            marks,
            is_unlabelled,
            self._proposed.get(field.name),
            data,
            agreed,
        )

    def _read(self, control: Control) -> Entry | None:
        return None if control.pick in (AT_FAULT, UNLABELLED) else control.read()


def _in_shuffled_order(record: Record) -> list[Entries]:
    """The same order on each visit, but one that does not tell who answered first."""
    said = {f"member {author}": entries for author, entries in record.latest_entries().items()}
    if record.reference:
        said["reference"] = record.version.unpack(record.reference.entries)
    if proposed := record.proposed:
        said["proposal"] = proposed
    if record.ruling:
        decided = record.ruling.read(record.version)
        said["decision"] = {name: entry for name, entry in decided.items() if not entry.is_marked}

    def draw(source: str) -> str:
        return salted_hmac("shuffle", f"{record.document.pk} {source}").hexdigest()

    return [said[source] for source in sorted(said, key=draw)]
