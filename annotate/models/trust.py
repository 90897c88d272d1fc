"""What keeps a score honest: who has looked at what, and variants that test a model's order."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.models.answers import Gold
from annotate.models.columns import JsonText
from annotate.models.documents import Document
from annotate.models.people import Membership
from annotate.models.runs import Run
from extraction.files.lines import MAX_NAME_LENGTH


class Opening(models.Model):
    """The first time that anyone saw how a model did on this document."""

    document = models.OneToOneField(Document, models.CASCADE, related_name="first_opening")
    # None for the command line.
    member = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    # None when it was moved between the splits by hand.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"opening {self.pk}"


class Scoring(models.Model):
    """One look at a run's totals on the held-out split, with the totals that it showed."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="scorings")
    member = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    totals = JsonText()
    unseen_totals = JsonText()
    # How the run was judged then, and what was left out. See `reports.held_out.terms`.
    terms = JsonText()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"scoring {self.pk}"


class Variant(models.Model):
    """A document's text in another order. It has no gold of its own, and is in no rate."""

    class State(models.TextChoices):
        PROPOSED = "proposed", _("to check")
        CONFIRMED = "confirmed", _("confirmed")
        REJECTED = "rejected", _("rejected")

    document = models.ForeignKey(Document, models.CASCADE, related_name="variants", db_index=False)
    # The id that a run's output for it carries.
    key = models.CharField(max_length=MAX_NAME_LENGTH)
    state = models.CharField(max_length=16, choices=State, default=State.PROPOSED)
    # The reference that was checked against it. The word holds while the values stay the same.
    gold = models.ForeignKey(Gold, models.PROTECT, null=True, related_name="+")
    checked_by = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    checked_at = models.DateTimeField(null=True)
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "key"], name="one_variant_per_id")
        ]
        indexes = [models.Index(fields=["key"], name="variants_by_key")]

    def __str__(self) -> str:
        return self.key
