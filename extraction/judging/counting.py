"""Count single values, for precision and recall. An absence is not a value, and earns nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extraction.contract.fields import Field
from extraction.equality import is_absent, members_of
from extraction.jsontext import Json
from extraction.judging.fidelity import WrongField
from extraction.judging.folding import folded
from extraction.statistics import Rate


class ValueCount(NamedTuple):
    right: int = 0
    # By an output that met the contract.
    given: int = 0
    expected: int = 0

    @property
    def precision(self) -> Rate:
        return Rate(self.right, self.given)

    @property
    def recall(self) -> Rate:
        return Rate(self.right, self.expected)

    def plus(self, other: "ValueCount", times: int = 1) -> "ValueCount":
        return ValueCount(
            self.right + other.right * times,
            self.given + other.given * times,
            self.expected + other.expected * times,
        )


def values_in(field: Field, value: Json) -> Iterator[tuple[Field, Json]]:
    """Every plain value, with the field that it belongs to."""
    waiting = [(field, value)]
    while waiting:
        field, value = waiting.pop()
        if isinstance(value, dict):
            members = [(f, value.get(f.name)) for f in members_of(field, value)]
            waiting += reversed(members)
        elif isinstance(value, list):
            waiting += ((field.element, item) for item in reversed(value))
        elif not is_absent(value):
            yield field, value


def count_unusable(root: Field, reference: dict[str, Json]) -> dict[str, ValueCount]:
    """An output that no program could use gives no value, and misses them all."""
    return {path: ValueCount(expected=count) for path, count in _by_path(root, reference).items()}


def count_values(
    root: Field, reference: dict[str, Json], output: dict[str, Json], wrong: Iterable[WrongField]
) -> dict[str, ValueCount]:
    expected = _by_path(root, reference)
    missed = Counter(
        field.path
        for found in wrong
        for difference in found.differences
        if not difference.is_order_alone
        for field, _value in values_in(difference.field, difference.expected)
    )
    given = _by_path(root, output)
    for path, stand_in in folded(root, given, expected).items():
        given[stand_in] += given.pop(path)
    return {
        path: ValueCount(expected[path] - missed[path], given[path], expected[path])
        for path in expected | given
    }


def _by_path(root: Field, answer: dict[str, Json]) -> Counter[str]:
    return Counter(field.path for field, _value in values_in(root, answer))
