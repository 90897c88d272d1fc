"""Whether two unequal answers are one value written in two ways."""

from dataclasses import replace

from extraction.contract.fields import Field
from extraction.contract.keywords import Comparison
from extraction.equality import equal
from extraction.jsontext import Json
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates
from extraction.values.text import digits, is_similar, text_form, word_run
from extraction.verdicts.mentions import Mentions

# The safest first. Leaving `date` or `amount` would part more answers than it joined.
_LOOSER: dict[Comparison | None, tuple[Comparison, ...]] = {
    "exact": ("text", "date", "amount", "loose", "fuzzy"),
    "text": ("date", "amount", "loose", "fuzzy"),
    "loose": ("date", "amount", "fuzzy"),
    "fuzzy": ("date", "amount", "loose"),
}
# Takes in Marseille and Marsella, which need an alias, but not John Doe and Jane Doe.
_ALIAS_SIMILARITY = 0.75


class Spellings:
    def __init__(self, field: Field) -> None:
        self._field = field
        self.looser = {c: replace(field, compare=c) for c in _LOOSER.get(field.compare, ())}

    def reconciling(self, first: Json, second: Json) -> set[str]:
        return {name for name, field in self.looser.items() if equal(field, first, second)}

    def are_one_value(self, first: Json, second: Json, document: Mentions) -> bool:
        if self._field.is_choice or not (isinstance(first, str) and isinstance(second, str)):
            return False
        reconciling = self.reconciling(first, second)
        if reconciling & {"text", "date", "amount"}:
            return True
        # `loose` would join 1.50 with 150, and 1/11/2026 with 11/1/2026.
        if self._are_figures(first, second):
            return False
        if "loose" in reconciling:
            return True
        if digits(first) != digits(second):
            return False
        shorter, longer = sorted((word_run(first), word_run(second)), key=len)
        if shorter and shorter in longer:
            return True
        is_near = is_similar(text_form(first), text_form(second), _ALIAS_SIMILARITY)
        # A document that names both Austria and Australia means two things.
        return is_near and not all(document.include(self._field, v) for v in (first, second))

    def _are_figures(self, *texts: str) -> bool:
        conventions = self._field.conventions
        return all(read_amounts(t, conventions) or read_dates(t, conventions) for t in texts)
