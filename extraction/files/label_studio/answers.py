"""Turn what an annotation holds into the keys of an annotations or references line."""

import re
from collections.abc import Collection, Iterator

from extraction.contract.fields import Field, Kind
from extraction.files.label_studio.results import Results, TextSpan
from extraction.files.targets import ReadPlan
from extraction.jsontext import Json, display, dumps

# In a quote, each CR and each LF is exported as a backslash and an n.
_BREAKS = r"(?:\\n|[\r\n])++"


def values_in(results: Results, controls: Collection[str], text: str) -> dict[str, list[Json]]:
    """Each control's values. A label not named after a control gets the text of its spans."""
    values = {name: found for name, found in results.values.items() if found}
    for label, spans in results.spans.items():
        if label not in controls:
            values[label] = [quote for span in spans if (quote := quote_of(span, text))]
    return {name: found for name, found in values.items() if found}


def quote_of(span: TextSpan, text: str) -> str:
    if place := _place(span, text):
        return text[slice(*place)].strip()
    is_typed = span.start is None
    return (span.text or "").strip() if is_typed else (span.text or "").replace("\\n", "\n").strip()


def as_one(field: Field | None, values: list[Json]) -> Json:
    """Several different values stay a list, even for a field that takes one."""
    if field is not None and field.kind is Kind.LIST:
        return values
    return values[0] if len(set(map(dumps, values))) == 1 else values


def answer_keys(
    results: Results, names: Collection[str], controls: Collection[str], text: str, plan: ReadPlan
) -> dict[str, Json]:
    """`names` are the controls and labels to take. A field with no result gets no key."""
    answer, several = {}, {}
    for name, values in values_in(results, controls, text).items():
        if name in names:
            field = plan.field(name)
            answer[name] = as_one(field, values)
            if field and field.kind not in (Kind.LIST, Kind.JSON) and answer[name] is values:
                several[name] = " | ".join(map(display, values))
    evidence = {
        label: list(_evidence(spans, text, plan.field(label)))
        for label, spans in results.spans.items()
        if label in answer
    }
    keys: dict[str, Json] = {"answer": answer, "evidence": evidence}
    if several and "ambiguous" in plan.keys:
        keys |= {"ambiguous": list(several), "notes": several}
    return keys


def _evidence(spans: list[TextSpan], text: str, field: Field | None) -> Iterator[dict[str, Json]]:
    for position, span in enumerate(span for span in spans if quote_of(span, text)):
        if place := _place(span, text):
            location = [position] if field and field.kind is Kind.LIST else []
            yield {"start": place[0], "end": place[1], "location": location}


def _place(span: TextSpan, text: str) -> tuple[int, int] | None:
    """Some versions count UTF-16 units or fold CRLF, so the quoted words outrank the offsets."""
    if not (isinstance(span.start, int) and isinstance(span.end, int)):
        return None
    start, end = span.start, span.end
    if 0 <= start < end <= len(text) and span.text in (None, "", text[start:end]):
        return start, end
    pieces = [re.escape(piece) for piece in re.split(_BREAKS, span.text or "") if piece]
    if not pieces:
        return None
    pattern = _BREAKS.join(pieces)
    places = (found.span() for found in re.finditer(pattern, text))
    return min(places, key=lambda place: abs(place[0] - start), default=None)
