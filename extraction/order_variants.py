"""The same document in another order, to see whether a model depends on where a value stands."""

import random
import re

# No sentence ends on these, in English or Spanish.
_TITLES = (
    "mr mrs ms dr prof sr sra srta sres dra lic ing dña st mt ave av avda jr fig vs cf approx "
    "aprox dept dpto tel telf attn gen gral ref rev capt col gov sen hon rep pres inv acct ud uds "
    "urb cra pza sta sto blvd apdo prov dist excmo"
)
# These can end a sentence, but not before a number. The same goes for words like "Fri.".
_NUMBER_LABELS = (
    "no nos nº núm num nro art pp pág pag vol sec ext cap ene feb abr ago sept oct nov dic"
)
# These are as often followed by a name as by a new sentence. A missed break does no harm.
_COMPANIES = "inc ltd co corp cía ltda bhd sdn"
_NEVER_LAST = frozenset(f"{_TITLES} {_COMPANIES}".split())
_NEVER_LAST_BEFORE_NUMBER = frozenset(_NUMBER_LABELS.split())
_STOP = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’»)\]]*+\s++(?=["'“‘«(¿¡]*+(\w))|[。！？]++[」』]*+"""
)
_LAST_WORD = re.compile(r"[\w.]{0,40}\Z")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]|(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}|EE|UU")
_ENDS_A_SENTENCE = re.compile(r"""[^\W\d]{2}[.!?…]+["'”’»)]*(?:\s|\Z)|[。！？]""")
_NO_VOWEL = re.compile(r"[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}|No")
_LIST_NUMBER = re.compile(r"(?:\A|[\n:])\s*\d{1,2}\Z")
_BRACKETS = {"(": ")", "[": "]", "“": "”", "«": "»"}
# How far back to look for an opening quote, so that a stray one does not swallow the text.
_LOOK_BACK = 400
_SHUFFLES_TRIED = 20


def reordered(text: str, count: int) -> list[str]:
    """Up to `count` texts, each unlike the others and the original. The first is reversed."""
    is_by_line = is_form(text)
    parts = _lines(text) if is_by_line else sentences(text)
    # Seeded by the text, so that asking again gives the same variants.
    shuffler = random.Random(text)
    shuffles = (shuffler.sample(parts, len(parts)) for _try in range(_SHUFFLES_TRIED))
    orders: list[list[str]] = []
    for order in (parts[::-1], *shuffles):
        if len(orders) < count and order != parts and order not in orders:
            orders.append(order)
    return ["\n".join(order) if is_by_line else _as_prose(order) for order in orders]


def is_form(text: str) -> bool:
    """Several lines, of which fewer than a third end a sentence or carry one on."""
    lines = _lines(text)
    carried_on = sum(line[0].islower() and ":" not in line for line in lines)
    signs_of_prose = max(len(_ENDS_A_SENTENCE.findall(text)), carried_on)
    return len(lines) > 1 and 3 * signs_of_prose < len(lines)


def sentences(text: str) -> list[str]:
    found = []
    for paragraph in re.split(r"\f|\n[^\S\n]*+\n", text):
        start = 0
        for stop in _STOP.finditer(paragraph):
            before = paragraph[max(start, stop.start() - _LOOK_BACK) : stop.start()]
            if _ends_here(before, stop.group(), stop[1] or ""):
                found.append(paragraph[start : stop.end()])
                start = stop.end()
        found.append(paragraph[start:])
    return [sentence.strip() for sentence in found if sentence.strip()]


def _ends_here(before: str, stop: str, next_letter: str) -> bool:
    if next_letter.islower() or _is_inside_quotes(before + stop):
        return False
    if not stop.startswith(".") or stop.startswith(".."):
        return True
    word = next(_LAST_WORD.finditer(before[-40:])).group()
    if _LIST_NUMBER.search(before) or word.lower() in _NEVER_LAST:
        return False
    if _INITIALS.fullmatch(word) or _NO_VOWEL.fullmatch(word):
        return False
    is_label = word.lower() in _NEVER_LAST_BEFORE_NUMBER or (word.istitle() and len(word) < 4)
    return not (next_letter.isdigit() and (is_label or before.endswith("S/")))


def _is_inside_quotes(text: str) -> bool:
    is_open = (text.rfind(opening) > text.rfind(closing) for opening, closing in _BRACKETS.items())
    return text.count('"') % 2 == 1 or any(is_open)


def _lines(text: str) -> list[str]:
    return [line for line in re.split(r"\r?\n|\f", text) if line.strip()]


def _as_prose(parts: list[str]) -> str:
    """A heading or a greeting has no stop of its own, so it keeps its line break."""
    ended = (part + (" " if part[-1] in ".!?…。！？”»" else "\n") for part in parts)
    return "".join(ended).rstrip()
