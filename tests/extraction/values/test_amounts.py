from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from extraction.values.amounts import Amount, NumbersIn, read_amounts
from extraction.values.locales import Conventions, conventions_of
from tests.support.contracts import quick

PIECES = [*"019.,'’ -+()$€²٣\xa0e", "000", "S/", "RM", "USD"]


def numbers(text, locale=None):
    return [str(amount.number) for amount in read_amounts(text, conventions_of(locale))]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("4,302.50", "4302.50"),
        ("4.302,50 €", "4302.50"),
        ("4\u202f302,50", "4302.50"),
        ("CHF 4'302.50", "4302.50"),
        ("₹1,23,456", "123456"),
        ("S/.100", "100"),
        ("$.50", "0.50"),
        ("US $100", "100"),
        ("USD$100", "100"),
        ("100.-", "100"),
        ("($12.00)", "-12.00"),
        ("١٢٫٥", "12.5"),
        ("–12", "-12"),
        ("12.00-", "-12.00"),
    ],
)
def test_usual_spellings_are_read_in_any_locale(text, number):
    assert numbers(text, "es-ES") == numbers(text, "en-US") == [number]


@pytest.mark.parametrize("text", ["", "5 kg", "5%", "1.2.3", "10-20", "5²", "(5", "$5 EUR", "1e5"])
def test_what_is_not_one_amount_is_not_read(text):
    assert numbers(text) == []


@pytest.mark.parametrize(
    ("locale", "readings"), [("es-ES", ["1234"]), ("es-PE", ["1.234"]), (None, ["1234", "1.234"])]
)
def test_the_locale_decides_the_decimal_mark(locale, readings):
    assert numbers("1.234", locale) == readings


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=20))
def test_any_text_gives_at_most_two_finite_readings(text):
    found = [amount.number for amount in read_amounts(text, Conventions())]

    assert len(found) <= 2
    assert all(number.is_finite() for number in [*found, *NumbersIn(text * 20, Conventions())])


@quick
@given(st.integers(-(10**20), 10**20))
def test_a_formatted_amount_reads_back_exactly(cents):
    number = Decimal(cents).scaleb(-2)

    assert numbers(f"{number:,}") == [str(number)]


@pytest.mark.parametrize(
    "locale", ["ar-KW", "cs-CZ", "de-CH", "en-ZA", "hi-IN", "hu-HU", "id-ID", "ja-JP", "ru-RU"]
)
@pytest.mark.parametrize("by_name", [False, True])
def test_what_cldr_writes_is_read_with_its_currency(locale, by_name):
    conventions = conventions_of(locale)
    style = "name" if by_name else "standard"
    text = format_currency(
        -1234, conventions.currency, locale=locale.replace("-", "_"), format_type=style
    )

    assert read_amounts(text, conventions) == [Amount(-1234, frozenset([conventions.currency]))]


@pytest.mark.parametrize(
    ("first", "second", "locale", "is_shared"),
    [
        ("5 kr", "NOK 5", None, True),
        ("5 kr", "NOK 5", "sv-SE", False),
        ("$5", "USD 5", "es-PE", True),
        ("$5", "USD 5", "en-CA", False),
        ("$5 USD", "US$5", "en-CA", True),
        ("5円", "CNY 5", None, False),
        ("5 złotych", "5 zł", None, True),
        ("5 US-Dollar", "USD 5", "de-DE", True),
        ("£5", "$5", None, False),
    ],
)
def test_a_shared_symbol_means_the_locales_own_currency(first, second, locale, is_shared):
    (one,), (other,) = (read_amounts(text, conventions_of(locale)) for text in (first, second))

    assert one.shares_currency(other) is is_shared


@pytest.mark.parametrize("text", ["5K", "5 M", "5 L", "5 km", "5 ft", "5 Cr", "5 units", "A 5"])
def test_a_unit_or_a_multiplier_is_not_a_currency(text):
    assert numbers(text) == []
