"""Build a contract's schema from a Label Studio labelling config."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from xml.etree.ElementTree import Element, ParseError, fromstring

from extraction.errors import Fault, FaultsError
from extraction.jsontext import Json
from extraction.language import _

_Schema = dict[str, Json]
_TEXT: _Schema = {"type": "string"}
# Each is the name of a control, and the key of the labels in its results.
SPAN_LABELS = "labels", "hypertextlabels", "paragraphlabels"
SHAPE_LABELS = "rectanglelabels", "polygonlabels", "ellipselabels"
PATH_SEPARATOR = " > "
# The text box of the OCR template, which goes before any other on the same shape.
TRANSCRIPTION = "transcription"
_WORDLESS = "image", "audio", "audioplus", "pdf"


def schema_from_config(config: str) -> tuple[_Schema, list[str]]:
    """The schema, and the names of the controls that it has no field for."""
    tags = list(_parse(config).iter())
    controls = [tag for tag in tags if tag.get("name") and tag.get("toName")]
    wordless = {tag.get("name") for tag in tags if tag.tag.lower() in _WORDLESS}
    labellers = [tag for tag in controls if tag.tag.lower() in SPAN_LABELS]
    transcribers = []
    for shown in wordless:
        own = [tag for tag in controls if tag.get("toName") == shown]
        labelling = [tag for tag in own if tag.tag.lower() in (*SPAN_LABELS, *SHAPE_LABELS)]
        if labelling and (transcriber := _transcriber(own)) is not None:
            transcribers.append(transcriber)
            labellers += [tag for tag in labelling if tag not in labellers]
    others = [tag for tag in controls if tag not in (*labellers, *transcribers)]
    fields = {tag.attrib["name"]: schema for tag in others if (schema := _field(tag))}
    left_out = [tag.attrib["name"] for tag in others if tag.attrib["name"] not in fields]
    for tag in sorted(labellers, key=controls.index):
        # A label named after a control is that field's evidence. Any other is a field itself.
        for label in _options(tag, "label"):
            fields.setdefault(label, _list_of(_TEXT))
    if not fields:
        raise FaultsError(Fault(_("has no Label Studio control that could be a field")))
    return {"type": "object", "properties": fields, "additionalProperties": False}, left_out


def _parse(config: str) -> Element:
    # Entities can unfold a few lines into gigabytes, and no config has a use for them.
    if "<!DOCTYPE" in config:
        raise FaultsError(Fault(_("a labelling config cannot have a DOCTYPE")))
    try:
        return fromstring(config.strip().encode("utf-8", "replace"))
    except (ParseError, ValueError, LookupError) as error:
        raise FaultsError(Fault(_("is not valid XML: %(reason)s") % {"reason": error})) from None


def _transcriber(controls: list[Element]) -> Element | None:
    """The text box whose words are the values of an image's labels."""
    boxes = [t for t in controls if t.tag.lower() == "textarea" and t.get("perRegion") == "true"]
    boxes = [tag for tag in boxes if tag.get("name") == TRANSCRIPTION] or boxes
    return boxes[0] if len(boxes) == 1 else None


def _field(tag: Element) -> _Schema | None:
    kind = tag.tag.lower()
    is_many = tag.get("perRegion") == "true"
    if kind == "textarea":
        schema, is_many = _TEXT, is_many or tag.get("maxSubmissions", "1") != "1"
    elif kind == "number":
        schema = {"type": "number"} | dict(_bounds(tag))
    elif kind == "rating":
        schema = {"type": "integer"}
    elif kind == "datetime":
        schema = _TEXT | ({} if tag.get("only") == "time" else {"x-compare": "date"})
    elif kind == "choices":
        is_nested = tag.get("allowNested") == "true"
        options = list(dict.fromkeys(_paths(tag))) if is_nested else _options(tag, "choice")
        schema = _TEXT | ({"enum": options} if options else {})
        is_many = is_many or tag.get("choice") == "multiple"
    elif kind == "taxonomy":
        schema, is_many = _TEXT, True
    else:
        return None
    return _list_of(schema) if is_many else _nullable(schema)


def _options(tag: Element, kind: str) -> list[str]:
    # Results hold an option's alias, where it has one.
    values = (o.get("alias") or o.get("value") for o in tag.iter() if o.tag.lower() == kind)
    return list(dict.fromkeys(filter(None, values)))


def _paths(tag: Element) -> Iterator[str]:
    """Each nested choice, after those above it."""
    waiting = [(child, "") for child in reversed(tag)]
    while waiting:
        option, above = waiting.pop()
        if option.tag.lower() == "choice" and (name := option.get("alias") or option.get("value")):
            yield above + name
            above += name + PATH_SEPARATOR
        waiting += [(child, above) for child in reversed(option)]


def _bounds(tag: Element) -> Iterator[tuple[str, Decimal]]:
    for attribute, keyword in ("min", "minimum"), ("max", "maximum"):
        try:
            bound = Decimal(tag.get(attribute, ""))
        except InvalidOperation:
            continue
        if bound.is_finite():
            yield keyword, bound


def _nullable(schema: _Schema) -> _Schema:
    options = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return schema | {"type": [schema["type"], "null"]} | options


def _list_of(item: _Schema) -> _Schema:
    return {"type": "array", "items": item}
