"""The first few wrong values of each field, for a report that is drawn with no server behind it."""

from collections.abc import Iterable

from extraction.reports.outline import Sample
from extraction.verdicts.causes import CAUSES
from extraction.verdicts.explanations import quoted
from extraction.verdicts.fidelity import WrongValue

_MAX_SAMPLES_OF_A_FIELD = 20
# An open schema can have other keys in every document.
_MAX_FIELDS = 2000


class Samples(dict[str, list[Sample]]):
    """By the field's path."""

    def add(self, document: str, values: Iterable[WrongValue]) -> None:
        for path, field, expected, got, cause in values:
            if field not in self and len(self) >= _MAX_FIELDS:
                continue
            if len(kept := self.setdefault(field, [])) < _MAX_SAMPLES_OF_A_FIELD:
                sides = quoted(expected, got), quoted(got, expected)
                kept.append(Sample(document, path, *sides, CAUSES[cause].label))
