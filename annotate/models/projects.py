from collections.abc import Mapping
from functools import cached_property, lru_cache

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.models.columns import JsonText
from extraction import jsontext
from extraction.agreement.status import Thresholds
from extraction.answers import Entries, Entry, Span, State
from extraction.contract.contract import Contract
from extraction.jsontext import Json

MAX_OVERLAP = 5

# Keys that an open contract does not declare have no id, so they are stored by name after this.
_UNDECLARED = "+"


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    overlap = models.PositiveSmallIntegerField(default=2)
    settle_together = models.BooleanField(default=False)
    idle_minutes = models.PositiveIntegerField(default=60)
    reliable_alpha = models.FloatField(default=Thresholds.reliable)
    tentative_alpha = models.FloatField(default=Thresholds.tentative)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(overlap__range=(1, MAX_OVERLAP)), name="overlap_in_range"
            ),
            models.CheckConstraint(
                condition=Q(tentative_alpha__lte=F("reliable_alpha")),
                name="thresholds_in_order",
                violation_error_message=_(
                    "The ill-defined alpha cannot be above the reliable one."
                ),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def version(self) -> "ContractVersion":
        return self.versions.latest("number")

    @property
    def contract(self) -> Contract:
        return self.version.contract

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(reliable=self.reliable_alpha, tentative=self.tentative_alpha)


class ContractVersion(models.Model):
    """Immutable. It also owns the stored form of entries, which names fields by id."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    schema = models.TextField()
    # Field name to {"id", "revision"}. The id outlives a rename; the revision counts meanings.
    identities = JsonText()
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def contract(self) -> Contract:
        return _compiled(self.schema)

    def field_id(self, name: str) -> str:
        return str(self._identity(name)["id"])

    def pack(self, entries: Mapping[str, Entry]) -> dict[str, Json]:
        return {
            self.field_id(name): {"revision": self._identity(name)["revision"]} | _packed(entry)
            for name, entry in entries.items()
        }

    def unpack(self, stored: dict[str, Json]) -> Entries:
        """The entries that answer this version's questions, in contract order."""
        undeclared = [key[1:] for key in stored if key.startswith(_UNDECLARED)]
        entries = {}
        for name in (*self.identities, *undeclared):
            identity = self._identity(name)
            packed = stored.get(identity["id"])
            if packed and packed["revision"] == identity["revision"]:
                entries[name] = _unpacked(packed)
        return entries

    def _identity(self, name: str) -> Json:
        return self.identities.get(name) or {"id": _UNDECLARED + name, "revision": 1}


@lru_cache(maxsize=64)
def _compiled(schema: str) -> Contract:
    return Contract(jsontext.loads(schema))


def _packed(entry: Entry) -> dict[str, Json]:
    packed: dict[str, Json] = {"state": entry.state.value}
    if entry.state is State.VALUE:
        packed["value"] = entry.value
    if entry.note:
        packed["note"] = entry.note
    if entry.evidence:
        packed["evidence"] = [[span.start, span.end, *span.location] for span in entry.evidence]
    return packed


def _unpacked(packed: dict[str, Json]) -> Entry:
    evidence = (Span(start, end, tuple(at)) for start, end, *at in packed.get("evidence", ()))
    return Entry(State(packed["state"]), packed.get("value"), packed.get("note", ""), (*evidence,))
