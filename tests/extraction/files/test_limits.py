import zipfile

import openpyxl
import pytest
import xlsxwriter

from extraction import Contract, InputError, limits
from extraction.files.loaders import load_documents
from tests.support.data_files import read, write_workbook


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)

    with pytest.raises(InputError, match="larger than 4 GiB"):
        read(tmp_path / "huge.csv", load_documents)


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.jsonl", '{"id": 1, "text": "%s"}'),
        ("a.json", '[{"id": 1, "text": "%s"}]'),
        ("a.csv", "id,text\n1,%s"),
    ],
)
def test_a_record_has_a_greatest_length(tmp_path, monkeypatch, name, layout):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 1000)
    (tmp_path / name).write_text(layout % ("a" * 200_000))

    with pytest.raises(InputError, match="longer than 1000 characters"):
        read(tmp_path / name, load_documents)


def test_metadata_has_a_greatest_depth(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 1, "text": "a", "x": ' + "[" * 150 + "]" * 150 + "}")

    with pytest.raises(InputError, match="nested more than 100 levels"):
        read(tmp_path / "a.jsonl", load_documents)


def test_a_workbook_has_a_greatest_unpacked_size(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", Data=[["id", "text"], [1, "a"]])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/padding.xml", "")
        archive.getinfo("xl/padding.xml").file_size = limits.MAX_UNPACKED_BYTES

    with pytest.raises(InputError, match="unpacks to more than 1 GiB"):
        read(path, load_documents)


def test_a_shared_text_counts_for_each_cell_that_has_it(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_TEXT_BYTES", 200_000)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["a" * 30_000] * 10)

    with pytest.raises(InputError, match="MB of text"):
        read(tmp_path / "a.xlsx", load_documents)


def test_a_sheet_has_a_greatest_number_of_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 10)
    path = write_workbook(tmp_path / "a.xlsx", Data=[["id", "text"], *[[1, "a"]] * 5])

    with pytest.raises(InputError, match="spans more than 10 cells"):
        read(path, load_documents)


@pytest.mark.parametrize("place", ["XFD9999", "B1000000"])
def test_a_stray_cell_far_away_is_named_before_the_sheet_is_laid_out(tmp_path, place):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[place] = "id", "stray"
    book.save(tmp_path / "a.xlsx")

    with pytest.raises(InputError, match=f"far from the others: the sheet reaches {place}[.]"):
        read(tmp_path / "a.xlsx", load_documents)


@pytest.mark.parametrize(
    ("first", "next_level"),
    [("a" * 9999, "[*a{n}, *a{n}]"), ("{k: v}", "{{<<: [*a{n}, *a{n}]}}")],
    ids=["long text", "merges"],
)
def test_yaml_aliases_are_measured_before_they_are_unfolded(tmp_path, first, next_level):
    levels = (f"a{n + 1}: &a{n + 1} {next_level.format(n=n)}" for n in range(40))
    (tmp_path / "c.yaml").write_text("\n".join([f"a0: &a0 {first}", *levels]))

    with pytest.raises(InputError, match="unfolds, through its aliases"):
        Contract.load(tmp_path / "c.yaml")
