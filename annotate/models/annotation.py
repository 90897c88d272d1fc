"""What people say about documents. Answers, references, decisions and gold are append-only."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.models.accounts import Membership
from annotate.models.columns import JsonText
from annotate.models.documents import Batch, Document, Published
from annotate.models.projects import MAX_OVERLAP, ContractVersion, Project
from extraction.answers import Entries
from extraction.files.lines import MAX_NAME_LENGTH

# A correction takes a fraction of the time, and says nothing about the next document.
# Given a plain `predecessor=None`, SQLite would read every first answer through that index.
IS_TIMED = Q(active_seconds__isnull=False) & ~Q(predecessor__isnull=False)


class Seat(models.Model):
    """One person's place on a document. Only a seat with a position counts towards overlap."""

    class State(models.TextChoices):
        HELD = "held"
        ANSWERED = "answered"
        RETURNED = "returned"
        RELEASED = "released"
        SKIPPED = "skipped"

    document = models.ForeignKey(Document, models.CASCADE, related_name="seats", db_index=False)
    member = models.ForeignKey(Membership, models.PROTECT, related_name="seats", db_index=False)
    position = models.PositiveSmallIntegerField(null=True)
    state = models.CharField(max_length=16, choices=State)
    touched_at = models.DateTimeField(default=timezone.now)
    # Of the latest skip. They stay when the seat is taken again.
    skip_reason = models.TextField(blank=True)
    skipped_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="one_person_per_seat"),
            models.UniqueConstraint(fields=["document", "member"], name="one_seat_per_person"),
            models.CheckConstraint(condition=Q(position__lt=MAX_OVERLAP), name="seat_in_range"),
            models.CheckConstraint(
                condition=~Q(state="held", position=None), name="held_seat_has_position"
            ),
        ]
        indexes = [
            models.Index(fields=["member", "document"], name="seats_by_member"),
            models.Index(fields=["member", "state"], name="seats_by_state"),
            models.Index(fields=["member", "id"], name="seats_in_order"),
        ]


class Draft(models.Model):
    """The raw inputs of a form, valid or not. Empty once they have been submitted."""

    inputs = JsonText(default=dict)
    # Raised by every save and submit, so that a form can tell that it is out of date.
    revision = models.PositiveIntegerField(default=0)
    # The browser tab that wrote last, and that tab's count of its own edits.
    writer = models.CharField(max_length=16, blank=True)
    sequence = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True


class AnswerDraft(Draft):
    seat = models.OneToOneField(Seat, models.CASCADE, primary_key=True, related_name="+")
    # Since the last submit, which took its own time with it.
    active_seconds = models.PositiveIntegerField(default=0)


class DecisionDraft(Draft):
    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "member"], name="one_draft_per_reviewer")
        ]


class Statement(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="%(class)ss")
    version = models.ForeignKey(ContractVersion, models.PROTECT, related_name="+", db_index=False)
    # See `ContractVersion.pack`.
    entries = JsonText(default=dict)
    predecessor = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def read(self, version: ContractVersion) -> Entries:
        """Its entries in that version's terms. A refresh asks many times, and they never change."""
        known: dict[int, Entries] = vars(self).setdefault("_read", {})
        if (entries := known.get(version.id)) is None:
            entries = known[version.id] = version.unpack(self.entries)
        return entries.copy()


class Answer(Statement):
    class Kind(models.TextChoices):
        SEATED = "seated"
        IMPORTED = "imported"
        # Submitted after the seat was lost: kept, but counted nowhere.
        LATE = "late"

    author = models.ForeignKey(Membership, models.PROTECT, related_name="answers", db_index=False)
    round = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=16, choices=Kind)
    # Given before any send-back, decision or sight of another answer.
    is_blind = models.BooleanField()
    note = models.TextField(blank=True)
    # As the browser measured it. An answer that came in any other way has none.
    active_seconds = models.PositiveIntegerField(null=True)
    # As its imported line said. See `Document.neighbour`.
    neighbour = models.CharField(max_length=MAX_NAME_LENGTH, null=True)  # noqa: DJ001
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="+", db_index=False)

    objects = Published["Answer"]()
    with_unpublished = models.Manager["Answer"]()

    class Meta:
        # Given an index on the first column alone, SQLite would scan it for every document.
        indexes = [
            models.Index(fields=["author", "document"], name="answers_by_author"),
            models.Index(fields=["author", "id"], name="answers_in_order"),
            models.Index(fields=["author", "kind", "created_at"], name="answers_by_time"),
            models.Index(fields=["batch", "document"], name="answers_by_batch"),
            models.Index(fields=["version", "id"], condition=IS_TIMED, name="timed_answers"),
        ]


class Reference(Statement):
    """A final answer that was made elsewhere and imported."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+", db_index=False)
    round = models.PositiveSmallIntegerField()
    # How it breaks the contract, as [field, cause] pairs. If it does, a reviewer must correct it.
    faults = JsonText(default=list)
    # As its line said. See `Document.neighbour`.
    neighbour = models.CharField(max_length=MAX_NAME_LENGTH, null=True)  # noqa: DJ001

    objects = Published["Reference"]()
    with_unpublished = models.Manager["Reference"]()

    class Meta:
        indexes = [models.Index(fields=["batch", "document"], name="references_by_batch")]


class Decision(Statement):
    class Kind(models.TextChoices):
        SETTLED = "settled", _("settled it")
        CONTRACT_FAULT = "contract_fault", _("ruled that the contract is at fault")
        SENT_BACK = "sent_back", _("sent it back to its annotators")
        REOPENED = "reopened", _("reopened it for a reviewer")

    class Tag(models.TextChoices):
        SLIP = "slip", _("a slip")
        GAP = "gap", _("a gap in the guidelines")
        AMBIGUOUS = "ambiguous", _("an ambiguous document")

    author = models.ForeignKey(Membership, models.PROTECT, related_name="decisions")
    round = models.PositiveSmallIntegerField()
    tag = models.CharField(max_length=16, choices=Tag, blank=True)
    kind = models.CharField(max_length=16, choices=Kind)
    note = models.TextField(blank=True)
    # The author is also one of the document's annotators.
    is_together = models.BooleanField(default=False)
    # What had arrived by then. Ids give an order that clocks on two machines may not.
    last_answer_id = models.BigIntegerField(default=0)
    last_reference_id = models.BigIntegerField(default=0)


class Gold(Statement):
    """A reference as it stood. `Document.gold` points to the one that holds now."""

    class Source(models.TextChoices):
        AGREED = "agreed", _("agreed")
        SINGLE = "single", _("single answer")
        ADJUDICATED = "adjudicated", _("adjudicated")
        IMPORTED = "imported", _("imported")

    source = models.CharField(max_length=16, choices=Source)
    # Of the values alone, so that a review of a verdict outlives a change of source.
    digest = models.CharField(max_length=64)
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")
    reference = models.ForeignKey(Reference, models.PROTECT, null=True, related_name="+")


class Disagreement(models.Model):
    """A field on which blind answers differ. Derived, so that lists can filter by it."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    field_id = models.CharField(max_length=16)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "field_id"], name="one_row_per_field")
        ]


class Exposure(models.Model):
    """This person has seen the document's answers, gold or outputs, and is not blind this round."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    round = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "round", "member"], name="seen_once")
        ]


class Pilot(models.Model):
    """A sample that goes to the annotators first. While it is open, nothing else does."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pilots")
    version = models.ForeignKey(ContractVersion, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField()
    is_open = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(is_open=True), name="one_open_pilot"
            )
        ]

    def __str__(self) -> str:
        return f"pilot {self.number}"
