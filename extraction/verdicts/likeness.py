"""How a wrong value resembles the right one. This names a cause, and never changes a verdict."""

import re
from decimal import Decimal
from itertools import product

from rapidfuzz.distance import OSA, Levenshtein

from extraction.contract.fields import Field
from extraction.jsontext import Json, display, is_number
from extraction.matching import best_matching, pair_by_key
from extraction.values.amounts import Amount, read_amounts, significant_digits
from extraction.values.dates import read_dates, time_of
from extraction.values.text import ascii_digits, bare_form, is_similar, text_form, word_run
from extraction.verdicts.mentions import is_date

_NEAR_MISS_SIMILARITY = 0.9
# Enough for two items that have no partner to be taken for one.
_SAME_ITEM_SIMILARITY = 0.75
# One edit makes a shorter text into another word.
_MIN_MISSPELT_LENGTH = 5
_MIN_MISREAD_DIGITS = 3
_MAX_NAME_WORDS = 12
_MAX_ITEM_PAIRS = 2500
_MAX_ITEM_LENGTH = 5000
_MAX_PLACEHOLDER_LENGTH = 60
_NUMBER = re.compile("[0-9]+")
# Matched against a `bare_form`, so "N/A" is "na" and a lone dash is empty.
_PLACEHOLDER = re.compile(
    r"<?(?:|na|nan|nd|nil|null|none|undefined|unknown|unspecified|unavailable|missing|empty|tbd"
    r"|(?:not|none|no[a-z]{0,20}?)"
    r"(?:applicable|available|provided|specified|mentioned|stated|given|found|listed|shown|present)"
    r"(?:(?:in|on)(?:the)?[a-z]{0,12})?|no(?:data|value|information)"
    r"|ningun[oa]|nulo|desconocid[oa]|sindatos?"
    r"|no(?:aplica|consta|disponible|especificad[oa]|indicad[oa]|seindica|semenciona))>?"
)


def is_placeholder(value: Json) -> bool:
    """Text that stands in for no value."""
    is_short = isinstance(value, str) and len(value.strip()) <= _MAX_PLACEHOLDER_LENGTH
    return is_short and bool(_PLACEHOLDER.fullmatch(bare_form(value)))


def figure_error(field: Field, expected: Json, given: Json) -> str | None:
    """The right date or amount, in another format or with another sign."""
    if not all(isinstance(value, str) or is_number(value) for value in (expected, given)):
        return None
    first, second = display(expected), display(given)
    if not may_be_one_figure(first, second):
        return None
    if isinstance(expected, str) and isinstance(given, str) and _is_one_day(field, first, second):
        return "other_format"
    if significant_digits(first) != significant_digits(second):
        return None
    for one, other in product(_amounts(field, expected), _amounts(field, given)):
        if one.number.copy_abs() == other.number.copy_abs() and one.shares_currency(other):
            return "other_format" if one.number == other.number else "wrong_sign"
    return None


def may_be_one_figure(first: str, second: str) -> bool:
    """A quick test, which spares most texts from being looked up in every language."""
    if max(len(first), len(second)) > _MAX_ITEM_LENGTH:
        return False
    ours, theirs = (_NUMBER.findall(ascii_digits(text)) for text in (first, second))
    if not (ours and theirs):
        return False
    if significant_digits(first) == significant_digits(second):
        return True
    return any(
        year[-2:] in "".join(others)
        for numbers, others in ((ours, theirs), (theirs, ours))
        for year in numbers
        if len(year) > 1 and len(ours) + len(theirs) > 2
    )


def copy_error(field: Field, expected: Json, given: Json) -> str | None:
    """The right text, copied imperfectly."""
    is_text = isinstance(expected, str) and isinstance(given, str)
    if not is_text or is_date(field) or field.compare == "amount":
        return None
    ours, theirs = bare_form(expected), bare_form(given)
    if ours == theirs or is_similar(text_form(expected), text_form(given), _NEAR_MISS_SIMILARITY):
        return "near_miss"
    shorter, longer = sorted((word_run(expected).split(), word_run(given).split()), key=len)
    if shorter and len(shorter) < len(longer) and _is_within(shorter, longer):
        return "partial"
    if shorter and sorted(shorter) == sorted(longer) and not _NUMBER.search(ours):
        return "near_miss"
    if min(len(ours), len(theirs)) >= _MIN_MISSPELT_LENGTH and _is_one_edit(ours, theirs):
        return "near_miss"
    is_abbreviated = len(shorter) == len(longer) > 1 and all(map(_abbreviates, shorter, longer))
    return (
        "near_miss" if is_abbreviated or is_similar(ours, theirs, _NEAR_MISS_SIMILARITY) else None
    )


