from datetime import UTC, datetime

import pytest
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
