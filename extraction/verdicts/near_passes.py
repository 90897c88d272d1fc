"""What a failed output got right. This guides the next fix, and never changes a verdict."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from extraction.contract.fields import Field
from extraction.contract.keywords import Comparison
from extraction.contract.paths import without_keys
from extraction.equality import equal
from extraction.jsontext import Json, dumps
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates
from extraction.verdicts.differences import Difference
from extraction.verdicts.fidelity import WrongField
from extraction.verdicts.likeness import may_be_one_figure
from extraction.verdicts.mentions import Mentions
from extraction.verdicts.value_counts import values_in

# The safest first. Each accepts all that the contract's own comparison does.
_LOOSER: dict[Comparison | None, tuple[Comparison, ...]] = {
    "exact": ("text", "date", "amount", "loose"),
    "text": ("date", "amount", "loose"),
}
# A longer text takes seconds to search, and holds any value by chance.
_MAX_SEARCHED_LENGTH = 1_000_000
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")


def looser_comparisons(wrong: Mapping[str, WrongField]) -> dict[str, Comparison | None]:
    """For each field that differs in punctuation or format alone, the comparison that accepts it.

    None is a warning: `loose` would accept a field that is really wrong.
    """
    found: dict[str, Comparison | None] = {}
    for path, field in wrong.items():
        comparison = _accepting(field.differences)
        if comparison:
            risks = (are_numbers_or_dates(d.field, d.expected, d.given) for d in field.differences)
            found[path] = None if comparison == "loose" and any(risks) else comparison
    return found


def looser_by_field(
    root: Field, wrong: Mapping[str, WrongField], looser: Mapping[str, str | None]
) -> Mapping[str, str | None]:
    """`looser`, with all of a map's keys as one field, which one comparison must accept."""
    if all(without_keys(root, path) == path for path in looser):
        return looser
    joined: dict[str, WrongField] = {}
    for path, field in wrong.items():
        whole = joined.setdefault(without_keys(root, path), WrongField(field.outcome, []))
        whole.differences.extend(field.differences)
    return looser_comparisons(joined)


def _accepting(differences: list[Difference]) -> Comparison | None:
    field, pairs = differences[0].field, [(d.expected, d.given) for d in differences]
    if field.is_choice or not all(isinstance(text, str) for pair in pairs for text in pair):
        return None
    for comparison in _LOOSER.get(field.compare, ()):
        if comparison in ("date", "amount") and not any(may_be_one_figure(*p) for p in pairs):
            continue
        if all(equal(_compared_by(field, comparison), *pair) for pair in pairs):
            return comparison
    return None


@lru_cache(maxsize=1024)
def _compared_by(field: Field, comparison: Comparison) -> Field:
    return replace(field, compare=comparison)


def are_numbers_or_dates(field: Field, *texts: str) -> bool:
    """`loose` is unsafe for these: it would join 1/11/2026 with 11/1/2026."""
    conventions = field.conventions
    return all(read_amounts(text, conventions) or read_dates(text, conventions) for text in texts)


def holds_reference(
    root: Field, reference: dict[str, Json], raw_text: str, *, is_copy: bool
) -> bool:
    """Whether the text mentions every value of a reference that has any, as a copy of it does."""
    if len(raw_text) > _MAX_SEARCHED_LENGTH or not (values := values_in(root, reference)):
        return False
    if is_copy:
        return True
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", raw_text)
    mentions = Mentions(unescaped, root.conventions)
    return all(
        mentions.include(field, dumps(value) if isinstance(value, bool) else value)
        for field, value in values
    )
