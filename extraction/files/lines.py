"""The shape of a line in each kind of file."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from extraction import jsontext
from extraction.answers import BOX_SCALE, Box, Span
from extraction.confidence import read_confidence
from extraction.encoding import has_surrogate, utf8_safe
from extraction.jsontext import Json
from extraction.language import _
from extraction.limits import MAX_METADATA_DEPTH
from extraction.verdicts.syntax import Reply

MAX_NAME_LENGTH = 200
MAX_DOCUMENT_CHARACTERS = 5_000_000

# The keys that a gold line adds to a documents line. They must not leak into metadata.
GOLD_KEYS = frozenset(["answer", "unlabelled", "evidence", "provenance", "task_status"])

# What every format is read as: numbered lines, not yet validated.
Records = Iterator[tuple[int, dict[str, Json]]]


def _as_name(value: Json) -> Json:
    if type(value) is str:
        return value
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    # pandas writes 1 as 1.0 once its column has a gap. Past 15 digits, a float has lost some.
    if isinstance(value, Decimal) and abs(value) < 10**15 and str(value).endswith(".0"):
        return str(int(value))
    return value


def _storable(text: str) -> str:
    if "\0" in text or (not text.isascii() and has_surrogate(text)):
        raise ValueError(_("has a NUL or half a surrogate pair, which is not text"))
    return text


def _short(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        raise ValueError(_("is longer than %(limit)d characters") % {"limit": MAX_NAME_LENGTH})
    return _storable(text)


def _filled(text: str) -> str:
    if not _short(text).strip():
        raise ValueError(_("is empty"))
    return text


def _document_text(text: str) -> str:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        limit = {"limit": MAX_DOCUMENT_CHARACTERS}
        raise ValueError(_("is longer than %(limit)d characters") % limit)
    return _storable(text)


def _split(value: Json) -> Json:
    if value not in (None, "", "dev", "test"):
        raise ValueError(_("must be dev or test"))
    return value or "dev"


def _as_text(value: Json) -> str | None:
    """Providers report errors as text, objects or flags."""
    if value is None or value is False:
        return None
    return utf8_safe(jsontext.display(value))


def _only_marks(provenance: Json) -> Json:
    if not isinstance(provenance, dict):
        return None
    waiting, named = _waiting(provenance.get("waiting")), _as_name(provenance.get("counts_with"))
    neighbour = _short(named) if isinstance(named, str) else ""
    return {"waiting": waiting, "counts_with": neighbour} if waiting or neighbour else None


def _waiting(waiting: Json) -> dict[str, int]:
    if not isinstance(waiting, dict):
        return {}
    # Parquet gives every line every key, and pandas then makes the counts floats.
    counts = ((split, waiting.get(split, 0)) for split in ("dev", "test"))
    return {s: int(n) for s, n in counts if jsontext.is_number(n) and 0 < n < 10**12}


_Label = Annotated[str, BeforeValidator(_as_name), AfterValidator(_short)]
_Name = Annotated[str, BeforeValidator(_as_name), AfterValidator(_filled)]
_Optional = Annotated[_Label, BeforeValidator(lambda value: "" if value is None else value)]
_Names = Annotated[list[str], BeforeValidator(lambda value: [] if value is None else value)]
_Detail = Annotated[str | None, BeforeValidator(_as_text)]


class DocumentLine(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: _Name
    text: Annotated[str, AfterValidator(_document_text)]
    family: _Optional = ""
    group: _Optional = ""
    split: Annotated[Literal["dev", "test"], BeforeValidator(_split)] = "dev"
    # The user's own keys, where they cannot be taken for Cotejo's. Exports write them here.
    metadata: Json = None

    @model_validator(mode="after")
    def _shallow_metadata(self) -> Self:
        if (self.model_extra or self.metadata) and _depth(self.other_keys) > MAX_METADATA_DEPTH:
            cause = _("has metadata nested more than %(limit)d levels deep")
            raise ValueError(cause % {"limit": MAX_METADATA_DEPTH})
        return self

    @property
    def other_keys(self) -> dict[str, Json]:
        extra = self.model_extra or {}
        dropped = GOLD_KEYS if "answer" in extra else ("provenance",)
        keys = {name: value for name, value in extra.items() if name not in dropped}
        if isinstance(self.metadata, dict):
            return keys | self.metadata
        return keys if self.metadata is None else keys | {"metadata": self.metadata}


def _depth(value: Json) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


_Fraction = Annotated[float, Field(ge=0, le=1)]


class _DrawnBox(BaseModel):
    page: int = Field(ge=1, lt=10_000)
    left: _Fraction
    top: _Fraction
    right: _Fraction
    bottom: _Fraction


class EvidenceItem(BaseModel):
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    location: list[str | int] = []
    boxes: list[_DrawnBox] = []

    @field_validator("boxes", mode="before")
    @classmethod
    def _only_if_drawn(cls, boxes: Json, read: ValidationInfo) -> Json:
        """The boxes of a passage follow from its words."""
        return boxes if read.data.get("start") == read.data.get("end") else []

    @property
    def span(self) -> Span:
        box = None
        for drawn in self.boxes[:1]:
            sides = drawn.left, drawn.top, drawn.right, drawn.bottom
            box = Box(drawn.page, *(round(side * BOX_SCALE) for side in sides))
        return Span(self.start, self.end, tuple(self.location), box)


class AnswerLine(BaseModel):
    id: _Name
    answer: dict[str, Json]
    unlabelled: _Names = Field(default_factory=list)
    evidence: dict[str, list[EvidenceItem]] | None = None
    # Other tools use the name too, so it may hold anything.
    provenance: Annotated[Json, AfterValidator(_only_marks)] = None

    @property
    def neighbour(self) -> str:
        """If a duel drew it, the id of the document that must be labelled before it counts."""
        return self.provenance["counts_with"] if self.provenance else ""


class ReferenceLine(AnswerLine):
    # A gold line is also a documents line.
    text: str | None = None
    family: _Optional = ""
    group: _Optional = ""
    split: Json = None
    task_status: Literal["ill_defined", "at_risk", "undecided", "reliable"] | None = None

    @property
    def waiting(self) -> dict[str, int]:
        """By split, the answered documents that had no gold when this line was exported."""
        return self.provenance["waiting"] if self.provenance else {}


class AnnotationLine(AnswerLine):
    annotator: _Name
    ambiguous: _Names = Field(default_factory=list)
    unlisted: dict[str, str] | None = None
    # One note on the document, or one for each field.
    notes: str | dict[str, str] | None = None
    # Cotejo's own export also holds late answers and earlier versions, which count nowhere.
    counted: bool = True
    # It began from a model's prediction or another person's answer, so it is not blind.
    prefilled: bool = False
    # The same for documents that share a group or a text, which count as one cluster.
    related_by: _Optional = ""


class OutputLine(BaseModel):
    id: _Name
    # Not `str`: pydantic refuses half a surrogate pair, which must get a verdict instead.
    output: Json
    finish_reason: _Detail = None
    refusal: _Detail = None
    error: _Detail = None
    confidence: Annotated[Json, AfterValidator(read_confidence)] = None
    # Who answered, as `cotejo extract` writes it.
    model: _Detail = None
    scripted: Json = False
    # The run stopped before the model had answered.
    unfinished: Json = False
    # What it took. See `Spend`, which passes over anything that is not a figure.
    usage: Json = None
    input_tokens: Json = None
    output_tokens: Json = None
    cost: Json = None
    seconds: Json = None

    @property
    def is_scripted(self) -> bool:
        return _is_set(self.scripted)

    @property
    def is_unfinished(self) -> bool:
        return bool(self.error or self.unfinished) and not self.reply.was_asked

    @property
    def reply(self) -> Reply:
        reply = self.plain_reply
        is_plain = self.confidence is None or not reply.was_asked
        return reply if is_plain else reply._replace(confidence=self.confidence)

    @property
    def plain_reply(self) -> Reply:
        """Without its confidence."""
        reply = Reply(self.output, self.finish_reason, self.refusal, self.error)
        return reply.as_unfinished() if self.unfinished and _is_set(self.unfinished) else reply


def _is_set(flag: Json) -> bool:
    """A table has it as text, and pandas makes numbers of a column of flags that has gaps."""
    return str(flag).lower() in ("true", "1", "1.0")


# Only outputs have these, so a table of labels may use the names for its own columns.
RUN_KEYS = frozenset(
    ["usage", "input_tokens", "output_tokens", "cost", "seconds", "unfinished", "confidence"]
)
OWN_KEYS = frozenset(
    key
    for shape in (DocumentLine, ReferenceLine, AnnotationLine, OutputLine)
    for key in shape.model_fields
    if key not in RUN_KEYS
)
# What exports add to say where a line comes from. Imports pass over them.
PROVENANCE_KEYS = frozenset(["provenance", "kind", "blind", "contract_version", "answered_at"])
