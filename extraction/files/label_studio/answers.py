"""Turn what an annotation holds into the keys of an annotations or references line."""

import re
from collections.abc import Collection, Iterator

from extraction.contract.fields import Field, Kind
from extraction.files.label_studio.tasks import Results, TextSpan
from extraction.files.targets import ReadPlan
from extraction.jsontext import Json, display, dumps


def values_in(results: Results, controls: Collection[str], text: str) -> dict[str, list[Json]]:
    """Each control's values. A label not named after a control gets the text of its spans."""
    values = {name: found for name, found in results.values.items() if found}
    for label, spans in results.spans.items():
        if label not in controls:
            quotes = (span.text or text[slice(*_place(span, text) or (0, 0))] for span in spans)
            values[label] = [quote.strip() for quote in quotes if quote.strip()]
    return {name: found for name, found in values.items() if found}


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
    for position, span in enumerate(spans):
        if place := _place(span, text):
            location = [position] if field and field.kind is Kind.LIST else []
            yield {"start": place[0], "end": place[1], "location": location}


def _place(span: TextSpan, text: str) -> tuple[int, int] | None:
    """Some versions count UTF-16 units or fold CRLF, so the quoted words outrank the offsets."""
    if not (isinstance(span.start, int) and isinstance(span.end, int)):
        return None
    start, end = span.start, span.end
    if 0 <= start < end <= len(text) and span.text in (None, text[start:end]):
        return start, end
    if not span.text:
        return None
    # A line break inside the quote is exported as a backslash and an n.
    pattern = r"\r?\n".join(map(re.escape, re.split(r"\\n|\r?\n", span.text)))
    places = (found.span() for found in re.finditer(pattern, text))
    return min(places, key=lambda place: abs(place[0] - start), default=None)
