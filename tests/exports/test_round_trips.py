"""Whatever a project holds, each export brings it back unchanged."""

import csv
import io
import zipfile
from decimal import Decimal

import openpyxl
import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.jsontext import same_json
from tests.support import cast
from tests.support.contracts import list_of, object_of, quick
from tests.support.steps import essentials, export_bytes, exported, import_bytes
from tests.support.versions import archive_of, release

AWKWARD = [
    *("", " ", '""', "'", "=1+1", "'=1", "+34", "-", "@a", "\t=", '="007"', "007", "NA", "null"),
    *("true", "1.234", "45123", "03/04/2026", "1234567890123456789", "[1]", '"a"', "a,b;c", " a "),
    *("a\r\nb", "\f\x1f\u2028\ufeff", "_x000D_", "_x0041_x0042_", "<r>a</r>", "é😀", "sep=;", "id"),
]
characters = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
texts = st.sampled_from(AWKWARD) | st.text(characters, max_size=8)
numbers = (
    st.sampled_from([Decimal("1.234"), Decimal("-4302.50"), Decimal("1E-30"), 10**19 + 1])
    | st.integers()
    | st.decimals(allow_nan=False, allow_infinity=False, places=3)
)
anything = st.recursive(
    texts | numbers | st.booleans(),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=2) | st.dictionaries(texts, inner, max_size=2)
    ),
    max_leaves=3,
)
FIELDS = {
    "name": ({"type": ["string", "null"]}, texts),
    "day": ({"type": ["string", "null"], "x-compare": "date"}, texts),
    "total": ({"type": ["number", "null"]}, numbers),
    "paid": ({"type": ["boolean", "null"]}, st.booleans()),
    "grade": ({"enum": [1, "1", "true", True, None]}, st.sampled_from([1, "1", "true", True])),
    "tags": (list_of({"type": "string"}), st.lists(texts, max_size=2)),
    "=free": ({}, anything),
    # Names that a table also uses for something else.
    "id": ({"type": ["string", "null"]}, texts),
    "Notes": ({"type": ["string", "null"]}, texts),
}
SCHEMA = object_of(**{name: schema for name, (schema, _) in FIELDS.items()}) | {"x-locale": "es-ES"}
answers = st.fixed_dictionaries(
    {name: st.none() | values for name, (_, values) in FIELDS.items()},
    optional={"undeclared": anything},
)
own_keys = st.sampled_from(["answer", "evidence", "metadata", "Name", "text", "source"]) | texts
cases = st.fixed_dictionaries(
    {
        "id": texts.filter(str.strip),
        "text": texts,
        "family": texts,
        "metadata": st.dictionaries(own_keys, anything, max_size=3),
        "answer": answers,
        "unlabelled": st.lists(st.sampled_from(["name", "total"]), unique=True),
        "ambiguous": st.lists(st.just("day"), max_size=1),
        "notes": texts,
    }
)


def project_of(found):
    project = cast.new_project(SCHEMA)
    keys = "id", "text", "family", "metadata"
    cast.upload(project, "documents", [{key: case[key] for key in keys} for case in found])
    cast.upload(project, "annotations", [case | {"annotator": "John Doe"} for case in found])
    cast.upload(project, "references", found)
    return project


@settings(quick, max_examples=4)
@given(found=st.lists(cases, min_size=10, max_size=10, unique_by=lambda case: case["id"]))
def test_every_export_imports_again_unchanged(db, found):
    with transaction.atomic():
        project = project_of(found)
        for file_format in "jsonl", "csv", "xlsx":
            copy = cast.new_project(SCHEMA, slug=file_format)
            files = {
                kind: export_bytes(project, kind, file_format)
                for kind in ("documents", "annotations", "gold")
            }
            import_bytes(copy, "documents", files["gold"])
            assert import_bytes(copy, "documents", files["documents"]).unchanged == len(found)
            import_bytes(copy, "annotations", files["annotations"])
            import_bytes(copy, "references", files["gold"])

            for kind in files:
                again, before = essentials(copy, kind), essentials(project, kind)
                assert again == before
                assert same_json(again, before)
        transaction.set_rollback(True)


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_every_awkward_text_and_a_very_long_one_come_back(project, file_format):
    cast.add_documents(project, *AWKWARD, "😀 long " * 10_000)

    summary = import_bytes(project, "documents", export_bytes(project, "documents", file_format))

    assert (summary.added, summary.unchanged) == (0, len(AWKWARD) + 1)


