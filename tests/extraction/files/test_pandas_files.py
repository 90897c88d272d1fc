"""What pandas writes reads as it was meant."""

import json

import numpy as np
import pandas as pd
import pytest

from extraction import Contract, InputError, evaluate
from extraction.files.loaders import load_documents, load_outputs, load_references
from extraction.files.tables.python_literals import literal_in
from extraction.files.writers import write_csv
from extraction.loop.registries import read_registry
from tests.support.contracts import CASES, NUMBER, TEXT, list_of, object_of
from tests.support.data_files import read

SCHEMA = object_of(zip=TEXT, total=NUMBER, tags=list_of(TEXT), buyer=object_of(name=TEXT))
ANSWERS = {
    "1": {"zip": "40150", "total": 7, "tags": ["paid", "late"], "buyer": {"name": "John Doe"}},
    "2": {"tags": ["paid"]},
}
FRAME = pd.json_normalize([{"id": float(key)} | answer for key, answer in ANSWERS.items()])
FRAME["zip"] = FRAME["zip"].astype(float)


def answers(path):
    found, _notices = read(path, load_references, Contract.from_schema(SCHEMA), {})
    return {key: reference.answer for key, reference in found.items()}


def saved_twice(path):
    FRAME.to_csv(path)
    pd.read_csv(path).to_csv(path)


