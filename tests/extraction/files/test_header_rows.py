"""No row of a table vanishes unmentioned."""

import pytest

from extraction import InputError
from extraction.files.loaders import load_documents
from tests.support.contracts import CASES
from tests.support.data_files import read, write_workbook

COLUMNS = {"Código": "id", "Contenido": "text"}


def names(source):
    return source.container.names()[:2]


@pytest.mark.parametrize(
    ("name", "count", "notices"),
    [
        ("header-lookalike.csv", 5, []),
        ("title-two-cells.csv", 3, ["above the header were left out: 1 (1: “Exportado: | 05/01"]),
        (
            "header-unnamed.csv",
            3,
            ["left out: 1 (1: “Informe”)", "no header were left out: 3 (C3,"],
        ),
    ],
)
def test_the_header_is_found_before_and_after_its_columns_are_matched(name, count, notices):
    documents, said = read(CASES / "files" / name, load_documents, columns=COLUMNS)

    assert read(CASES / "files" / name, names)[0] == list(COLUMNS)
    assert len(documents) == count
    assert all(part in text for part, text in zip(notices, said, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "Código;Contenido\nd1;ID\nd2;Visa\n",
        "Código;Contenido;Tipo;País\nd1;a;b;c\nd2;a;b;c\nd3;Text;ID;c\n",
        "Informe;ACME\nCódigo;Contenido;Tipo\nc1;uno;ok\nc2;dos;ok\n",
        "Exportado;05/01/2026\nCódigo;Contenido\nuno;a\ndos;b\n",
        "ID:;77\n\nCódigo;Contenido;2025;2026\na1;uno;1;2\na2;dos;3;4\n",
    ],
)
def test_neither_a_title_nor_data_is_taken_for_the_header(tmp_path, content):
    (tmp_path / "a.csv").write_text(content, "utf-8")

    assert read(tmp_path / "a.csv", names)[0] == list(COLUMNS)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_the_header_can_be_named_by_its_number(tmp_path, name):
    rows = [["id", "text"], *[["old", "a"]] * 60, [], ["ID", "Text"], ["1", "b"]]
    (tmp_path / "a.csv").write_text("\n".join(map(";".join, rows)))
    write_workbook(tmp_path / "a.xlsx", Data=rows)

    documents, [notice] = read(tmp_path / name, load_documents, header_row=63)

    assert list(documents) == ["1"]
    assert "left out: 61 (1: “id | text”, 2: “old | a”" in notice
    for number in 62, 99:
        with pytest.raises(InputError, match=f"{number}: is empty, so it cannot be the header"):
            read(tmp_path / name, load_documents, header_row=number)


def test_short_rows_and_repeated_headers_are_counted_and_named(tmp_path):
    short = "".join(f"{number},a\n" for number in range(12))
    (tmp_path / "a.csv").write_text(f"id,text,family\n{short}id,text,family\n")

    notices = read(tmp_path / "a.csv", load_documents)[1]

    assert notices[0].endswith("empty: 12 (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, …).")
    assert notices[1].endswith("repeat the header were left out: 1 (14).")


@pytest.mark.parametrize(
    "texts", [['"Urgent', "Lyon", "Lima"], ['"Urgent" note', '"Lyon"'], ['"a', 'b" c', "d"]]
)
def test_quote_marks_are_text_between_tabs_where_they_do_not_pair(tmp_path, texts):
    rows = (f"{number}\t{text}\n" for number, text in enumerate(texts))
    (tmp_path / "a.tsv").write_text("id\ttext\n" + "".join(rows))

    documents, [notice] = read(tmp_path / "a.tsv", load_documents)

    assert [document.text for document in documents.values()] == texts
    assert "unpaired quote marks" in notice
