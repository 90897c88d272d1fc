"""The fidelity verdict: which fields differ from the reference, and in what way."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from extraction.contract.fields import Field
from extraction.equality import (
    equal,
    is_absent,
    is_ordered,
    members_of,
    pair_items,
    pair_unordered,
)
from extraction.jsontext import Json
from extraction.judging.mentions import Mentions, is_date
from extraction.values.text import is_similar, loose_form, text_form, word_run

_NEAR_MISS_SIMILARITY = 0.9


@dataclass(frozen=True)
class _Difference:
    field: Field
    expected: Json
    given: Json
    # The other values of the reference that this one could have been confused with.
    neighbours: tuple[tuple[Field, Json], ...] = ()


def wrong_fields(
    root: Field,
    reference: dict[str, Json],
    output: dict[str, Json],
    document: str | None,
    unlabelled: Collection[str],
) -> dict[str, str]:
    """The outcome of each wrong field, by path, in contract order."""
    mentions = None if document is None else Mentions(document, root.conventions)
    labelled = {name: value for name, value in output.items() if name not in unlabelled}
    expected = {name: value for name, value in reference.items() if name not in unlabelled}
    outcomes: dict[str, str] = {}
    for difference in _differences(root, expected, labelled, ()):
        if difference.field.path not in outcomes:
            outcomes[difference.field.path] = _outcome(difference, mentions)
    return outcomes


def _differences(
    field: Field, expected: Json, given: Json, neighbours: tuple[tuple[Field, Json], ...]
) -> Iterator[_Difference]:
    if equal(field, expected, given):
        return
    if isinstance(given, dict) and (isinstance(expected, dict) or is_absent(expected)):
        expected = expected or {}
        neighbours = (*neighbours, *_values(field, expected))
        inner = [
            difference
            for f in members_of(field, expected, given)
            for difference in _differences(f, expected.get(f.name), given.get(f.name), neighbours)
        ]
        yield from inner or [_Difference(field, expected, given)]
    elif isinstance(given, list) and given and (isinstance(expected, list) or expected is None):
        yield from _list_differences(field, expected or [], given, neighbours)
    else:
        yield _Difference(field, expected, given, neighbours)


def _list_differences(
    field: Field,
    expected: list[Json],
    given: list[Json],
    neighbours: tuple[tuple[Field, Json], ...],
) -> Iterator[_Difference]:
    if is_ordered(field) and len(expected) == len(given):
        pairs = pair_unordered(field.element, expected, given).items()
        if sum(equal(field.element, expected[i], given[j]) for i, j in pairs) == len(given):
            yield _Difference(field, expected, given)
            return
    missing, extra = [], []
    for i, j in pair_items(field, expected, given):
        if i is not None and j is not None:
            yield from _differences(field.element, expected[i], given[j], neighbours)
        elif i is not None:
            missing.append(expected[i])
        elif j is not None:
            extra.append(given[j])
    if missing:
        yield _Difference(field.element, missing[0], None)
    elif extra:
        surplus = list(_differences(field.element, None, extra[0], neighbours))
        yield from surplus or [_Difference(field, expected, given)]


def _values(field: Field, value: Json) -> Iterator[tuple[Field, Json]]:
    if isinstance(value, dict):
        for member in members_of(field, value):
            yield from _values(member, value.get(member.name))
    elif not (is_absent(value) or field.is_choice or isinstance(value, bool | list)):
        yield field, value


def _outcome(difference: _Difference, mentions: Mentions | None) -> str:
    field, expected, given = difference.field, difference.expected, difference.given
    if is_absent(given):
        is_listed = not field.catalogue or any(equal(field, expected, v) for v in field.catalogue)
        return "omitted" if is_listed or isinstance(expected, list) else "out_of_catalogue_as_null"
    if any(f is not field and equal(f, value, given) for f, value in difference.neighbours):
        return "wrong_field"
    if field.is_choice or isinstance(given, bool | list | dict) or mentions is None:
        return "wrong_value"
    if slip := _slip(field, expected, given):
        return slip
    return "wrong_role" if mentions.include(field, given) else "not_in_document"


def _slip(field: Field, expected: Json, given: Json) -> str | None:
    """The right text, copied imperfectly."""
    is_text = isinstance(expected, str) and isinstance(given, str)
    if not is_text or is_date(field) or field.compare == "amount":
        return None
    if is_similar(text_form(expected), text_form(given), _NEAR_MISS_SIMILARITY):
        return "near_miss"
    if loose_form(expected) == loose_form(given):
        return "near_miss"
    shorter, longer = sorted((word_run(expected), word_run(given)), key=len)
    return "partial" if shorter and shorter in longer else None
