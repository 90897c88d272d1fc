"""Order variants of documents."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotate.models.accounts import Membership
from annotate.models.annotation import Gold
from annotate.models.documents import Document
from extraction.files.lines import MAX_NAME_LENGTH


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
