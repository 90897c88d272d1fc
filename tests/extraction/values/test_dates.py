from datetime import UTC, date, datetime
from itertools import product

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from extraction.values.dates import dates_in, read_dates
from extraction.values.locales import Conventions, conventions_of
from tests.support.contracts import quick

OPEN = Conventions()
PIECES = [*"0129/-., :T²٣", "12", "2026", "0000", "may", "mar", " de ", "th", "pm", "primero"]


@pytest.mark.parametrize(
    "text",
    [
        "2026-09-25",
        "20260925",
        "25.09.26",
        "9/25/2026",
        "25SEP2026",
        "Friday, Sept. 25th, 2026",
        "25th day of September, 2026",
        "viernes 25 de setiembre del 2026",
        "25 Sep ’26",
        "2026-09-25T23:10:00.5-05:00",
        "25/09/2026 8:13:39 PM",
        "25/09/2026 8.13 pm",
        "25/09/2026 (10:30)",
        "25 de septiembre de 2026 a las 10 horas",
    ],
)
def test_usual_spellings_give_the_same_day(text):
    assert read_dates(text, OPEN) == ["2026-09-25"]


@pytest.mark.parametrize("text", ["2026-09", "09/2026", "septiembre de 2026"])
def test_a_month_stays_a_month(text):
    assert read_dates(text, OPEN) == ["2026-09"]


@pytest.mark.parametrize("text", ["", "2026", "May 5", "30/02/2026", "tomorrow", "1-5 May 2026"])
def test_nothing_is_guessed(text):
    assert read_dates(text, OPEN) == []


@pytest.mark.parametrize(
    ("locale", "days"),
    [("es-PE", ["2026-04-03"]), ("en-US", ["2026-03-04"]), (None, ["2026-04-03", "2026-03-04"])],
)
def test_the_locale_decides_the_order_of_day_and_month(locale, days):
    assert read_dates("03/04/2026", conventions_of(locale)) == days


def test_a_two_digit_year_is_at_most_twenty_years_ahead():
    last = datetime.now(UTC).year + 20

    assert read_dates(f"1 May {last % 100:02}", OPEN) == [f"{last}-05-01"]
    assert read_dates(f"1 May {(last + 1) % 100:02}", OPEN) == [f"{last - 99}-05-01"]


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=20))
def test_any_reading_of_any_text_reads_as_itself(text):
    readings = [*read_dates(text, OPEN), *dates_in(text * 20, OPEN)]

    assert [read_dates(day, OPEN) for day in readings] == [[day] for day in readings]


LOCALES = (
    "ar-EG bg-BG ca-ES cs-CZ da-DK de-AT de-DE el-GR en-GB es-PE fi-FI fr-FR he-IL hi-IN hr-HR "
    "hu-HU id-ID it-IT ja-JP ko-KR lt-LT nb-NO nl-NL pl-PL pt-BR ro-RO ru-RU sv-SE th-TH tr-TR "
    "uk-UA vi-VN zh-CN"
)


@pytest.mark.parametrize("locale", LOCALES.split())
def test_what_cldr_writes_is_read_and_with_no_locale_is_never_misread(locale):
    for month, length in product(range(1, 13), ("full", "long", "medium", "short")):
        day = date(2026, month, 5)
        text = format_date(day, length, locale.replace("-", "_"))

        assert read_dates(text, conventions_of(locale)) == [day.isoformat()], text
        if length == "long":
            assert day.isoformat() in read_dates(text, OPEN), text


@pytest.mark.parametrize(
    ("text", "locale", "days"),
    [
        ("5 listopada 2026", "pl-PL", ["2026-11-05"]),
        ("5 listopada 2026", "hr-HR", ["2026-10-05"]),
        ("5 listopada 2026", None, ["2026-10-05", "2026-11-05"]),
        ("Mat 5, 2026", None, ["2026-03-05", "2026-04-05"]),
        ("Sat 5 2026", None, []),
        ("5 mai 2026", None, ["2026-05-05"]),
        ("5 AOUT 2026", "en-US", ["2026-08-05"]),
        ("mar 5 may 2026", None, ["2026-05-05"]),
        ("٥ مارس ٢٠٢٦", None, ["2026-03-05"]),
        ("26年03月05日", None, ["2026-03-05"]),
        ("03/04/2026", "sv-SE", ["2026-04-03"]),
    ],
)
def test_a_month_has_each_reading_that_its_languages_give(text, locale, days):
    assert read_dates(text, conventions_of(locale)) == days


def test_dates_are_found_in_a_text_of_any_language():
    text = "3 items 12 May 2026, il 30 dicembre 2019, 5. 3. 2021 und 日付2022年3月5日. Invoice 2020"

    assert list(dates_in(text, OPEN)) == [
        "2026-05-12",
        "2019-12-30",
        "2021-03-05",
        "2021-05-03",
        "2022-03-05",
    ]
