"""Which hyphens and brackets in a text are the sign of a number."""

import re

from extraction.values.currencies import is_plainly_money

# A capital, since a `text` form has none.
MINUS = "M"

_DASHES = str.maketrans("−–—‒﹣", "-----")
_SYMBOL = r"[$¢-¥₠-⃀]"
_CURRENCY = rf"(?:[a-z]{{0,3}}{_SYMBOL}|[a-z]{{1,3}}\.?|s/\.?)"
_WHOLE_AMOUNT = rf"(?:{_CURRENCY} ?)?\d[\d.,' ]*+{_CURRENCY}?"
_NEGATIVE = re.compile(
    rf"- ?({_WHOLE_AMOUNT})|\((?=.*(?:[.,]|{_SYMBOL}))({_WHOLE_AMOUNT})\)"
    # A minus may follow an amount, a grade or a blood group.
    rf"|({_WHOLE_AMOUNT}|[a-z]{{1,3}})(?<![.,/]) ?-|({_CURRENCY} ?)-(\d[\d.,]*[.,]\d\d)"
)
_SIGN = re.compile(
    # Not the hyphen in 555-0100, 10 -20 or COVID-19.
    rf"(?:(?<![\w.)/-])(?<!\d )|(?<=[a-z]\d ))-(?=(?:{_SYMBOL} ?)?[.,]?\d)|^- (?={_SYMBOL}? ?\d)"
)
_SIGN_AFTER_NUMBER = re.compile(
    r"((?<!\S)[1-9]\d{0,4}(?:[.,]\d++)*+|(?<![\d.,])[\d.,]*\d[.,]\d\d)-(?= [^\d]|$)"
)
_EXPONENT_SIGN = re.compile(r"(?<![\w-])(-?\d++e)-(?=\d{1,3}(?![\w-]))")
_SIGN_AFTER_WORD = re.compile(r"\b([a-z]{2,3})\.? ?-(?=\d[\d.,]*+(?![\w/-]))")
_SIGN_BEFORE_WORD = re.compile(rf"(?<!\S)(?<!\d )-({_CURRENCY})(?= ?\d)")
_SIGN_AFTER_CURRENCY = re.compile(rf"(?<![a-z])({_CURRENCY}) ?{MINUS}")

_BRACKETED = re.compile(
    rf"\( ?(?P<before>{_CURRENCY})? ?(?P<number>[.,]?\d[\d.,' ]*+)"
    r"(?P<after>[^\d()]{0,20}+)\)"
)
_LAST_WORD = re.compile(rf"([^\W\d]+|{_SYMBOL}|s/)\.? ?$")
_NEXT_WORD = re.compile(rf" ?({_SYMBOL}|[^\W\d]++)(?! ?\d)")
_CODE_AFTER = re.compile(r"[ .-]{0,3}[(\d]")
_FIGURE = re.compile(r"\d*[.,]\d+|\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3}(?:[.,]\d+)?")
_CODE_BEFORE = re.compile(r"(?:[\w)+]|\+\d{1,3}[ -])$")
_SCALES = frozenset(["%", "k", "bn", "mn", "thousand", "million", "billion", "mil", "millones"])
_COUNT_OR_YEAR = re.compile(r"\d|(?:19|20)\d\d")
_SERIAL = re.compile(r"\d{6,}")
_PADDED = re.compile(r"0\d*")
_LONG_RUN = re.compile(r"\d{4,}")
# The number in brackets after one of these is a label, or repeats the word in figures.
_NAMING_WORDS = frozenset(
    """
    apartment apt article block building clause ext figure flat floor item level lot no note number
    office page paragraph room section shop ste suite table unit
    articulo bloque casa clausula local lote nota numero oficina pagina piso sala
    ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty
    forty fifty sixty seventy eighty ninety hundred one two three four five six seven eight nine
    diez once doce quince veinte veinticuatro treinta cuarenta cincuenta sesenta ochenta noventa
    cien uno dos tres cuatro cinco seis siete ocho nueve
    """.split()  # noqa: SIM905
)
_MAX_WORD_LENGTH = 30


def with_signs_marked(text: str) -> str:
    """Takes a `text` form with no accents, and writes `MINUS` for each negative number."""
    if not text.isascii():
        text = text.translate(_DASHES)
    if negative := _NEGATIVE.fullmatch(text):
        return MINUS + "".join(filter(None, negative.groups()))
    if "-" in text:
        text = _EXPONENT_SIGN.sub(rf"\1{MINUS}", text)
        text = _SIGN_AFTER_WORD.sub(_signed_if_money, text)
        text = _SIGN_BEFORE_WORD.sub(_signed_if_money, text)
        text = _SIGN_AFTER_NUMBER.sub(rf"{MINUS}\1", _SIGN.sub(MINUS, text))
    if "(" in text:
        text = _BRACKETED.sub(lambda found: MINUS * _is_negative(found) + found[0], text)
    return _SIGN_AFTER_CURRENCY.sub(_signed_if_money, text) if MINUS in text else text


def _signed_if_money(found: re.Match[str]) -> str:
    """USD-500 is an amount, and INV-500 a name."""
    return MINUS + found[1] if _is_money(found[1]) else found[0]


def _is_money(word: str) -> bool:
    return is_plainly_money(word.rstrip("."))


def _is_negative(bracketed: re.Match[str]) -> bool:
    """Brackets around a number are a sign, unless it is plainly something else than an amount."""
    text, (start, end) = bracketed.string, bracketed.span()
    number, unit = bracketed["number"].strip(), bracketed["after"].strip()
    if bracketed["before"] or _is_money(unit):
        return _is_money(bracketed["before"] or unit)
    if unit:
        # Not "VAT (18%)" or "rice (500 g)".
        return not start if unit == "%" else unit in _SCALES and not _LONG_RUN.fullmatch(number)
    last = _LAST_WORD.search(text, max(start - _MAX_WORD_LENGTH, 0), start)
    word, following = last[1] if last else "", _NEXT_WORD.match(text, end)
    if word in _NAMING_WORDS or (last and _SERIAL.fullmatch(number)) or _PADDED.fullmatch(number):
        return False
    if _is_money(word) or (following and _is_money(following[1])) or _FIGURE.fullmatch(number):
        return True
    # A telephone number has more digits beside it, and a clause such as 5(2) has no space.
    if _CODE_AFTER.match(text, end) or _CODE_BEFORE.search(text, max(start - 6, 0), start):
        return False
    return number.isdecimal() and not (last and _COUNT_OR_YEAR.fullmatch(number))
