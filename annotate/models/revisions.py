"""What a team keeps while it improves a contract."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotate.models.answers import Gold
from annotate.models.columns import JsonText
from annotate.models.people import Membership
from annotate.models.projects import ContractVersion, Project, compiled
from extraction.contract.contract import Contract


class Proposal(models.Model):
    """The draft of a project's next version. It always loads as a contract."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    schema = models.TextField()
    # For each field that is not new, its name in the version that holds now.
    origins = JsonText(default=dict)

    def __str__(self) -> str:
        return f"proposal {self.pk}"

    @property
    def contract(self) -> Contract:
        return compiled(self.schema)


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


class Example(models.Model):
    """A settled field, shown to everyone in the guidelines."""

    gold = models.ForeignKey(Gold, models.PROTECT, related_name="+")
    field_id = models.CharField(max_length=16)
    explanation = models.TextField()
    author = models.ForeignKey(Membership, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"example {self.pk}"
