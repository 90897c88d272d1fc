import hashlib
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.models.columns import JsonText
from extraction.files.lines import MAX_NAME_LENGTH
from extraction.verdicts.mentions import ScannedText

_Row = TypeVar("_Row", bound=models.Model)


class Batch(models.Model):
    """The rows of one import. They are written in chunks, and exist only once it is published."""

    class Kind(models.TextChoices):
        DOCUMENTS = "documents", _("documents")
        ANNOTATIONS = "annotations", _("annotations")
        REFERENCES = "references", _("references")
        OUTPUTS = "outputs", _("outputs")

    project = models.ForeignKey("Project", models.CASCADE, related_name="batches")
    job = models.ForeignKey("Job", models.PROTECT, related_name="batches")
    kind = models.CharField(max_length=16, choices=Kind)
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="batches")
    is_published = models.BooleanField(default=False)
    # Stages, gold and verdicts have been refreshed for its rows.
    is_applied = models.BooleanField(default=False)
    # Its rows are being taken out again, and it goes after the last of them.
    is_undone = models.BooleanField(default=False)
    # False for those of Cotejo 0.1.0, which left no `Repeat` rows.
    notes_repeats = models.BooleanField(default=True)
    # For outputs: what its file said of the run, by the names of the run's columns.
    run_labels = JsonText(default=dict)
    created_at = models.DateTimeField(default=timezone.now)


class Published(models.Manager[_Row]):
    """Hides the rows of unfinished imports. It is the default manager of every imported table."""

    def get_queryset(self) -> models.QuerySet[_Row]:
        return _published(self.model).all()


@cache
def _published(table: type[_Row]) -> models.QuerySet[_Row]:
    """Copying this join is several times faster than making it again."""
    visible = Q(batch__is_published=True)
    if getattr(table._meta.get_field("batch"), "null", False):
        visible |= Q(batch=None)
    return models.QuerySet(table).filter(visible)


class DocumentState(models.Model):
    """The columns by which documents are counted. Change them inside `counts.recounting`."""

    class Stage(models.TextChoices):
        ANNOTATING = "annotating", _("waiting for answers")
        DISPUTED = "disputed", _("for the reviewer")
        RETURNED = "returned", _("sent back")
        CONTRACT_FAULT = "contract_fault", _("contract at fault")
        GOLD = "gold", _("gold")

    # In these, a document has its answers but no gold.
    WAITING_STAGES = Stage.DISPUTED, Stage.RETURNED, Stage.CONTRACT_FAULT

    class Split(models.TextChoices):
        DEV = "dev", _("development")
        TEST = "test", _("test")

    family = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    split = models.CharField(max_length=8, choices=Split, default=Split.DEV)

    # Derived from answers, decisions, references and exposures, by `state.refresh` alone.
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.ANNOTATING)
    open_seats = models.PositiveSmallIntegerField()
    has_answers = models.BooleanField(default=False)
    # It had its answers but no gold, and is being asked again by a version that spared the gold.
    is_left_behind = models.BooleanField(default=False)
    # It is labelled out of turn, because two runs differ on it. Such documents are the hard ones,
    # so no rate counts it while this is set. See `annotation.duels`.
    is_drawn = models.BooleanField(default=False)
    # Who may not answer it in this round, and who may not settle it. See `member_list`.
    excluded_annotators = models.TextField(blank=True)
    excluded_reviewers = models.TextField(blank=True)

    class Meta:
        abstract = True


def member_list(member_ids: Iterable[int]) -> str:
    """Such as ",3,12,": a person is in it when it contains their own member_list."""
    listed = ",".join(map(str, sorted(set(member_ids))))
    return f",{listed}," if listed else ""


class Document(DocumentState):
    project = models.ForeignKey("Project", models.CASCADE, related_name="documents", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    key = models.CharField(max_length=MAX_NAME_LENGTH)
    digest = models.CharField(max_length=64)
    group = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    # Another had its text when it came. So at most one of a text's copies lacks this.
    may_be_copy = models.BooleanField(default=False)
    is_scan = models.BooleanField(default=False)
    overlap = models.PositiveSmallIntegerField()
    pilot = models.ForeignKey(
        "Pilot", models.PROTECT, null=True, related_name="documents", db_index=False
    )
    # The duel that drew it, and its place in that duel's random order.
    duel = models.ForeignKey(
        "Duel", models.SET_NULL, null=True, related_name="documents", db_index=False
    )
    place = models.PositiveIntegerField(null=True)
    # The key of a document that was not drawn. Its turn to count comes when that one is answered.
    # Where the duel was another project's, that document may not be here yet.
    neighbour = models.CharField(max_length=MAX_NAME_LENGTH, null=True)  # noqa: DJ001
    # Everyone can read its answer in the guidelines, so nobody is blind to it.
    is_example = models.BooleanField(default=False)
    # Drawn for a reviewer to check, although its annotators agreed.
    is_audited = models.BooleanField(default=False)

    # The last version that was applied to it. One with new questions opens another round.
    version = models.ForeignKey("ContractVersion", models.PROTECT, related_name="+", db_index=False)
    round = models.PositiveSmallIntegerField(default=1)
    # The ids of the fields that this round asks; empty for all of them.
    asked = JsonText(default=list)

    # Derived, like the stage.
    has_vacated_seat = models.BooleanField(default=False)
    gold = models.ForeignKey("Gold", models.SET_NULL, null=True, related_name="+", db_index=False)

    # Last, so that SQLite reads the columns above without walking a long text.
    metadata = JsonText(default=dict)
    text = models.TextField()

    objects = Published["Document"]()
    with_unpublished = models.Manager["Document"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key", "batch"], name="one_document_per_id")
        ]
        indexes = [
            models.Index(fields=["project", "id"], name="documents_in_order"),
            models.Index(fields=["project", "digest"], name="documents_by_text"),
            models.Index(fields=["project", "stage", "id"], name="documents_by_stage"),
            models.Index(
                fields=["project", "digest"], condition=Q(may_be_copy=True), name="copied_texts"
            ),
            models.Index(fields=["project"], condition=~Q(group=""), name="documents_in_groups"),
            # A new document is in none of these, so they cost an import nothing.
            models.Index(
                fields=["project", "group"], condition=Q(split="test"), name="held_out_by_group"
            ),
            models.Index(
                fields=["project", "stage", "id"],
                condition=Q(has_vacated_seat=True),
                name="documents_with_vacated_seats",
            ),
            models.Index(
                fields=["project", "pilot", "stage", "id"],
                condition=Q(pilot__isnull=False),
                name="documents_by_pilot",
            ),
            models.Index(
                fields=["duel", "place"], condition=Q(duel__isnull=False), name="documents_by_duel"
            ),
            models.Index(
                fields=["project", "neighbour"],
                condition=Q(neighbour__isnull=False),
                name="documents_by_neighbour",
            ),
            models.Index(
                fields=["gold"], condition=Q(gold__isnull=False), name="documents_by_gold"
            ),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def judged_text(self) -> str:
        return ScannedText(self.text) if self.is_scan else self.text


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
