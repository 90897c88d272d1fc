"""The same outputs and references give the same report, whatever shape they come in."""

import json
import sys
import zipfile

import pandas as pd
import polars as pl
import pytest
from openai.types.chat import ChatCompletion
from pydantic import create_model

from extraction import InputError, evaluate, judge
from tests.support.contracts import object_of, write_lines

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
SCHEMA = object_of(
    shop=TEXT,
    zip=TEXT,
    total=NUMBER,
    paid={"type": "boolean"},
    day=TEXT | {"format": "date"},
    tags={"type": "array", "items": TEXT},
    buyer=object_of(name=TEXT, city=TEXT),
) | {"additionalProperties": False}
REFERENCES = {
    "007": {
        "shop": "ACME",
        "zip": "01234",
        "total": 7.42,
        "paid": True,
        "day": "2026-03-04",
        "tags": ["paid", "late"],
        "buyer": {"name": "John Doe", "city": "Lyon"},
    },
    "b": {"shop": "Café Doe", "total": 1200, "paid": False, "buyer": {"name": "Jane Doe"}},
    "c": {"shop": "ACME", "total": 3},
}
OUTPUTS = REFERENCES | {"c": {"shop": "ACME", "total": 30, "zip": "9"}}


def flat(answers):
    return [{"id": key} | answer for key, answer in answers.items()]


def frame(answers):
    return pd.DataFrame(flat(answers))


def dotted(answers):
    return pd.json_normalize(flat(answers))


def folder(path, answers):
    path.mkdir()
    for key, answer in answers.items():
        text = answer if isinstance(answer, str) else json.dumps(answer, indent=2)
        (path / f"{key}.json").write_text(text, "utf-8")
    return path


def archive(path, answers):
    with zipfile.ZipFile(path, "w") as file:
        for key, answer in answers.items():
            file.writestr(f"run/{key}.json", json.dumps(answer))
    return path


def written(path, text):
    path.write_text(text, "utf-8")
    return path


def saved(write):
    def make(path, answers):
        write(path, answers)
        return path

    return make


SHAPES = {
    "mapping": lambda path, answers: answers,
    "flat list": lambda path, answers: flat(answers),
    "records with NaN": lambda path, answers: frame(answers).to_dict("records"),
    "pandas": lambda path, answers: frame(answers),
    "pandas by index": lambda path, answers: frame(answers).set_index("id"),
    "pandas, dotted": lambda path, answers: dotted(answers),
    "records, dotted": lambda path, answers: dotted(answers).to_dict("records"),
    "lines, dotted": saved(
        lambda path, answers: dotted(answers).to_json(path, orient="records", lines=True)
    ),
    "pandas, typed": lambda path, answers: frame(answers).astype(
        {"day": "datetime64[ns]", "total": "float32", "paid": "boolean"}
    ),
    "polars": lambda path, answers: pl.DataFrame(flat(answers)),
    "polars, lazy": lambda path, answers: pl.LazyFrame(flat(answers)),
    "folder": folder,
    "zip": archive,
    "keyed": lambda path, answers: written(path, json.dumps(answers)),
    "keyed, indented": lambda path, answers: written(path, json.dumps(answers, indent=2)),
    "flat lines": lambda path, answers: write_lines(path, *flat(answers)),
    "flat array": lambda path, answers: written(path, json.dumps(flat(answers))),
    "csv": saved(lambda path, answers: frame(answers).to_csv(path, index=False)),
    "parquet": saved(lambda path, answers: frame(answers).to_parquet(path)),
}


def figures(report):
    return {key: value for key, value in report.to_dict().items() if key != "syntax_tested"}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_report_of_plain_lines(shape, tmp_path):
    references = [{"id": key, "answer": answer} for key, answer in REFERENCES.items()]
    outputs = [{"id": key, "output": json.dumps(answer)} for key, answer in OUTPUTS.items()]
    expected = figures(evaluate(SCHEMA, references, outputs))
    assert (expected["end_to_end"]["passed"], expected["recall"]["of"]) == (2, 15)

    make = SHAPES[shape]

    assert figures(evaluate(SCHEMA, make(tmp_path / "r", REFERENCES), outputs)) == expected
    assert figures(evaluate(SCHEMA, references, make(tmp_path / "o", OUTPUTS))) == expected


def causes(outputs, schema=SCHEMA, references=REFERENCES, **options):
    return evaluate(schema, references, outputs, sample=True, **options).to_dict()["errors"]


def test_a_files_text_is_the_raw_output(tmp_path):
    path = folder(tmp_path / "run", {"007": '{"shop": "AC', "b": "```json\n{}\n```", "c": ""})
    assert causes(path) == {"truncated": 1, "wrapped": 1, "empty": 1}


