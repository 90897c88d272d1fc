"""The form for one person's seat: what they are asked, over what they have said before."""

from annotate.domain.annotation import own_work
from annotate.domain.documents.records import Record
from annotate.forms.annotation.answer import AnswerForm
from annotate.forms.annotation.carry_over import carried
from annotate.forms.annotation.controls import Control
from annotate.forms.annotation.inputs import FormData, Inputs, belongs_to
from annotate.models import Membership, Seat


class SeatForm(AnswerForm):
    def __init__(self, record: Record, member: Membership, inputs: Inputs) -> None:
        version = self.version = record.version
        typed_under = FormData("", inputs).text("version")
        older = None
        if typed_under not in ("", str(version.number)):
            older = next(
                (v for v in member.project.versions.all() if str(v.number) == typed_under), None
            )
        self.was_outdated = older is not None
        inputs = carried(inputs, older, version) if older else dict(inputs)
        asked = own_work.fields_for(record, member)
        # What was typed stays on the form, even if the seat that asked for it has been lost.
        typed = [key for key, values in inputs.items() if any(values) and not key.endswith(".rows")]
        fields = [
            field
            for field in version.contract.fields
            if field in asked or any(belongs_to(version.field_id(field.name), key) for key in typed)
        ]
        super().__init__(version, record.document.text, inputs, fields)
        self.form_data.is_scan = record.document.is_scan

        own, latest = record.latest_entries().get(member.pk, {}), record.latest_by(member.pk)
        self._answered_before = set(own) if member.pk not in record.round_authors else set()
        self.form_data.said = [own]
        # A posted form is whole, and in it a control with no input has been left blank.
        if latest and (older or not inputs):
            seat = record.seat_of(member.pk)
            # The reviewer has read the earlier note, and its place is now for the reply.
            is_reply = seat is not None and seat.state == Seat.State.RETURNED
            self.show(own | version.unpack(latest.entries), "" if is_reply else latest.note)

    @property
    def questions(self) -> list[Control]:
        new = [c for c in self.controls if c.field.name not in self._answered_before]
        return new or self.controls

    @property
    def blank_key(self) -> str:
        """Blank questions look the same on every document, so they need be rendered only once."""
        if self.form_data.inputs or self.wrong_controls:
            return ""
        return " ".join([str(self.version.pk), *(control.name for control in self.questions)])

    @property
    def carried_over(self) -> list[Control]:
        """Answered in an earlier round: folded away, but open to correction."""
        return [control for control in self.controls if control not in self.questions]
