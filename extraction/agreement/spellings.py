"""Whether two unequal answers are one value written in two ways."""

from dataclasses import replace

from extraction.contract.fields import Field
from extraction.contract.keywords import Comparison
from extraction.equality import equal
from extraction.jsontext import Json
from extraction.values.loose import read_figures
from extraction.values.text import is_similar, text_form, word_run
from extraction.verdicts.mentions import Mentions
from extraction.verdicts.near_passes import are_numbers_or_dates

# Safest first. `date` and `amount` have none: any other comparison would split more answers.
_LOOSER: dict[Comparison | None, tuple[Comparison, ...]] = {
    "exact": ("text", "date", "amount", "loose", "fuzzy"),
    "text": ("date", "amount", "loose", "fuzzy"),
    "loose": ("date", "amount", "fuzzy"),
    "fuzzy": ("date", "amount", "loose"),
}
# Low enough to match Marseille with Marsella, but not John Doe with Jane Doe.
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
        if are_numbers_or_dates(self._field, first, second):
            return False
        if "loose" in reconciling:
            return True
        mark = self._field.conventions.decimal_mark
        ours, theirs = read_figures(first, mark), read_figures(second, mark)
        if ours.text != theirs.text or not ours.has_marks_of(theirs):
            return False
        shorter, longer = sorted((word_run(first), word_run(second)), key=len)
        if shorter and shorter in longer:
            return True
        is_near = is_similar(text_form(first), text_form(second), _ALIAS_SIMILARITY)
        # A document that names both Austria and Australia means two things.
        return is_near and not all(document.include(self._field, v) for v in (first, second))