def pair_alike(item: Field, missing: dict[int, Json], spare: dict[int, Json]) -> dict[int, int]:
    """Each missing item with the spare one that is nearly it, if there is one."""
    if item.is_choice:
        return {}
    ours, theirs = _plain(missing), _plain(spare)
    if len(ours) * len(theirs) > _MAX_ITEM_PAIRS:
        keys = ({i: bare_form(display(v)) for i, v in side.items()} for side in (ours, theirs))
        return pair_by_key(*keys)
    scores = [[_likeness(item, one, other) for other in theirs.values()] for one in ours.values()]
    rows, columns = list(ours), list(theirs)
    return {rows[i]: columns[j] for i, j in best_matching(scores).items()}


def _likeness(item: Field, expected: Json, given: Json) -> int:
    """0 for two things that are not alike, and more the closer they are."""
    ours, theirs = bare_form(display(expected)), bare_form(display(given))
    if max(len(ours), len(theirs)) > _MAX_ITEM_LENGTH:
        return int(ours in theirs or theirs in ours)
    similarity = Levenshtein.normalized_similarity(ours, theirs)
    if figure_error(item, expected, given):
        similarity = 1
    elif (is_number(expected) and is_number(given)) or _is_misread_figure(ours, theirs):
        if min(len(ours), len(theirs)) < _MIN_MISREAD_DIGITS or not _is_one_edit(ours, theirs):
            return 0
    elif similarity < _SAME_ITEM_SIMILARITY and not _is_one_name(item, expected, given):
        return 0
    return 1 + round(100 * similarity)


def _is_misread_figure(ours: str, theirs: str) -> bool:
    is_long = min(len(ours), len(theirs)) >= _MIN_MISREAD_DIGITS
    return is_long and (ours + theirs).isdigit() and _is_one_edit(ours, theirs)


def _is_one_name(item: Field, expected: Json, given: Json) -> bool:
    if copy_error(item, expected, given):
        return True
    shorter, longer = sorted((word_run(display(v)).split() for v in (expected, given)), key=len)
    if not 0 < len(shorter) < len(longer):
        return False
    # As "HP Inc" is of "Hewlett-Packard Inc".
    initials, rest = shorter[0], shorter[1:]
    return (
        initials == "".join(word[0] for word in longer[: len(initials)])
        and len(longer) == len(initials) + len(rest)
        and all(map(_abbreviates, rest, longer[len(initials) :]))
    )


def _plain(items: dict[int, Json]) -> dict[int, Json]:
    return {i: item for i, item in items.items() if isinstance(item, str) or is_number(item)}


def _is_one_day(field: Field, first: str, second: str) -> bool:
    if not (ours := read_dates(first, field.conventions)):
        return False
    theirs = read_dates(second, field.conventions)
    # 03/04 and 04/03 have the same two readings, and are not one day.
    is_shared = ours == theirs or (len(ours) != len(theirs) and not {*ours}.isdisjoint(theirs))
    return is_shared and len({time_of(first), time_of(second)} - {""}) < 2


def _amounts(field: Field, value: Json) -> list[Amount]:
    number = field.number_in(value) if isinstance(value, str) else Decimal(value)
    return read_amounts(value, field.conventions) if number is None else [Amount(number)]


def _is_one_edit(first: str, second: str) -> bool:
    """Two neighbours swapped count as one."""
    return OSA.distance(first, second, score_cutoff=1) <= 1


def _is_within(shorter: list[str], longer: list[str]) -> bool:
    """As one run of words, or in order with no more words between than it has itself."""
    if f" {' '.join(shorter)} " in f" {' '.join(longer)} ":
        return True
    if 1 < len(shorter) <= _MAX_NAME_WORDS and not set(shorter).isdisjoint(longer):
        runs = (longer[at : at + len(shorter)] for at in range(len(longer) - len(shorter) + 1))
        if any(all(map(_abbreviates, shorter, run)) for run in runs):
            return True
    rest = iter(longer)
    return len(longer) <= 2 * len(shorter) and all(word in rest for word in shorter)


def _abbreviates(first: str, second: str) -> bool:
    """By its start, as Corp, or by its ends and some letters between, as Ltd."""
    shorter, longer = sorted((first, second), key=len)
    if shorter == longer:
        return True
    if shorter[0] != longer[0] or not longer.isalpha():
        return False
    letters = iter(longer)
    is_contracted = shorter[-1] == longer[-1] and all(letter in letters for letter in shorter)
    return is_contracted or longer.startswith(shorter)
