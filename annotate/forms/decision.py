"""The form that a reviewer settles a document with."""

from dataclasses import dataclass

from django.utils.crypto import salted_hmac

from annotate.forms.answer import ContractForm
from annotate.forms.controls import Control
from annotate.forms.lining_up import distinct, line_up
from annotate.forms.sheet import Inputs, Sheet
from annotate.models import Decision
from annotate.reports.records import Record
from annotate.reports.standing import fields_of, standing
from extraction.answers import Entries, Entry, State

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
    def offers_absent(self) -> bool:
        is_given = any(entry.state is State.ABSENT for entry in self.control.candidates)
        return self.control.field.may_be_absent and not is_given


class DecisionForm(ContractForm):
    def __init__(self, record: Record, inputs: Inputs | None) -> None:
        super().__init__(record.version, Sheet(record.document.text), fields_of(record))
        stands = standing(record)
        said = _in_shuffled_order(record)
        self.questions = [self._question(c, stands.entries, said) for c in self.controls]
        if inputs is not None:
            self.sheet.inputs = inputs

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
        return tag if (tag := self.sheet.text("tag")) in Decision.Tag.values else ""

    @property
    def at_fault(self) -> list[str]:
        return [control.field.name for control in self.controls if control.pick == AT_FAULT]

    def _question(self, control: Control, settled: Entries, said: list[Entries]) -> Question:
        field, name = control.field, control.name
        given = [entries[field.name] for entries in said if field.name in entries]
        values = [entry for entry in given if not entry.is_marked]
        if field.name in settled:
            self.sheet.candidates[name] = distinct(field, [settled[field.name], *values])
            self.sheet.inputs[f"{name}.pick"] = ["0"]
            if settled[field.name].state is State.VALUE:
                self.sheet.fill(name, field, settled[field.name])
        else:
            self.sheet.candidates[name] = distinct(field, values)
            line_up(self.sheet, name, field, values)
        marks = [entry for entry in given if entry.is_marked]
        is_unlabelled = not given and field.name not in settled and bool(said)
        return Question(control, field.name not in settled, marks, is_unlabelled)

    def _read(self, control: Control) -> Entry | None:
        return None if control.pick in (AT_FAULT, UNLABELLED) else control.read()


def _in_shuffled_order(record: Record) -> list[Entries]:
    """The same order on each visit, but one that does not tell who answered first."""
    said = {f"member {author}": entries for author, entries in record.latest_entries().items()}
    if record.reference:
        said["reference"] = record.version.unpack(record.reference.entries)
    settled = [decision for decision in record.decisions if decision.entries]
    if settled:
        decided = record.version.unpack(settled[-1].entries)
        said["decision"] = {name: entry for name, entry in decided.items() if not entry.is_marked}

    def draw(source: str) -> str:
        return salted_hmac("shuffle", f"{record.document.pk} {source}").hexdigest()

    return [said[source] for source in sorted(said, key=draw)]