def test_a_spreadsheet_finds_no_formula_and_exact_numbers(db):
    answer = {
        "name": "=1+1",
        "day": "@a",
        "id": "-1",
        "total": Decimal("-4302.50"),
        "=free": 10**19,
    }
    project = project_of(
        [{"id": "+34", "text": "é", "family": "", "metadata": {}, "answer": answer}]
    )
    columns = "id", "text", "name", "day", "answer.id", "total"

    [row] = csv.DictReader(io.StringIO(export_bytes(project, "gold", "csv").decode("utf-8-sig")))
    header, cells = openpyxl.load_workbook(io.BytesIO(export_bytes(project, "gold", "xlsx"))).active
    sheet = {name.value: cell for name, cell in zip(header, cells, strict=True)}

    assert [row[name] for name in columns] == ["'+34", "é", "'=1+1", "'@a", "'-1", "-4302.50"]
    assert [sheet[name].value for name in columns] == ["+34", "é", "=1+1", "@a", "-1", -4302.5]
    assert row["'=free"] == sheet["=free"].value == str(10**19)
    assert "f" not in {cell.data_type for cell in (*header, *cells)}


@pytest.mark.parametrize(
    ("kind", "export"), [("references", "gold"), ("annotations", "annotations")]
)
def test_a_number_keeps_its_own_digits_after_an_equal_one(db, kind, export):
    project, spelt = cast.new_project(object_of(total={"type": "number"})), ["12.5", "12.50"]
    lines = [
        {"id": total, "text": total, "annotator": "John Doe", "answer": {"total": Decimal(total)}}
        for total in spelt
    ]
    cast.upload(project, "documents", lines)
    cast.upload(project, kind, lines)

    assert [str(line["answer"]["total"]) for line in exported(project, export)] == spelt


def test_a_release_loads_with_pandas_and_datasets(db, tmp_path, monkeypatch):
    """The two splits differ in every way that trips a guess at their types."""
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets
    import pandas

    project = cast.new_project(object_of(day={}, total={"type": "number"}))
    evidence = {"day": [{"start": 0, "end": 4}]}
    lines = [
        {"id": "007", "text": "Café", "answer": {"day": "2026-09-25", "total": 9}},
        {"id": "008", "text": "Lima", "answer": {"total": Decimal("4302.55")}},
        {"id": "a", "text": "1 May", "answer": {"day": "1 May"}, "unlabelled": ["total"]}
        | {"split": "test", "family": "odd", "evidence": evidence, "page": 3},
    ]
    cast.upload(project, "documents", lines)
    cast.upload(project, "references", lines)
    frozen = release(cast.join(project, "Mary Major", "manager"))
    zipfile.ZipFile(io.BytesIO(archive_of(frozen))).extractall(tmp_path / "v1")

    frame = pandas.read_json(tmp_path / "v1/dev.jsonl", lines=True, dtype=False, precise_float=True)
    loaded = datasets.load_dataset(str(tmp_path / "v1"))
    alone = datasets.load_dataset("json", data_files=str(tmp_path / "v1/test.jsonl"))

    for dev in frame, loaded["dev"]:
        assert list(dev["id"]) == ["007", "008"]
        assert list(dev["answer"]) == [lines[0]["answer"], {"day": None, "total": 4302.55}]
    for [row] in loaded["test"], alone["train"]:
        assert (row["unlabelled"], row["metadata"]) == (["total"], {"page": 3})
        assert row["evidence"]["day"][0]["quote"] == "1 Ma"
