"""Build a contract's schema from a Label Studio labelling config."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from xml.etree.ElementTree import Element, ParseError, fromstring

from extraction.errors import Fault, FaultsError
from extraction.jsontext import Json
from extraction.language import _

_Schema = dict[str, Json]
_TEXT: _Schema = {"type": "string"}
_SPANS = ("labels", "hypertextlabels", "paragraphlabels")


def schema_from_config(config: str) -> tuple[_Schema, list[str]]:
    """The schema, and the names of the controls that it has no field for."""
    controls = [tag for tag in _parse(config).iter() if tag.get("name") and tag.get("toName")]
    fields = {tag.attrib["name"]: schema for tag in controls if (schema := _field(tag))}
    left_out = [
        tag.attrib["name"]
        for tag in controls
        if tag.attrib["name"] not in fields and tag.tag.lower() not in _SPANS
    ]
    for tag in (tag for tag in controls if tag.tag.lower() in _SPANS):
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
        options = _options(tag, "choice")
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
