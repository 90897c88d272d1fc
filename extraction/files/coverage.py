"""Ways in which labels can fit the contract and still fail every output."""

from collections.abc import Iterator

from extraction.answers import Entries
from extraction.contract.contract import Contract
from extraction.contract.fields import Field
from extraction.files.wanted import listed
from extraction.jsontext import Json
from extraction.language import _

_MOST_LISTED = 20


class Coverage:
    def __init__(self, contract: Contract) -> None:
        self._root = contract.root
        self._undeclared: dict[str, None] = {}
        # For each part of an object that was met, whether any such object had it.
        self._given: dict[str, bool] = {}

    def add(self, entries: Entries) -> None:
        for name, entry in entries.items():
            if field := self._root.children.get(name):
                self._visit(field, entry.value)
            elif len(self._undeclared) < _MOST_LISTED:
                self._undeclared[name] = None

    def notices(self) -> Iterator[str]:
        if self._undeclared:
            notice = _(
                "The contract does not declare %(names)s but allows other keys, so they are "
                "compared too. To rename one, use --rename OLD=NEW; to leave it out, --rename OLD=."
            )
            yield notice % {"names": listed(self._undeclared)}
        if never := [path for path, is_given in self._given.items() if not is_given]:
            notice = _(
                "No line has %(names)s, which counts as absent. If nobody labelled it, "
                "give it x-score: false in the contract."
            )
            yield notice % {"names": listed(never)}

    def _visit(self, field: Field, value: Json) -> None:
        if isinstance(value, list) and field.item:
            for item in value:
                self._visit(field.item, item)
        elif isinstance(value, dict):
            for part in field.scored_children:
                self._given[part.path] = part.name in value or self._given.get(part.path, False)
                self._visit(part, value.get(part.name))