def test_a_broken_reference_is_named_by_its_file_or_its_id(tmp_path):
    with pytest.raises(InputError, match=r"gold/b\.json: is not valid JSON"):
        evaluate(SCHEMA, folder(tmp_path / "gold", REFERENCES | {"b": "{"}), OUTPUTS)
    with pytest.raises(InputError, match="references, id “b”, field total"):
        evaluate(SCHEMA, REFERENCES | {"b": {"total": "some"}}, OUTPUTS)
    with pytest.raises(InputError, match="cut short"):
        evaluate(SCHEMA, written(tmp_path / "a.json", json.dumps(REFERENCES)[:-9]), OUTPUTS)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("3,", {}),
        ("$3.00,", {}),
        ("three,", {"wrong_type": 1}),
        ("3,[oops", {"wrong_type": 1}),
        ("3,['a' 'b']", {"wrong_value": 1}),
    ],
)
def test_a_cell_is_typed_by_the_contract_or_gets_a_verdict(cells, expected, tmp_path):
    assert causes(written(tmp_path / "a.csv", f"id,shop,total,tags\nc,ACME,{cells}\n")) == expected


def test_a_programs_three_decimals_are_not_thousands(tmp_path):
    path = written(tmp_path / "a.csv", "id,total\n1,1.459\n")
    assert causes(path, references={"1": {"total": 1.459}}) == {}


def test_a_fault_beside_the_id_is_the_models(tmp_path):
    lines = (
        '{"id": "c", "total": Infinity}',
        '{"id": "b", "error": "timeout"}',
        '{"id": "007", "x": 1}',
    )
    found = causes(write_lines(tmp_path / "a.jsonl", *lines))
    assert found == {"malformed": 1, "error": 1, "extra_field": 1}


def test_a_blank_dotted_key_is_null_where_its_field_must_be_there():
    buyer = object_of(name=TEXT, city={"type": ["string", "null"]}) | {"required": ["city"]}
    answers = {"a": {"buyer": {"name": "John Doe", "city": None}}, "b": {"buyer": {"city": "Lyon"}}}
    records = dotted(answers).to_dict("records")
    assert causes(records, object_of(buyer=buyer), records) == {}


def test_keys_left_out_of_references_beside_their_ids_are_named_once():
    lines = [{"id": 1, "total": 3, "checked": True}, {"id": 2, "total": 3, "page": 1, "text": "3"}]
    report = evaluate(object_of(total=NUMBER), lines, {1: {"total": 3}})
    assert report.notices == ["Not in the contract, so left out: “checked”, “page”."]


@pytest.mark.parametrize("answer", ['{"total": 3}', create_model("Receipt", total=int)(total=3)])
def test_a_list_of_answers_with_no_ids_is_told_how_to_get_them(answer):
    with pytest.raises(InputError, match=r"^outputs: is a list with no ids.*dict\(zip\(ids"):
        evaluate(SCHEMA, REFERENCES, [answer, answer])


def test_a_wide_line_with_its_id_last_is_no_set_of_ids(tmp_path):
    answer = {f"f{number}": "a" for number in range(80)}
    path = write_lines(tmp_path / "a.jsonl", answer | {"id": 1})
    assert causes(path, object_of(**dict.fromkeys(answer, TEXT)), {1: answer}) == {}


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return ChatCompletion(
        id="chatcmpl-1", object="chat.completion", created=1, model="m", choices=[choice]
    )


def message(*content, stop_reason="end_turn"):
    kind = {"id": "msg_1", "type": "message", "role": "assistant"}
    return kind | {"content": list(content), "stop_reason": stop_reason}


RIGHT = json.dumps(REFERENCES["c"])
TEXT_PART = {"type": "output_text", "text": RIGHT}


def langchain(content, **others):
    return {"type": "ai", "content": content, "response_metadata": {}, "tool_calls": []} | others


