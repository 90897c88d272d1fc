"""Seeded and bounded. `python -m tests.extraction.verdicts.test_fuzz ROUNDS` goes on for longer."""

import random
import sys
import time

import pytest

from extraction import jsontext, judge
from extraction.order_variants import reordered
from extraction.values.amounts import NumbersIn, read_amounts
from extraction.values.dates import dates_in, read_dates
from extraction.values.locales import conventions_of
from extraction.verdicts.causes import CAUSES
from tests.support.contracts import TEXT, contract_of

CONTRACT = contract_of(a=TEXT | {"x-compare": "date"}, b=TEXT | {"x-compare": "amount"})
REFERENCE = {"a": "2026-09-05", "b": "7.50"}
CONVENTIONS = [conventions_of(locale) for locale in (None, "en-US", "es-ES")]
ODD = [*"\0\ud800\u0301\u202e\xa0\f\n ٣²½", "9" * 40]
OF_OUTPUTS = [
    *"{}[]\",:'\\",
    *ODD,
    *("```", "```json\n", "<think>", "</think>", '"a"', '"b": ', "null", "NaN", "1e999999", "-"),
    *("\\u", "\\ud83d", "\\u0000", "//", "Sure! ", '{"a": "5/9/26", "b": "7.5"}', '{"a": '),
]
OF_VALUES = [
    *"0123456789.,/-()+'$€:T",
    *ODD,
    *(
        "2026",
        "0000",
        "31",
        "12",
        "sept",
        "mar",
        "de",
        "th",
        "RM",
        "S/",
        "USD",
        "10:30",
        "pm",
        "Dr",
    ),
]


def fuzz_once(draw):
    output = "".join(draw.choices(OF_OUTPUTS, k=draw.randint(1, 12)))
    strict, repaired = (judge(CONTRACT, output, REFERENCE, repair=on) for on in (False, True))
    assert strict.explanation, output
    assert strict.cause in (None, *CAUSES), output
    assert strict == repaired or (strict.cause == "wrapped" and repaired.syntax), output

    text, conventions = (
        "".join(draw.choices(OF_VALUES, k=draw.randint(1, 9))),
        draw.choice(CONVENTIONS),
    )
    for day in (*read_dates(text, conventions), *dates_in(text, conventions)):
        assert read_dates(day, conventions) == [day], text
    numbers = [amount.number for amount in read_amounts(text, conventions)]
    assert all(number.is_finite() for number in (*numbers, *NumbersIn(text, conventions))), text
    assert text not in reordered(text.replace("\ud800", ""), 2), text


def test_random_outputs_dates_and_amounts_are_read_without_a_fault():
    draw = random.Random(0)
    for _round in range(3000):
        fuzz_once(draw)


@pytest.mark.parametrize(
    "unit",
    ["{", "[{", '{"a":', "<think>", "</think>", "```", "\\", '"', "1,", "1 ", "\\u0000", "}{"],
)
def test_a_long_run_of_one_piece_ends_in_a_verdict(unit):
    """A reading that took quadratic time would not end."""
    run = unit * (200_000 // len(unit))

    assert not judge(CONTRACT, run, REFERENCE, repair=True).passed
    assert not judge(CONTRACT, jsontext.dumps({"a": run, "b": run}), REFERENCE, document=run).passed


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ('{"a": "\0"}', "malformed"),
        ('{"a": "\\u0000", "b": "7.5"}', "wrong_value"),
        ('{"c": ' + "9" * 5000 + "}", "malformed"),
        ('{"c": 1e999999}', "malformed"),
        ("[" * 100_000 + "]" * 100_000, "malformed"),
        ("Lorem ipsum " * 850_000, "free_text"),
    ],
    ids=["NUL", "escaped NUL", "digits", "exponent", "nesting", "ten megabytes"],
)
def test_an_output_of_any_content_gets_a_verdict(output, cause):
    assert judge(CONTRACT, output, REFERENCE).cause == cause


if __name__ == "__main__":
    generator, slowest = random.Random(), 0.0
    for _number in range(int(sys.argv[1])):
        start = time.process_time()
        fuzz_once(generator)
        slowest = max(slowest, time.process_time() - start)
    print(f"No fault. The slowest round took {slowest * 1000:.0f} ms.")
