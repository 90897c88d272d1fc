"""The other values of a reference, which a wrong value could have been confused with."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from extraction.contract.fields import Field
from extraction.equality import equal, is_absent, match_key, members_of
from extraction.jsontext import Json

# Values with their positions, by `match_key`.
_ByKey = dict[Hashable, list[tuple[int, Field, Json]]]


@dataclass(slots=True)
class Neighbours:
    """Those of one object, after those of the objects around it."""

    outer: "Neighbours | None"
    field: Field
    expected: dict[str, Json]
    # For each way of reading values, a field that reads so. An output can ask any number of times.
    _index: dict[Hashable, tuple[Field, _ByKey]] | None = None

    def first_equal_to(self, given: Json, but: Field) -> Field | None:
        if isinstance(given, (dict, list)):
            return None
        if self.outer and (found := self.outer.first_equal_to(given, but)):
            return found
        firsts: dict[int, Field] = {}
        for reader, by_key in self._indexed().values():
            # Only up to the first, since every value of a large map may be the same.
            for position, field, value in by_key.get(match_key(reader, given), ()):
                if field is not but and equal(field, value, given):
                    firsts[position] = field
                    break
        return firsts[min(firsts)] if firsts else None

    def _indexed(self) -> dict[Hashable, tuple[Field, _ByKey]]:
        if self._index is None:
            self._index = {}
            for position, (field, value) in enumerate(_values(self.field, self.expected)):
                _reader, by_key = self._index.setdefault(field.way_of_reading, (field, {}))
                by_key.setdefault(match_key(field, value), []).append((position, field, value))
        return self._index


def _values(field: Field, value: Json) -> Iterator[tuple[Field, Json]]:
    if isinstance(value, dict):
        for member in members_of(field, value):
            yield from _values(member, value.get(member.name))
    elif not (is_absent(value) or field.is_choice or isinstance(value, (bool, list))):
        yield field, value
