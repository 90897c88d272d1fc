"""What a failed output got right. These notes guide the next fix, and never make a pass."""

import re
from dataclasses import replace

from extraction.contract.fields import Field
from extraction.contract.keywords import Comparison
from extraction.equality import equal
from extraction.jsontext import Json, dumps
from extraction.judging.counting import values_in
from extraction.judging.differences import Difference
from extraction.judging.fidelity import WrongField
from extraction.judging.mentions import Mentions
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates

# The safest first. Each accepts all that the contract's own comparison does.
_LOOSER: dict[Comparison | None, tuple[Comparison, ...]] = {
    "exact": ("text", "date", "amount", "loose"),
    "text": ("date", "amount", "loose"),
}
# A longer text takes seconds to search, and holds any value by chance.
_LONGEST_SEARCHED = 1_000_000
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")


def looser_comparison(wrong: WrongField) -> Comparison | None:
    """The comparison under which the field is right, if only punctuation or format differs."""
    field = wrong.differences[0].field
    for comparison in () if field.is_choice else _LOOSER.get(field.compare, ()):
        loosened = replace(field, compare=comparison)
        if all(_reconciles(loosened, difference) for difference in wrong.differences):
            return comparison
    return None


def _reconciles(field: Field, difference: Difference) -> bool:
    texts = difference.expected, difference.given
    if not all(isinstance(text, str) for text in texts) or not equal(field, *texts):
        return False
    # `loose` would join 1.50 with 150, and 1/11/2026 with 11/1/2026.
    figures = (
        read_amounts(t, field.conventions) or read_dates(t, field.conventions) for t in texts
    )
    return field.compare != "loose" or not all(figures)


def holds_reference(root: Field, reference: dict[str, Json], raw_text: str) -> bool:
    """Whether the text mentions every value of a reference that has any."""
    if len(raw_text) > _LONGEST_SEARCHED:
        return False
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", raw_text)
    mentions = Mentions(unescaped, root.conventions)
    values = list(values_in(root, reference))
    return bool(values) and all(
        mentions.include(field, dumps(value) if isinstance(value, bool) else value)
        for field, value in values
    )
