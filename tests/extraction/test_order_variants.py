import pytest

from extraction.order_variants import is_form, reordered, sentences
from tests.support.cast import PAYSLIP_TEXT


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Doe paid 4,302.50 in Lyon.", "He left at 9.30.", "Was it late?", "Yes!"],
        ["La Sra. Doe, de ACME S.A.C. Lima, vive en la Av. Falsa núm. 123.", "¿Dónde será?"],
        ["Pagó S/. 548.55 en EE. UU. el lunes.", "«Fue en Lyon», dijo."],
        ["J. R. Doe met ACME Inc. Europe, e.g. in Lyon, on Sept. 5 at 3 p.m. sharp.", "Good."],
        ["He said no.", "Paris was not chosen.", 'She said "Lyon."', "See example.org for more."],
        ["1. Meet in Lyon.", "2. Go home."],
        ["Rev. Doe met Capt. Roe and Sgt. Poe on Fri. 3 May.", "Urb. Sol, Mz. B, No. AB-12."],
        ['He said "We meet in Paris. Not in Lyon."', "It cost Rs. 500 (see above. Or below)."],
        ["Steps: 1. Open the box.", "Close it."],
        ["会议在里昂。", "总部在巴黎。"],
    ],
)
def test_abbreviations_and_decimals_end_no_sentence(parts):
    assert sentences(" ".join(parts)) == parts


def test_prose_is_reordered_by_sentence_even_when_its_lines_are_wrapped():
    text = "Dear all\n\nOur head office is\nin Paris. We meet\nin Lyon."

    assert reordered(text, 1) == ["We meet\nin Lyon. Our head office is\nin Paris. Dear all"]


def test_long_sentences_on_short_lines_are_no_form():
    text = "We meet in\nthe hall in\nLyon on the\nthird of May.\nOur office\nis in\nParis for\nnow."

    assert reordered(text, 1)[0].startswith("Our office\nis in")


def test_a_form_is_reordered_by_line():
    first, second = reordered(PAYSLIP_TEXT, 2)

    assert is_form(PAYSLIP_TEXT)
    assert first.split("\n") == PAYSLIP_TEXT.split("\n")[::-1]
    assert sorted(second.split("\n")) == sorted(PAYSLIP_TEXT.split("\n"))
    assert len({first, second, PAYSLIP_TEXT}) == 3
    assert reordered(PAYSLIP_TEXT, 2) == [first, second]


@pytest.mark.parametrize(
    ("text", "count"), [("", 0), ("We meet in Lyon.", 0), ("Lyon. Lyon.", 0), ("Paris. Lyon.", 1)]
)
def test_there_are_no_more_variants_than_orders(text, count):
    assert len(reordered(text, 2)) == count
