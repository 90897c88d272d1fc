from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import pairwise

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.db.prepared import Prepared
from annotate.models.columns import JsonText
from extraction import jsontext
from extraction.agreement.status import Thresholds
from extraction.answers import Box, Entries, Entry, Span, State
from extraction.contract.contract import Contract
from extraction.jsontext import Json
from extraction.revisions.moves import Move, adopted, earlier_place, moved, moved_back
from extraction.revisions.origins import places

MAX_OVERLAP = 5

# Keys that an open contract does not declare have no id, so they are stored by name after this.
_UNDECLARED = "+"
_STATES = {state.value: state for state in State}


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    overlap = models.PositiveSmallIntegerField(default=2)
    settle_together = models.BooleanField(default=False)
    idle_minutes = models.PositiveIntegerField(default=60)
    reliable_alpha = models.FloatField(default=Thresholds.reliable)
    tentative_alpha = models.FloatField(default=Thresholds.tentative)
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True)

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
        (latest,) = _latest_version.all(self.pk)
        latest.project = self
        return latest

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
    # Within one meaning, "moves" lists its changes of shape, and "adopts" says that it has made
    # room for answers that were unlisted. "members" gives each sub-field's path in the version
    # before, or null for a new one, and "options" what each removed option became, by path.
    identities = JsonText()
    # Whether documents that already have gold are asked this version's new questions.
    asks_gold = models.BooleanField(default=True)
    note = models.TextField(blank=True)
    created_by = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def contract(self) -> Contract:
        return compiled(self.schema)

    def field_id(self, name: str) -> str:
        return str(self._identity(name)["id"])

    def name_of(self, field_id: str) -> str:
        return next((name for name, i in self.identities.items() if i["id"] == field_id), "")

    def questions_since(self, earlier: "ContractVersion") -> list[str]:
        """The ids of the fields that are new, or have a new meaning."""
        known = {(i["id"], i["revision"]) for i in earlier.identities.values()}
        return [i["id"] for i in self.identities.values() if (i["id"], i["revision"]) not in known]

    @property
    def mapped_options(self) -> dict[str, list[tuple[Json, Json]]]:
        maps = (identity.get("options", {}) for identity in self.identities.values())
        return {path: [(old, new) for old, new in m[path]] for m in maps for path in m}

    def origins_in(self, earlier: "ContractVersion") -> dict[str, str | None]:
        """Each field's path in an earlier version, at any depth. None if it was not there."""
        between = self.project.versions.filter(number__gt=earlier.number, number__lt=self.number)
        found: dict[str, str | None] = {f.path: f.path for _at, f in places(earlier.contract.root)}
        for before, version in pairwise([earlier, *between.order_by("number"), self]):
            step = version._origins_in_previous(before)
            found = {path: None if was is None else found.get(was) for path, was in step.items()}
        return found

    def _origins_in_previous(self, previous: "ContractVersion") -> dict[str, str | None]:
        paths = {place: field.path for place, field in places(previous.contract.root)}
        found: dict[str, str | None] = {}
        for (name, *inner), field in places(self.contract.root):
            identity = self.identities[name]
            was = previous.name_of(identity["id"])
            if inner and "members" in identity:
                found[field.path] = identity["members"][field.path]
            else:
                # Cotejo 0.1.0 recorded the rename of a sub-field only as a move.
                made = len(previous._identity(was).get("moves", ()))
                place = earlier_place(tuple(inner), identity.get("moves", [])[made:])
                found[field.path] = paths.get((was, *place))
        return found

    def pack(self, entries: Mapping[str, Entry]) -> dict[str, Json]:
        stored = {}
        for name, entry in entries.items():
            identity = self._identity(name)
            moves = {"moves": len(identity["moves"])} if identity.get("moves") else {}
            stored[identity["id"]] = {"revision": identity["revision"]} | moves | _packed(entry)
        return stored

    def unpack(self, stored: dict[str, Json]) -> Entries:
        """The entries that answer this version's questions, in its shape and in contract order."""
        identities, entries = self.identities, {}
        if undeclared := [key[1:] for key in stored if key[0] == _UNDECLARED]:
            identities = identities | {name: self._identity(name) for name in undeclared}
        for name, identity in identities.items():
            packed, moves = stored.get(identity["id"]), identity.get("moves", ())
            if not packed or packed["revision"] != identity["revision"]:
                continue
            entry, made = _unpacked(packed), packed.get("moves", 0)
            if made > len(moves):
                earlier = moved_back(entry, self._moves_up_to(identity, made)[len(moves) :])
                if earlier is None:
                    continue
                entry = earlier
            elif moves:
                entry = moved(entry, moves[made:])
            if identity.get("adopts"):
                entry = adopted(self.contract.root.child(name), entry)
            entries[name] = entry
        return entries

    def learn_moves(self, later: "ContractVersion") -> None:
        """So that entries in that version's shape can be read, even before it is saved."""
        for identity in later.identities.values():
            self._later_moves[identity["id"], identity["revision"]] = identity.get("moves", [])

    @cached_property
    def _later_moves(self) -> dict[tuple[str, int], list[Move]]:
        return {}

    def _moves_up_to(self, identity: Json, count: int) -> list[Move]:
        key = identity["id"], identity["revision"]
        if len(self._later_moves.get(key, ())) < count:
            later = ContractVersion.objects.filter(project=self.project_id, number__gt=self.number)
            for version in later.order_by("number").defer("schema"):
                self.learn_moves(version)
        return self._later_moves[key][:count]

    def _identity(self, name: str) -> Json:
        return self.identities.get(name) or {"id": _UNDECLARED + name, "revision": 1}


@Prepared
def _latest_version(project_id: int) -> models.QuerySet[ContractVersion]:
    return ContractVersion.objects.filter(project=project_id).order_by("-number")[:1]


def first_identities(contract: Contract) -> dict[str, Json]:
    numbered = enumerate(contract.fields, 1)
    return {field.name: {"id": f"f{number}", "revision": 1} for number, field in numbered}


@lru_cache(maxsize=64)
def compiled(schema: str) -> Contract:
    return Contract(jsontext.loads(schema))


def _packed(entry: Entry) -> dict[str, Json]:
    packed: dict[str, Json] = {"state": entry.state.value}
    if entry.state is State.VALUE:
        packed["value"] = entry.value
    if entry.note:
        packed["note"] = entry.note
    if entry.evidence:
        packed["evidence"] = list(map(_packed_span, entry.evidence))
    if entry.unlabelled:
        packed["unlabelled"] = list(map(list, entry.unlabelled))
    return packed


def _packed_span(span: Span) -> list[Json]:
    """A drawn box comes last. No step of a location is a list."""
    return [span.start, span.end, *span.location, *([list(span.box)] if span.box else [])]


def _unpacked_span(packed: list[Json]) -> Span:
    if isinstance(packed[-1], list):
        return Span(packed[0], packed[1], tuple(packed[2:-1]), Box(*packed[-1]))
    return Span(packed[0], packed[1], tuple(packed[2:]))


def _unpacked(packed: dict[str, Json]) -> Entry:
    spans, parts = packed.get("evidence"), packed.get("unlabelled")
    return Entry(
        _STATES[packed["state"]],
        packed.get("value"),
        packed.get("note", ""),
        tuple(map(_unpacked_span, spans)) if spans else (),
        tuple(map(tuple, parts)) if parts else (),
    )
