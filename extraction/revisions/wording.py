"""Every difference between two contracts, in the editor's words."""

from collections.abc import Iterable, Iterator

from extraction.contract.contract import Contract
from extraction.contract.dialects import Schema
from extraction.contract.fields import Field
from extraction.errors import shorten
from extraction.jsontext import Json, display, dumps, same_json
from extraction.language import N_, _
from extraction.revisions.options import missing_from, new_spellings
from extraction.revisions.origins import Pair, inside
from extraction.revisions.other_keywords import other_keywords
from extraction.revisions.settings import AMOUNT, TABLE, FieldSettings, Type, as_shown

_MAX_QUOTED = 10
_TYPES = {
    Type.TEXT: N_("Text"),
    AMOUNT: N_("Amount"),
    Type.NUMBER: N_("Number"),
    Type.INTEGER: N_("Whole number"),
    Type.DATE: N_("Date"),
    Type.BOOLEAN: N_("Yes or no"),
    Type.CHOICE: N_("One of a list"),
    TABLE: N_("Table"),
    Type.GROUP: N_("Group of fields"),
    Type.OTHER: N_("As in the source"),
}
_COMPARISONS = {
    "": N_("As usual for the type"),
    "exact": N_("Exactly"),
    "text": N_("Ignoring case and spacing"),
    "loose": N_("Ignoring punctuation and accents too"),
    "fuzzy": N_("Allowing small slips"),
    "date": N_("As a date, in any spelling"),
    "amount": N_("As an amount, in any spelling"),
}


class Wording:
    def __init__(self, old: Contract, new: Contract) -> None:
        self._old, self._new = old, new
        self._keywords_before, self._keywords_after = other_keywords(old), other_keywords(new)

    def of_field(self, pair: Pair) -> list[str]:
        """What changed in it, and then in each field inside it."""
        if pair.old is None:
            return [_("it is new, or was renamed") if pair.is_undecided else _("it is new")]
        phrases = [*_settings(pair.old, pair.new), *self._keywords(pair.old, pair.new)]
        phrases += _order(pair)
        phrases += [f"{m.new.label}: {words}" for m in pair.members for words in self.of_field(m)]
        # While a member may yet turn out to be renamed, none is known to be removed.
        removed = [] if any(member.is_undecided for member in pair.members) else pair.removed
        return phrases + [f"{field.label}: " + _("it is removed") for field in removed]

    def of_the_whole(self, root: Pair) -> list[str]:
        """What belongs to no one field."""
        old, new = self._old.root, self._new.root
        phrases = [_("the guidelines changed")] * (old.description != new.description)
        phrases += _from_to(_("its title changed from %(old)s to %(new)s"), old.title, new.title)
        return [*phrases, *_order(root), *self._checks(), *self._keywords(old, new)]

    def _keywords(self, old: Field, new: Field) -> Iterator[str]:
        before, after = self._keywords_before[old], self._keywords_after[new]
        for word in before | after:
            if word not in before:
                yield _("%(keyword)s is now %(new)s") % {"keyword": word, "new": _json(after, word)}
            elif word not in after:
                yield _("%(keyword)s is removed") % {"keyword": word}
            elif not same_json(before[word], after[word]):
                both = {"keyword": word, "old": _json(before, word), "new": _json(after, word)}
                yield _("%(keyword)s changed from %(old)s to %(new)s") % both

    def _checks(self) -> Iterator[str]:
        before, after = (
            [(c.name, c.expression.strip(), c.on_fail, c.message) for c in contract.checks]
            for contract in (self._old, self._new)
        )
        gone = [check for check in before if check not in after]
        for name, rule, on_fail, message in (check for check in after if check not in before):
            words = {"name": name, "new": rule}
            was = next((check for check in gone if check[0] == name), None)
            if was is None:
                yield _("the check “%(name)s” is new: %(new)s") % words
                continue
            gone.remove(was)
            if was[1] != rule:
                yield _("the check “%(name)s” changed from %(old)s to %(new)s") % (
                    words | {"old": was[1]}
                )
            if was[2] != on_fail and on_fail == "retry":
                yield _("the check “%(name)s” now makes the model try again") % words
            elif was[2] != on_fail:
                yield _("the check “%(name)s” now only warns") % words
            if was[3] != message:
                yield _("the check “%(name)s” has another message") % words
        yield from (_("the check “%(name)s” is removed") % {"name": check[0]} for check in gone)


def quoted(values: Iterable[Json]) -> str:
    texts = [f"“{shorten(display(value))}”" for value in values]
    return ", ".join(texts[:_MAX_QUOTED]) + (f"… ({len(texts)})" if texts[_MAX_QUOTED:] else "")


def _settings(old: Field, new: Field) -> Iterator[str]:
    before, after = FieldSettings.of(old), FieldSettings.of(new)
    if old.name != new.name:
        yield _("it was named %(name)s") % {"name": old.name}
    yield from _from_to(_("its label changed from %(old)s to %(new)s"), old.title, new.title)
    if old.description != new.description:
        yield _("its guidance changed")
    shown = as_shown(before), as_shown(after)
    types = map(_, (_TYPES[settings["type"]] for settings in shown))
    yield from _from_to(_("its type changed from %(old)s to %(new)s"), *types)
    if before.several != after.several:
        yield _("it now takes several values") if after.several else _("it now takes one value")
    if old.may_be_absent != new.may_be_absent:
        yield _("it may now be absent") if new.may_be_absent else _("it may no longer be absent")
    elif (old.required, old.nullable) != (new.required, new.nullable):
        yield _("the way to write that it is absent changed")
    yield from _values(before.values, after.values)
    for spelling, main in new_spellings(old, new):
        yield _("%(other)s now equals %(main)s") % _both(spelling, main)
    for spelling, main in new_spellings(new, old):
        yield _("%(other)s no longer equals %(main)s") % _both(spelling, main)
    comparisons = map(_, (_COMPARISONS[settings["compare"]] for settings in shown))
    yield from _from_to(_("its comparison changed from %(old)s to %(new)s"), *comparisons)
    for words, one, other in (
        (_("its threshold changed from %(old)s to %(new)s"), before.threshold, after.threshold),
        (_("its tolerance changed from %(old)s to %(new)s"), before.tolerance, after.tolerance),
    ):
        yield from _from_to(words, one, other)


def _values(before: tuple[Json, ...], after: tuple[Json, ...]) -> Iterator[str]:
    lost, gained = missing_from(after, before), missing_from(before, after)
    if lost:
        yield _("it no longer lists %(values)s") % {"values": quoted(lost)}
    if gained:
        yield _("it now lists %(values)s") % {"values": quoted(gained)}
    if before != after and not (lost or gained):
        yield _("its values are listed in another order")


def _order(pair: Pair) -> list[str]:
    kept = [member.old for member in pair.members if member.old]
    is_same = kept == [field for field in inside(pair.old) if field in kept]
    return [] if is_same else [_("its fields are in another order")]


def _from_to(words: str, old: Json, new: Json) -> list[str]:
    return [] if old == new else [words % {"old": quoted([old]), "new": quoted([new])}]


def _both(spelling: str, main: str) -> dict[str, str]:
    return {"other": quoted([spelling]), "main": quoted([main])}


def _json(keywords: Schema, word: str) -> str:
    return shorten(dumps(keywords[word]), 120)