WRITERS = {
    "index": FRAME.to_csv,
    "index read back": saved_twice,
    "NaN": lambda path: FRAME.to_csv(path, sep="\t", na_rep="NaN"),
    "decimal commas": lambda path: FRAME.to_csv(path, sep=";", decimal=","),
    "tuples": lambda path: FRAME.assign(tags=FRAME.tags.map(tuple)).to_csv(path),
    "by row number": lambda path: FRAME.to_json(path, orient="index"),
    "arrays": lambda path: FRAME.assign(tags=FRAME.tags.map(np.array)).to_csv(path),
    "xlsx": lambda path: FRAME.to_excel(path.open("wb", buffering=0), na_rep="nan"),
    "JSON Lines": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "by id": lambda path: path.write_text(
        json.dumps(FRAME.set_index(FRAME.id.astype(int)).drop(columns="id").to_dict("index"))
    ),
    "records": lambda path: path.write_text(json.dumps(FRAME.to_dict("records"))),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_frame_gives_the_same_references_however_it_was_saved(tmp_path, writer):
    WRITERS[writer](tmp_path / "saved")

    assert answers(tmp_path / "saved") == ANSWERS


@pytest.mark.parametrize("writer", ["index", "NaN", "decimal commas", "arrays", "xlsx"])
def test_a_saved_frame_of_right_outputs_passes(tmp_path, writer):
    WRITERS[writer](tmp_path / "saved")

    assert evaluate(SCHEMA, ANSWERS, tmp_path / "saved").to_dict()["end_to_end"]["passed"] == 2


def test_flattened_outputs_keyed_by_id_are_nested(tmp_path):
    frame = pd.json_normalize([ANSWERS["1"]]).set_axis(["1"])
    frame.to_json(path := tmp_path / "a.json", orient="index")

    assert evaluate(SCHEMA, ANSWERS, path).to_dict()["end_to_end"]["passed"] == 1


def test_a_short_code_in_json_loses_its_point_too(tmp_path):
    FRAME.assign(zip=[7, None]).to_json(tmp_path / "a.json", orient="records")

    assert answers(tmp_path / "a.json")["1"]["zip"] == "7"


@pytest.mark.parametrize(
    ("name", "options", "ids"),
    [("id", {}, ["1", "2"]), ("doc", {"doc": "id"}, ["1", "2"]), ("id", {"id": ""}, ["0", "1"])],
)
def test_the_number_of_a_row_is_not_taken_for_its_id(tmp_path, name, options, ids):
    frame = pd.DataFrame({name: [1, 2], "text": ["a", "b"], "output": ["{}", "[]"]})
    frame.to_json(path := tmp_path / "a.json", orient="index")

    assert list(read(path, load_documents, columns=options)[0]) == ids
    assert list(read(path, load_outputs, columns=options)[0]) == ids


@pytest.mark.parametrize(
    ("schema", "values"),
    [
        (object_of(id=TEXT), [{"id": "A-1"}, {"id": "A-2"}]),
        (SCHEMA, [{"id": "A-1"}, {"zip": "1"}]),
        (SCHEMA, [{"id": "chatcmpl-1", "choices": [{"message": {"content": "{}"}}]}] * 2),
    ],
)
def test_an_id_that_is_the_models_names_no_document(tmp_path, schema, values):
    (path := tmp_path / "a.json").write_text(json.dumps(dict(enumerate(values))))

    assert list(read(path, load_outputs, Contract.from_schema(schema))[0]) == ["0", "1"]


@pytest.mark.parametrize("orient", ["columns", "split", "table"])
def test_other_layouts_of_json_say_how_to_save_the_frame(tmp_path, orient):
    FRAME.to_json(tmp_path / "a.json", orient=orient)

    with pytest.raises(InputError, match='orient="records"'):
        answers(tmp_path / "a.json")


def test_a_timestamp_has_a_space_where_the_standard_has_a_letter(tmp_path):
    schema = object_of(at=TEXT | {"format": "date-time"})
    path, right = tmp_path / "a.csv", {"d1": {"at": "2026-03-04T10:05:00Z"}}
    pd.DataFrame({"id": ["d1"], "at": [pd.Timestamp(right["d1"]["at"])]}).to_csv(path)

    for sides in (right, path), (path, right):
        assert evaluate(schema, *sides).to_dict()["end_to_end"]["passed"] == 1


def test_nan_beside_an_output_is_no_error(tmp_path):
    line = {"id": 1.0, "output": json.dumps(ANSWERS["1"]), "error": float("nan")}
    (tmp_path / "a.jsonl").write_text(json.dumps(line))

    assert evaluate(SCHEMA, ANSWERS, tmp_path / "a.jsonl").to_dict()["end_to_end"]["passed"] == 1


def test_the_case_of_pandas():
    assert answers(CASES / "files/pandas.csv") == {
        "1": {"zip": "40150", "tags": ["paid", "late"], "buyer": {"name": "John Doe"}},
        "2": {"buyer": {"name": "Jane Doe"}},
    }


def test_an_unnamed_index_holds_the_ids_unless_it_may_only_count_rows(tmp_path):
    frame = pd.DataFrame({"total": [7]}, index=["d1"])
    frame.to_csv(tmp_path / "ids.csv")
    frame.reset_index(drop=True).to_csv(tmp_path / "count.csv")

    assert list(answers(tmp_path / "ids.csv")) == ["d1"]
    assert evaluate(SCHEMA, frame, {"d1": {"total": 7}}).to_dict()["end_to_end"]["passed"] == 1
    with pytest.raises(InputError, match="no column “id”, only “Unnamed: 0”"):
        answers(tmp_path / "count.csv")


def test_ids_that_are_meant_to_end_in_a_zero_keep_it(tmp_path):
    (tmp_path / "typed.csv").write_text("id,text\n1.0,a\n1.1,b\n")
    with (tmp_path / "exported.csv").open("wb") as file:
        write_csv(file, ["id", "text", "family"], [{"id": "1.0", "text": "NaN", "family": "nan"}])

    exported = read(tmp_path / "exported.csv", load_documents)[0]["1.0"]

    assert list(read(tmp_path / "typed.csv", load_documents)[0]) == ["1.0", "1.1"]
    assert (exported.text, exported.family) == ("NaN", "nan")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("['a' \"b's\"\n 'c, d']", ["a", "b's", "c, d"]),
        ("[ 1 -2  3]", [1, -2, 3]),
        (
            "[{'a': nan, 'b': np.int64(2)} {'a': 'nan', 'b': np.True_}]",
            [{"a": None, "b": 2}, {"a": "nan", "b": True}],
        ),
        (
            "{'a': array(['x', 'y'], dtype=object), 'b': Decimal('1.50')}",
            {"a": ["x", "y"], "b": "1.50"},
        ),
        (
            "[{'on': datetime.date(2026, 3, 4), 'kind': <Kind.PAID: 'paid'>}]",
            [{"on": "2026-03-04", "kind": "paid"}],
        ),
        ("[datetime.datetime(2026, 3, 4, 10, 5)]", ["2026-03-04T10:05:00"]),
        ("[datetime.date(2026, 13, 4)]", None),
        ("('a')", None),
        ("[paid late]", None),
        ("[1 2 ... 9]", None),
        ("[print('a')]", None),
    ],
)
def test_python_and_numpy_spell_lists_their_own_way(text, value):
    assert literal_in(text) == value


def test_a_registry_is_not_keyed_by_the_index(tmp_path):
    pd.DataFrame({"city": ["A Coruña"]}).to_csv(tmp_path / "a.csv", encoding="cp1252")

    rows = read_registry(tmp_path / "a.csv", "a.csv", "cp1252", pytest.fail)

    assert rows == {"a coruña": {"city": "A Coruña"}}
