"""The shape of a line in each kind of file."""

import json
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from extraction import jsontext
from extraction.encoding import has_surrogate, utf8_safe
from extraction.files.json_files import batch_results
from extraction.jsontext import Json, JsonError
from extraction.language import _
from extraction.limits import MAX_METADATA_DEPTH
from extraction.verdicts.syntax import Reply

MAX_NAME_LENGTH = 200
MAX_DOCUMENT_CHARACTERS = 5_000_000

# The keys that a gold line adds to a documents line. They must not leak into metadata.
GOLD_KEYS = frozenset(["answer", "unlabelled", "evidence", "provenance", "task_status"])


def _as_name(value: Json) -> Json:
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    return value


def _storable(text: str) -> str:
    if "\0" in text or has_surrogate(text):
        raise ValueError(_("has a NUL or half a surrogate pair, which is not text"))
    return text


def _short(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        raise ValueError(_("is longer than %(limit)d characters") % {"limit": MAX_NAME_LENGTH})
    return _storable(text)


def _filled(text: str) -> str:
    if not text.strip():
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


_Label = Annotated[str, BeforeValidator(_as_name), AfterValidator(_short)]
_Name = Annotated[_Label, AfterValidator(_filled)]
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


class EvidenceItem(BaseModel):
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    location: list[str | int] = []


class AnswerLine(BaseModel):
    id: _Name
    answer: dict[str, Json]
    unlabelled: _Names = Field(default_factory=list)
    evidence: dict[str, list[EvidenceItem]] | None = None


class ReferenceLine(AnswerLine):
    # A gold line is also a documents line.
    text: str | None = None
    family: _Optional = ""
    group: _Optional = ""
    split: Json = None
    task_status: Literal["ill_defined", "at_risk", "undecided", "reliable"] | None = None


class AnnotationLine(AnswerLine):
    annotator: _Name
    ambiguous: _Names = Field(default_factory=list)
    unlisted: dict[str, str] | None = None
    # One note on the document, or one for each field.
    notes: str | dict[str, str] | None = None
    # Cotejo's own export also holds late answers and earlier versions, which count nowhere.
    counted: bool = True


class OutputLine(BaseModel):
    id: _Name
    # Not `str`: pydantic refuses half a surrogate pair, which must get a verdict instead.
    output: Json
    finish_reason: _Detail = None
    refusal: _Detail = None
    error: _Detail = None
    # Who answered, as `cotejo extract` writes it.
    model: _Detail = None
    scripted: Json = False

    @property
    def is_scripted(self) -> bool:
        """A table has it as text, in whichever case its maker writes."""
        return str(self.scripted).lower() == "true"

    @property
    def reply(self) -> Reply:
        return Reply(self.output, self.finish_reason, self.refusal, self.error)


OWN_KEYS = frozenset(
    key
    for shape in (DocumentLine, ReferenceLine, AnnotationLine, OutputLine)
    for key in shape.model_fields
)
# What exports add to say where a line comes from. Imports pass over them.
PROVENANCE_KEYS = frozenset(["provenance", "kind", "blind", "contract_version", "answered_at"])


def parse_output_line(text: str) -> Json:
    """Like `loads`, but nothing inside `output` is a fault: it is kept as the model's text."""
    try:
        line = jsontext.loads(text)
    except JsonError as strict_fault:
        line = _members_leniently(text, strict_fault)
    if isinstance(line, dict) and batch_results.is_batch_line(line):
        line = batch_results.output_line(line)
    if isinstance(line, dict):
        if not isinstance(line.get("output"), str | None):
            line["output"] = jsontext.dumps(line["output"])
        if line.get("error") or line.get("refusal"):
            line.setdefault("output", None)
    return line


_LENIENT = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_BEFORE_FIRST_NAME = re.compile(r"\s*\{\s*")
_BEFORE_NAME = re.compile(r"\s*,\s*")
_BEFORE_VALUE = re.compile(r"\s*:\s*")


def _members_leniently(text: str, strict_fault: JsonError) -> dict[str, Json]:
    members: dict[str, Json] = {}
    position = 0
    try:
        while gap := (_BEFORE_NAME if members else _BEFORE_FIRST_NAME).match(text, position):
            name, position = _LENIENT.raw_decode(text, gap.end())
            colon = _BEFORE_VALUE.match(text, position)
            if colon is None or not isinstance(name, str) or name in members:
                raise strict_fault
            read = _output_at if name == "output" else _LENIENT.raw_decode
            members[name], position = read(text, colon.end())
        # From Python 3.12, `json` reads deeper nesting than `dumps` can write back.
        jsontext.dumps(members)
    except (ValueError, RecursionError):
        raise strict_fault from None
    if not members or text[position:].strip() != "}":
        raise strict_fault
    return members


def _output_at(text: str, start: int) -> tuple[Json, int]:
    """The output as written, and where it ends. No parser would follow it to any depth."""
    if text.startswith(("{", "["), start):
        end = jsontext.end_of_value(text, start) or len(text)
        return text[start:end], end
    return _LENIENT.raw_decode(text, start)
