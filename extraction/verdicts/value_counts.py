"""Count single values, for precision and recall. Absent fields are not counted."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from extraction.contract.fields import Field, declared_fields
from extraction.contract.paths import without_keys
from extraction.equality import members_of
from extraction.jsontext import Json
from extraction.statistics import Rate
from extraction.verdicts.extra_keys import folded
from extraction.verdicts.fidelity import WrongField, WrongValue


class ValueCount(NamedTuple):
    right: int = 0
    given: int = 0
    expected: int = 0

    @property
    def precision(self) -> Rate:
        return Rate(self.right, self.given)

    @property
    def recall(self) -> Rate:
        return Rate(self.right, self.expected)

    @property
    def f1(self) -> Rate:
        return Rate(2 * self.right, self.given + self.expected)

    def plus(self, other: "ValueCount", times: int = 1) -> "ValueCount":
        return ValueCount(
            self.right + other.right * times,
            self.given + other.given * times,
            self.expected + other.expected * times,
        )


def added(counts: Iterable[Sequence[int]]) -> ValueCount:
    x = y = z = 0
    for right, given, expected in counts:
        x, y, z = x + right, y + given, z + expected
    return ValueCount(x, y, z)


def values_in(field: Field, value: Json) -> list[tuple[Field, Json]]:
    """Every plain value, with the field that it belongs to."""
    found = []
    if isinstance(value, dict):
        for member in members_of(field, value):
            if isinstance(part := value.get(member.name), (dict, list)):
                found += values_in(member, part)
            elif part is not None:
                found.append((member, part))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            found += values_in(field.at(index), item)
    elif value is not None:
        found.append((field, value))
    return found


def count_values(
    root: Field, reference: dict[str, Json], output: dict[str, Json], wrong: Collection[WrongField]
) -> dict[str, ValueCount]:
    if not wrong:
        return count_right(root, reference)
    expected = _by_path(root, reference)
    given, right = _by_path(root, output), dict(expected)
    for found in wrong:
        for difference in found.differences:
            if not difference.is_order_alone:
                for path, count in _by_path(difference.field, difference.expected).items():
                    right[path] = right.get(path, 0) - count
    right, given, expected = (_without_keys(root, n) for n in (right, given, expected))
    for path, replacement in folded(root, given, expected).items():
        given[replacement] = given.get(replacement, 0) + given.pop(path)
    return {
        path: _count(right.get(path, 0), given.get(path, 0), expected.get(path, 0))
        for path in expected | given
    }


def count_right(root: Field, answer: dict[str, Json]) -> dict[str, ValueCount]:
    """For an output that equals its reference."""
    paths = tuple([part.path for part, _value in values_in(root, answer)])
    return dict(_all_right(root, paths))


@lru_cache(maxsize=64)
def _all_right(root: Field, paths: tuple[str, ...]) -> dict[str, ValueCount]:
    return {path: _count(n, n, n) for path, n in _without_keys(root, Counter(paths)).items()}


def count_causes(
    root: Field, values: Iterable[WrongValue], counted: Collection[str]
) -> dict[str, dict[str, int]]:
    """By field and cause. `counted` are the paths that `count_values` gave."""
    found: dict[str, dict[str, int]] = {}
    pairs = Counter((value.field, value.cause) for value in values)
    replacements = folded(root, dict.fromkeys(path for path, _cause in pairs))
    for (path, cause), count in pairs.items():
        causes = found.setdefault(path if path in counted else replacements.get(path, path), {})
        causes[cause] = causes.get(cause, 0) + count
    return found


# A few counts make up nearly all, and a cached one is quicker than a new one.
_count = lru_cache(maxsize=256)(ValueCount)


@lru_cache(maxsize=64)
def _fixed_paths(root: Field) -> frozenset[str]:
    return frozenset(field.path for field in declared_fields(root))


def _without_keys(root: Field, counts: dict[str, int]) -> dict[str, int]:
    if counts.keys() <= _fixed_paths(root):
        return counts
    found: Counter[str] = Counter()
    for path, count in counts.items():
        found[without_keys(root, path)] += count
    return found


def _by_path(field: Field, value: Json) -> dict[str, int]:
    counts: dict[str, int] = {}
    for part, _value in values_in(field, value):
        counts[part.path] = counts.get(part.path, 0) + 1
    return counts
