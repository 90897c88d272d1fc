"""The form that a reviewer settles a document with."""

import hashlib
from dataclasses import dataclass

from django.utils.crypto import salted_hmac

from annotate.domain.documents.records import Record
from annotate.domain.gold.rules import document_status, fields_of
from annotate.forms.adjudication.candidates import line_up, offer
from annotate.forms.annotation.answer import ContractForm
from annotate.forms.annotation.controls import Control
from annotate.forms.annotation.inputs import FormData, Inputs, belongs_to
from annotate.models import Decision
from extraction.answers import Entries, Entry, State, as_answer
from extraction.contract.checks import Check
from extraction.jsontext import dumps

AT_FAULT = "fault"
UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Question:
    control: Control
    is_disputed: bool
    # Ambiguous and unlisted answers: they explain the dispute, but cannot become gold.
    marks: list[Entry]
    # Nobody was asked, so the field may stay out of the gold.
    is_unlabelled: bool

    @property
    def fingerprint(self) -> str:
        shown = [self.is_disputed, *(entry.value for entry in self.control.candidates)]
        return hashlib.sha256(dumps(shown).encode()).hexdigest()

    @property
    def offers_absent(self) -> bool:
        is_given = any(entry.state is State.ABSENT for entry in self.control.candidates)
        return self.control.field.may_be_absent and not is_given


class DecisionForm(ContractForm):
    def __init__(self, record: Record, inputs: Inputs | None) -> None:
        super().__init__(record.version, FormData(record.document.text), fields_of(record))
        status = document_status(record)
        said = _in_shuffled_order(record)
        self._answers = list(record.latest_entries().values())
        self.questions = [self._question(c, status.entries, said) for c in self.controls]
        if inputs is not None:
            self._take(inputs, is_current=inputs.get("etag") == [record.etag])

    @property
    def new_failures(self) -> list[Check]:
        """A check that every annotator's answer failed too has been confirmed already."""
        answers = (as_answer(self.contract, entries) for entries in self._answers)
        passed = (set(self.contract.checks) - set(self.contract.failed_checks(a)) for a in answers)
        sometimes_passed = set[Check]().union(*passed)
        return [c for c in self.failed_checks if c in sometimes_passed or not self._answers]

    def _take(self, inputs: Inputs, *, is_current: bool) -> None:
        """A choice is a position among the candidates, so it holds only while they are the same."""
        if is_current:
            self.form_data.inputs = inputs
            return
        for question in self.questions:
            name = question.control.name
            if inputs.get(f"{name}.seen") == [question.fingerprint]:
                others = {k: v for k, v in self.form_data.inputs.items() if not belongs_to(name, k)}
                self.form_data.inputs = others | {
                    k: v for k, v in inputs.items() if belongs_to(name, k)
                }
        self.form_data.inputs |= {name: inputs.get(name, []) for name in ("note", "tag")}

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

    def _question(self, control: Control, resolved: Entries, said: list[Entries]) -> Question:
        field, name = control.field, control.name
        given = [entries[field.name] for entries in said if field.name in entries]
        values = [entry for entry in given if not entry.is_marked]
        own = (entries.get(field.name) for entries in self._answers)
        annotated = [entry for entry in own if entry and not entry.is_marked]
        if field.name in resolved:
            offer(self.form_data, name, field, [resolved[field.name], *values], annotated)
            self.form_data.inputs[f"{name}.pick"] = ["0"]
            if resolved[field.name].state is State.VALUE:
                self.form_data.fill(name, field, resolved[field.name])
        else:
            offer(self.form_data, name, field, values, annotated)
            line_up(self.form_data, name, field, values)
        marks = [entry for entry in given if entry.is_marked]
        is_unlabelled = not given and field.name not in resolved and bool(said)
        return Question(control, field.name not in resolved, marks, is_unlabelled)

    def _read(self, control: Control) -> Entry | None:
        return None if control.pick in (AT_FAULT, UNLABELLED) else control.read()


def _in_shuffled_order(record: Record) -> list[Entries]:
    """The same order on each visit, but one that does not tell who answered first."""
    said = {f"member {author}": entries for author, entries in record.latest_entries().items()}
    if record.reference:
        said["reference"] = record.version.unpack(record.reference.entries)
    rulings = [decision for decision in record.decisions if decision.entries]
    if rulings:
        decided = record.version.unpack(rulings[-1].entries)
        said["decision"] = {name: entry for name, entry in decided.items() if not entry.is_marked}

    def draw(source: str) -> str:
        return salted_hmac("shuffle", f"{record.document.pk} {source}").hexdigest()

    return [said[source] for source in sorted(said, key=draw)]
