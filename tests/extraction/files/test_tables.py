import json
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter

from extraction import Contract, InputError
from extraction.files.labels import read_annotations
from extraction.files.lines import DocumentLine
from extraction.files.loaders import load_documents, load_outputs, load_references
from tests.support.contracts import NUMBER, TEXT, list_of, object_of
from tests.support.corpora import corpus
from tests.support.data_files import read, write_workbook

CONTRACT = Contract.from_schema(
    object_of(shop_name=TEXT, total=NUMBER, day=TEXT | {"format": "date"}, tags=list_of(TEXT))
    | {"additionalProperties": False}
)
CLEAN = (
    "id,shop_name,total,day,tags\n"
    '007,Café ACME,1234.5,2026-09-25,"[""a""]"\n'
    "1234567890123456789,NA,0.125,2026-03-04,\n"
    'NA,"""""",,,\n'
)
ANSWERS = {
    "007": {
        "shop_name": "Café ACME",
        "total": Decimal("1234.5"),
        "day": "2026-09-25",
        "tags": ["a"],
    },
    "1234567890123456789": {"shop_name": "NA", "total": Decimal("0.125"), "day": "2026-03-04"},
    "NA": {"shop_name": ""},
}
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def table(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def answers(path, contract=CONTRACT, renames=None, **hints):
    found, _notices = read(path, load_references, contract, renames or {}, **hints)
    return {key: reference.answer for key, reference in found.items()}


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="BOM"),
        pytest.param(CLEAN.replace(",", "\t").encode("utf-16"), id="UTF-16 with tabs"),
        pytest.param("sep=^\r\n" + CLEAN.replace(",", "^"), id="sep line"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "\r"), id="CR"),
        pytest.param(CLEAN.replace("\n", "\n\n,,,,\n"), id="blank rows"),
        pytest.param("Receipts, checked\nDay;2026\n\n" + SEMICOLONS, id="title"),
        pytest.param(CLEAN.replace("id,shop_name,total", "ID, Shop Name ,TOTAL"), id="case"),
        pytest.param(SEMICOLONS.replace("1234.5", "1.234,50").replace("0.1", "0,1"), id="commas"),
        pytest.param(CLEAN.replace("2026-09-25", "46290"), id="serial date"),
        pytest.param(
            CLEAN.replace("2026-09-25", "9/25/2026").replace("2026-03-04", "3/4/2026"),
            id="month first",
        ),
        pytest.param(CLEAN.replace("007", '="007"'), id="text formula"),
        pytest.param(CLEAN.replace(",", ", "), id="spaced"),
        pytest.param(CLEAN.replace(",", ", ").replace(", ", ",", 4), id="spaced rows"),
        pytest.param(CLEAN + CLEAN, id="joined"),
    ],
)
def test_a_table_gives_the_same_however_it_was_saved(table, content):
    assert answers(table(content)) == ANSWERS


def test_a_workbook_and_json_arrays_give_the_same(table, tmp_path):
    rows = [
        ["Receipts"],
        [],
        [None, "Id", "Shop name", "Total", "Day", "Tags"],
        [None, "007", "Café ACME", 1234.4 + 0.1, date(2026, 9, 25), '["a"]'],
        [None, "1234567890123456789", "NA", 0.125, 46085],
        [None, "NA", '""'],
    ]
    nested = [{"id": key, "answer": answer} for key, answer in ANSWERS.items()]
    flat = [{"id": key} | answer for key, answer in ANSWERS.items()]

    assert answers(write_workbook(tmp_path / "a.xlsx", Cover=[["ACME"]], Data=rows)) == ANSWERS
    for items in nested, flat:
        assert answers(table(json.dumps(items, indent=1, default=float), "a.json")) == ANSWERS


def test_csv_spectrum_reads_as_its_json_says():
    files = sorted((corpus("csv-spectrum") / "csvs").glob("*.csv"))
    assert len(files) == 11
    for path in files:
        rows, _notices = read(path, lambda source: [row for _line, row in source.rows()])

        expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_bytes())
        assert rows == [{name: cell or None for name, cell in row.items()} for row in expected]


@pytest.mark.parametrize("name", ["long.csv", "long.json"])
def test_a_very_long_value_is_read_whole(table, name):
    text = "ACME }{ meets,\nin Lyon. " * 20_000
    items = json.dumps([{"id": 1, "text": text}, {"id": 2, "text": "b"}])
    path = table(f'id,text\n1,"{text}"\n2,b\n' if name == "long.csv" else items, name)

    assert [found.text for found in read(path, load_documents)[0].values()] == [text, "b"]


