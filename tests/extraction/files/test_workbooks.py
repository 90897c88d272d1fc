"""A text field takes a cell as the sheet shows it, and a number or a date its value."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
import xlsxwriter

from extraction import Contract, InputError
from extraction.files.loaders import load_documents, load_references
from extraction.files.tables.number_formats import SHORT_DATE, FormatError, as_shown
from extraction.values.locales import conventions_of
from tests.support.contracts import CASES, NUMBER, TEXT, object_of
from tests.support.data_files import read, write_workbook

CHRISTMAS = date(2018, 12, 25)
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize("name", ["formula.xlsx", "formula-other-sheet.xlsx"])
def test_a_calculated_number_is_read(name):
    contract = Contract.from_schema(object_of(total=NUMBER))

    found, _notices = read(CASES / "files" / name, load_references, contract, {})

    assert found["d1"].answer == {"total": 7}


def test_the_zero_that_xlsxwriter_stores_for_a_formula_is_no_result(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["id", "text"], [1, 0], [2, "=2+5"]]):
            sheet.write_row(number, 0, row)

    with pytest.raises(InputError, match=r"^a.xlsx, row 3, field text: holds a formula with no"):
        read(tmp_path / "a.xlsx", load_documents)


def test_text_is_what_the_sheet_shows():
    found, notices = read(CASES / "files/formats.xlsx", load_documents)

    shown = ["9.00", "33.33", "18%", "25/12/2018", "Jan-26", "37:30", "INV-0007"]
    assert ([document.text for document in found.values()], notices) == (shown, [])


@pytest.mark.parametrize(
    ("value", "code", "locale", "text"),
    [
        (Decimal("2.675"), "0.00", None, "2.68"),
        (Decimal("-0.001"), "0.00", None, "0.00"),
        (Decimal("-1234.5"), "#,##0", None, "-1,235"),
        (Decimal("1234.5"), r"#,##0.00\ [$€-C0A]", "es-ES", "1.234,50 €"),
        (Decimal("1234.5"), "#,##0.0#", "fr-FR", "1 234,5"),
        (Decimal("12.5"), ".00", None, "12.50"),
        (Decimal("-1234.5"), ACCOUNTING, None, "$(1,234.50)"),
        (0, ACCOUNTING, None, "$-"),
        (1234567, '0.0,,"M"', None, "1.2M"),
        (Decimal("0.09996"), "0.00E+00", None, "1.00E-01"),
        (5550100, r"[<=9999999]###\-####;\(###\)\ ###\-####", None, "555-0100"),
        (2025550100, r"[<=9999999]###\-####;\(###\)\ ###\-####", None, "(202) 555-0100"),
        (9, '[Red]General" kg"', None, "9 kg"),
        (CHRISTMAS, "DD.MM.YY", None, "25.12.18"),
        (CHRISTMAS, "dddd, mmmm d, yyyy;@", None, "Tuesday, December 25, 2018"),
        (CHRISTMAS, '[$-C0A]d "de" mmmm "de" yyyy', None, "25 de diciembre de 2018"),
        (CHRISTMAS, "mmm-yy", "es-PE", "dic-18"),
        (CHRISTMAS, 'yyyy"年"m"月"d"日"', None, "2018年12月25日"),
        (CHRISTMAS, SHORT_DATE, "en-US", "12/25/2018"),
        (CHRISTMAS, SHORT_DATE, "de-DE", "25.12.2018"),
        (
            datetime.combine(CHRISTMAS, time(13, 4, 59, 999000)),
            "m/d h:mm AM/PM",
            None,
            "12/25 1:05 PM",
        ),
        (time(0, 2, 3, 450000), "mm:ss.0", None, "02:03.5"),
        (timedelta(hours=2), "[mm]:ss", None, "120:00"),
    ],
)
def test_a_number_format_is_applied(value, code, locale, text):
    assert as_shown(value, code, conventions_of(locale)) == text


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (1, "# ?/?"),
        (1, ";;;"),
        (1, ""),
        (1, "[DBNum1]0"),
        (-1, "yyyy"),
        (CHRISTMAS, "[$-F800]dddd"),
        (CHRISTMAS, "[$-1070000]d/m/yyyy"),
        (CHRISTMAS, "ggge"),
    ],
)
def test_a_format_that_is_not_understood_is_not_guessed(value, code):
    with pytest.raises(FormatError):
        as_shown(value, code, conventions_of(None))


@pytest.mark.parametrize(
    ("code", "locale", "text"),
    [
        ("dd/mm/yyyy", "de-DE", "25.12.2018"),
        ("dd/mm/yyyy", "nl-NL", "25-12-2018"),
        ("dd/mm/yyyy", "es-PE", "25/12/2018"),
        (r"dd\/mm\/yyyy", "de-DE", "25/12/2018"),
        (r"[$-407]d/\ mmmm\ yyyy;@", None, "25. Dezember 2018"),
    ],
)
def test_a_bare_slash_is_the_regions_date_separator(code, locale, text):
    assert as_shown(CHRISTMAS, code, conventions_of(locale)) == text


@pytest.mark.parametrize("words", ["WAHR FALSCH", "VRAI FAUX", "VERDADEIRO FALSO", "WAAR ONWAAR"])
def test_a_spreadsheet_saves_booleans_in_its_own_language(tmp_path, words):
    (path := tmp_path / "a.csv").write_text("id;a\nd1;{}\nd2;{}\n".format(*words.split()))
    contract = Contract.from_schema(object_of(a={"type": "boolean"}))

    found, _notices = read(path, load_references, contract, {})

    assert [reference.answer["a"] for reference in found.values()] == [True, False]


@pytest.mark.parametrize(
    ("field", "value", "code", "expected", "notice"),
    [
        (NUMBER, 33.335, "0.0", Decimal("33.335"), None),
        (NUMBER, 0.18, "0%", Decimal("0.18"), None),
        (TEXT, "=4+5", "0.00", "9.00", None),
        (TEXT, 40150, "0.0", "40150.0", None),
        (TEXT, "7", '"No. "@', "No. 7", None),
        (TEXT, " a ", ACCOUNTING, " a ", None),
        (TEXT, True, "General", "TRUE", None),
        ({"type": "boolean"}, True, "General", True, None),
        (TEXT | {"format": "date"}, CHRISTMAS, "mmm-yy", "2018-12-25", None),
        (TEXT | {"x-compare": "date"}, CHRISTMAS, "dd/mm/yyyy", "25/12/2018", None),
        (TEXT | {"x-compare": "date"}, date(2018, 3, 4), "dd/mm/yyyy", "2018-03-04", None),
        (TEXT | {"x-compare": "amount"}, 9, "0.00", "9.00", None),
        (TEXT | {"x-compare": "amount"}, 9.25, "0", "9.25", None),
        (TEXT | {"pattern": "^[0-9]+$"}, 1234, "#,##0", "1234", None),
        (TEXT, 0.5, "# ?/?", "0.5", "has a format that Cotejo cannot apply"),
        (TEXT, CHRISTMAS, 14, "2018-12-25", "set x-locale"),
    ],
)
def test_a_field_takes_what_suits_it(tmp_path, field, value, code, expected, notice):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": code})
        sheet.write_row(0, 0, ["id", "a"])
        sheet.write(1, 0, "d1")
        sheet.write(1, 1, value, style, *[9] * (value == "=4+5"))
    contract = Contract.from_schema(object_of(a=field))

    found, notices = read(tmp_path / "a.xlsx", load_references, contract, {})

    assert found["d1"].answer == {"a": expected}
    assert [notice in text for text in notices] == [True] * bool(notice)


def test_a_formatted_id_cannot_hide_that_it_lost_digits(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write_row(1, 0, [1234567890123456789, "a"], book.add_format({"num_format": "0"}))

    with pytest.raises(InputError, match="only 15 digits"):
        read(tmp_path / "a.xlsx", load_documents)


def test_other_sheets_are_counted_and_named(tmp_path):
    rows = [["id", "text"], [1, "a"]]
    path = write_workbook(
        tmp_path / "a.xlsx", Cover=[[None, "ACME"]], May=rows, June=rows, Empty=[]
    )

    [notice] = read(path, load_documents)[1]

    assert "“May” was read. Sheets left out: 2, “Cover”, “June”." in notice