def ollama(done_reason="stop", **said):
    return {"done": True, "done_reason": done_reason, "message": {"role": "assistant"} | said}


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (completion(RIGHT).model_dump(), None),
        (completion("The shop", "length").model_dump(), "truncated"),
        (message({"type": "text", "text": RIGHT}), None),
        (message({"type": "tool_use", "input": REFERENCES["c"]}), None),
        (message(stop_reason="refusal"), "refused"),
        ({"object": "response", "output": [{"type": "message", "content": [TEXT_PART]}]}, None),
        (completion(RIGHT).choices[0].message.model_dump(), None),
        ({"role": "assistant", "content": None, "refusal": "No."}, "refused"),
        (langchain(RIGHT, usage_metadata={"input_tokens": 3}), None),
        (
            langchain([{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": RIGHT}]),
            None,
        ),
        (langchain("", tool_calls=[{"args": REFERENCES["c"]}]), None),
        (langchain("", invalid_tool_calls=[{"args": '{"shop": "AC'}]), "truncated"),
        (langchain("The shop", response_metadata={"stop_reason": "max_tokens"}), "truncated"),
        (ollama(content=RIGHT, thinking="{}"), None),
        (ollama(content="", tool_calls=[{"function": {"arguments": REFERENCES["c"]}}]), None),
        (ollama("length", content="The shop"), "truncated"),
    ],
)
def test_a_stored_response_is_opened_wherever_it_is(response, cause, tmp_path):
    # Fields named like a response's own keys do not make it a row of fields.
    schema = SCHEMA | {"properties": SCHEMA["properties"] | {"type": TEXT, "model": TEXT}}
    for outputs in (
        {"c": response},
        [response | {"id": "c"}],
        [response | {"custom_id": "c"}],
        [response | {"metadata": {"id": "c"}}],
        [{"id": "c", "response": response}],
        [{"custom_id": "c", "response": response}],
        [{"id": "c", "output": response}],
        pd.DataFrame({"id": ["c"], "output": [json.dumps(response)]}),
        folder(tmp_path / "run", {"c": response}),
    ):
        assert causes(outputs, schema) == ({cause: 1} if cause else {})
    assert judge(schema, response, REFERENCES["c"]).cause == cause


def test_an_sdks_own_object_is_an_output():
    assert causes({"c": completion(RIGHT)}) == {}
    assert causes({"c": completion(RIGHT).choices[0].message}) == {}


def test_a_model_that_writes_a_message_around_its_answer_breaks_the_contract():
    assert causes({"c": json.dumps({"role": "assistant", "content": RIGHT})}) == {"extra_field": 1}


def test_a_field_that_holds_a_message_is_no_response():
    answer = {"last": {"role": "assistant", "content": "Hello", "tool_calls": []}}
    assert causes(flat({1: answer}), object_of(last={"type": "object"}), {1: answer}) == {}


@pytest.mark.parametrize("make", [list, pd.DataFrame])
@pytest.mark.parametrize(
    ("name", "line", "said"),
    [
        ("output", {"id": 1, "output": "x", "total": 3}, "read as the contract's field"),
        ("output", {"id": 1, "output": '{"output": "x", "total": 3}'}, "whole output"),
        ("output", {"id": 1, "answer.output": "x", "total": 3}, None),
        ("model", {"id": 1, "model": "x", "total": 3}, "read as the contract's field"),
        ("id", {"id": 1, "answer.id": "x", "total": 3}, None),
        ("id", {"file": 1, "id": "x", "total": 3}, "read as the contract's field"),
        ("answer", {"id": 1, "answer": "x", "total": 3}, None),
    ],
)
def test_a_field_named_like_a_key_is_never_guessed_in_silence(name, line, said, make):
    schema = object_of(total=NUMBER, **{name: TEXT})
    column = {"file": "id"} if "file" in line else {}
    references = [{"id": 1, "answer": {name: "x", "total": 3}}]

    report = evaluate(schema, references, make([line]), column=column)

    assert report.to_dict()["end_to_end"]["passed"] == 1
    assert [said in notice for notice in report.notices] == ([True] if said else [])
    if "total" in line:
        as_references = evaluate(schema, make([line]), {1: references[0]["answer"]}, column=column)
        assert as_references.to_dict()["recall"]["passed"] == 2


@pytest.mark.parametrize("make", [list, pd.DataFrame])
def test_one_id_may_be_both_the_documents_and_a_field(make):
    schema = object_of(id=TEXT, total=NUMBER) | {"required": ["id"]}
    report = evaluate(schema, {"a": {"id": "a", "total": 3}}, make([{"id": "a", "total": 3}]))
    assert report.to_dict()["end_to_end"]["passed"] == 1
    assert "both the document's id and the contract's field" in report.notices[0]


def test_parquet_names_its_extra_or_its_damage(tmp_path, monkeypatch):
    path = SHAPES["parquet"](tmp_path / "a.parquet", OUTPUTS)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="is damaged"):
        evaluate(SCHEMA, REFERENCES, path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"extra \[parquet\]"):
        evaluate(SCHEMA, REFERENCES, path)


def test_a_list_at_the_root_is_an_answer_too(tmp_path):
    schema = {"type": "array", "items": object_of(shop=TEXT)}
    answers = {"a": [{"shop": "ACME"}], "b": []}
    for name in "mapping", "folder", "keyed":
        data = SHAPES[name](tmp_path / name, answers)
        assert evaluate(schema, data, data).to_dict()["end_to_end"]["passed"] == 2
