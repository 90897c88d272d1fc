"""The fidelity verdict: which fields differ from the reference, and in what way."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from extraction.contract.fields import Field
from extraction.equality import equal, is_absent, is_ordered, members_of, pair_unordered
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
    # The field's place among its siblings at each level, which sorts into contract order.
    place: tuple[int, ...] = ()
    is_missing_item: bool = False

    def of_items(self, expected: Json, given: Json) -> "_Difference":
        return _Difference(self.field.element, expected, given, self.neighbours, self.place)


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
    firsts: dict[str, _Difference] = {}
    for difference in _differences(_Difference(root, expected, labelled)):
        firsts.setdefault(difference.field.path, difference)
    in_order = sorted(firsts.values(), key=lambda difference: difference.place)
    return {difference.field.path: _outcome(difference, mentions) for difference in in_order}


def _differences(whole: _Difference) -> list[_Difference]:
    """The smallest parts in which two values differ; none when they are equal."""
    field, expected, given = whole.field, whole.expected, whole.given
    if equal(field, expected, given):
        return []
    found: list[_Difference] = []
    if isinstance(given, dict) and (isinstance(expected, dict) or is_absent(expected)):
        expected = expected or {}
        neighbours = (*whole.neighbours, *_values(field, expected))
        for index, member in enumerate(members_of(field, expected, given)):
            values = expected.get(member.name), given.get(member.name)
            found += _differences(_Difference(member, *values, neighbours, (*whole.place, index)))
    elif isinstance(given, list) and given and (isinstance(expected, list) or expected is None):
        found = _list_differences(whole, expected or [], given)
    return found or [whole]


def _list_differences(
    whole: _Difference, expected: list[Json], given: list[Json]
) -> list[_Difference]:
    item = whole.field.element
    # Even in an ordered list, so that one dropped item does not make all the later ones wrong.
    pairs = pair_unordered(item, expected, given)
    if is_ordered(whole.field) and len(expected) == len(given):
        if sum(equal(item, expected[i], given[j]) for i, j in pairs.items()) == len(given):
            return [whole]
        pairs = {i: i for i in range(len(given))}
    found: list[_Difference] = []
    for i, j in sorted(pairs.items()):
        found += _differences(whole.of_items(expected[i], given[j]))
    if len(pairs) < len(expected):
        found.append(_Difference(item, None, None, place=whole.place, is_missing_item=True))
    elif extra := set(range(len(given))).difference(pairs.values()):
        found += _differences(whole.of_items(None, given[min(extra)]))
    return found


def _values(field: Field, value: Json) -> Iterator[tuple[Field, Json]]:
    if isinstance(value, dict):
        for member in members_of(field, value):
            yield from _values(member, value.get(member.name))
    elif not (is_absent(value) or field.is_choice or isinstance(value, bool | list)):
        yield field, value


def _outcome(difference: _Difference, mentions: Mentions | None) -> str:
    field, expected, given = difference.field, difference.expected, difference.given
    if difference.is_missing_item:
        return "omitted"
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