def test_a_number_with_two_readings_follows_its_column_rather_than_the_task(table):
    peruvian = Contract.from_schema(object_of(total=NUMBER) | {"x-locale": "es-PE"})

    found = answers(table("id;total\n1;1,234\n2;548,55\n"), peruvian)

    assert found["1"] == {"total": Decimal("1.234")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,total\n1,1.234\n", "line 2, field total: .*1234 or as 1.234.*x-locale"),
        ("id,day\n1,03/04/2026\n", "line 2, field day: .*2026-04-03 or as 2026-03-04"),
        ('id,total\n"1\n",5\n2,9,50\n', "line 4: has more cells than the header"),
        ('id,total\n1,5\n2,"9\n3,4\n', "line 3: has a quote mark that is not closed"),
        ("id,total,Total\n1,2,3\n", "“total” and “Total” both stand for total"),
        ("key,total\n1,2\n", "has no column “id”, only “key”, “total”"),
        ("id,totl\n1,2\n", "“totl” is not in the contract.*Did you mean “total”"),
        ("id,total\n1,2\nChecked by hand\n", "line 3: has no separator"),
        ("id,tags\n1,paid\n", 'line 2, field tags: "paid" must be a list, written as'),
        ("id,total\n,2\n", "line 2, field id: is missing"),
    ],
)
def test_what_cannot_be_read_one_way_is_named(table, content, message):
    with pytest.raises(InputError, match=message):
        answers(table(content))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1234567890123456789, 1], "row 2, field id: .*only 15 digits"),
        (["1", "#N/A"], "row 2, field total: holds a spreadsheet error"),
        (["1", "=1+1"], "row 2, field total: holds a formula with no result"),
    ],
)
def test_a_cell_that_has_lost_its_value_is_not_taken_for_absent(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        answers(write_workbook(tmp_path / "a.xlsx", Data=[["id", "total"], row]))


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ("id,total\n1,2\nTotal,2\n", "If it sums the table"),
        ("id,total\n1.23457E+18,2\n", "a spreadsheet has shortened"),
        ("id,total,day\n1,2,\n", "Every cell of “day” is empty"),
        ("id,total,day\n1,2,\n2,,\n3,,\n", "all are absent: 2."),
        ("id,total,day\n1,2\n", "shorter than the header"),
        (",id,total\n0,1,2\n", "the index that pandas adds"),
        (",id,total\npaid,1,2\n", "under no header"),
    ],
)
def test_what_is_doubtful_gets_a_notice(table, content, notice):
    assert notice in " ".join(read(table(content), load_references, CONTRACT, {})[1])


def test_an_empty_cell_that_needs_a_value_is_named_in_plain_words(table):
    contract = Contract.from_schema(object_of(total={"type": "number"}) | {"required": ["total"]})

    with pytest.raises(InputError, match="line 3, field total: is empty, but needs a value"):
        answers(table("id,total\n1,2\n2,\n"), contract)


def test_a_code_keeps_the_zeros_that_its_sheet_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "shop_name", "total"])
        for row, numbers in enumerate([(7, 123456, 5), (1234, 1234567890, 0.5)], 1):
            for column, code in enumerate(["000", r"00000\-0000", "00"]):
                sheet.write(row, column, numbers[column], book.add_format({"num_format": code}))

    assert answers(tmp_path / "a.xlsx") == {
        "007": {"shop_name": "00012-3456", "total": 5},
        "1234": {"shop_name": "123456-7890", "total": Decimal("0.5")},
    }


def test_a_cell_merged_down_several_rows_stands_in_each(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:D1", "Receipts")
        sheet.write_row("B2", ["id", "shop_name", "total"])
        sheet.write_column("B3", ["a", "b", None, "c"])
        sheet.merge_range("C3:C5", "ACME")
        sheet.write("D3", 1)

    assert answers(tmp_path / "a.xlsx") == {
        "a": {"shop_name": "ACME", "total": 1},
        "b": {"shop_name": "ACME"},
        "c": {},
    }


def test_empty_text_is_absent_only_where_it_can_be_no_value(table):
    line = {"id": "a", "answer": {"shop_name": "", "total": "", "day": " "}}

    assert answers(table(json.dumps(line), "a.jsonl")) == {"a": {"shop_name": ""}}


def test_a_month_that_a_spreadsheet_made_a_day_is_a_month_again(tmp_path):
    contract = Contract.from_schema(object_of(month=TEXT | {"pattern": r"^\d{4}-\d{2}$"}))
    path = write_workbook(tmp_path / "a.xlsx", Data=[["id", "month"], [1, date(2026, 9, 1)]])

    assert answers(path, contract) == {"1": {"month": "2026-09"}}


def test_a_refusal_names_the_sheets_that_were_not_read(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", Cover=[["Made by", "ACME"]], Data=[["id", "total"]])

    with pytest.raises(
        InputError, match=r"Only the sheet “Cover” was read\. Sheets left out: 1, “Data”"
    ):
        answers(path)


def test_a_sheet_and_an_encoding_can_be_chosen(table, tmp_path):
    sheets = {name: [["id", "text"], [1, name]] for name in ("Old", "New")}
    path = write_workbook(tmp_path / "a.xlsx", **sheets)
    russian = table("id,text\n1,Лион\n".encode("cp1251"))

    assert "Only the sheet “Old” was read" in read(path, load_documents)[1][0]
    assert read(path, load_documents, sheet="new")[0]["1"].text == "New"
    assert read(russian, load_documents, encoding="cp1251")[0]["1"].text == "Лион"
    with pytest.raises(InputError, match="it has “Old”, “New”"):
        read(path, load_documents, sheet="Other")
    with pytest.raises(InputError, match="not a known encoding"):
        read(russian, load_documents, encoding="zip")


def test_columns_are_matched_renamed_and_left_out(table):
    path = table("Receipt no,Company,Checked by,total\n1,ACME,John Doe,RM7.42\n")

    found = answers(
        path, renames={"company": "shop_name", "checked by": ""}, columns={"receipt no": "id"}
    )

    assert found == {"1": {"shop_name": "ACME", "total": Decimal("7.42")}}


def test_a_field_can_have_the_name_of_one_of_cotejos_keys(table):
    contract = Contract.from_schema(object_of(id=TEXT, notes=TEXT, total=NUMBER))
    path = table("id,annotator,answer.id,notes,total,ambiguous\n1,John Doe,A-1,Paid,,total\n")

    [found], _notices = read(path, lambda source: list(read_annotations(source, contract, {})))

    assert found.line.id == "1"
    assert [(e.state, e.value) for e in found.entries.values()] == [
        ("value", "A-1"),
        ("value", "Paid"),
        ("ambiguous", None),
    ]


def test_answers_do_not_travel_with_documents_as_metadata(table):
    path = table("id,text,source,shop_name,total,day,tags\n1,ACME,scan,ACME,1,,\n")

    [(_line, found)], _notices = read(path, lambda s: list(s.records(DocumentLine, CONTRACT)))

    assert found.other_keys == {"source": "scan"}


def test_an_empty_output_is_kept_for_its_verdict(table):
    replies, _notices = read(table('id,output,error\n1,"{""a"": 1}",\n2,,timeout\n'), load_outputs)

    assert [(r.text, r.error) for r in replies.values()] == [('{"a": 1}', None), (None, "timeout")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
@pytest.mark.parametrize("header", ["id\ttext", "id\ttext\tfamily"])
def test_a_bare_quote_mark_cannot_swallow_rows_between_tabs(table, header, end):
    lines = header, '1\t"Urgent', "2\tLyon", '3\tA pipe of 5"', "4\tLima"

    with pytest.raises(InputError, match=r"line \d: has a quote mark that joins 3 rows into one"):
        read(table(end.join(lines), "table.tsv"), load_documents)


@pytest.mark.parametrize(
    ("content", "text", "is_doubted"),
    [
        ('id\ttext\n1\t"Dear John,\nLyon"\n', "Dear John,\nLyon", False),
        ('id\ttext\n1\t"""Urgent"" note"\n', '"Urgent" note', False),
        ('id\ttext\n1\t"Item\tPrice\nPen\t5"\n', "Item\tPrice\nPen\t5", True),
        ('id,text\n1,"Urgent\n2,5"\n', "Urgent\n2,5", True),
        ('id,text\n1,"Dear John\nThanks, Jane"\n', "Dear John\nThanks, Jane", False),
        ('id,text\n1,"ACME\nTotal 1,200"\n', "ACME\nTotal 1,200", False),
    ],
)
def test_a_quoted_cell_whose_lines_may_be_rows_is_pointed_out(table, content, text, is_doubted):
    documents, notices = read(table(content), load_documents)

    assert {key: found.text for key, found in documents.items()} == {"1": text}
    assert any(notice.startswith("Line 2 has a quoted cell") for notice in notices) == is_doubted
