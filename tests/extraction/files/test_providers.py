import pytest

from extraction import InputError
from extraction.files.loaders import load_outputs
from extraction.verdicts.syntax import parse_reply
from tests.support.contracts import write_lines
from tests.support.data_files import read

ANSWER = '{"city": "Lyon"}'


def openai(body, status=200):
    return {"id": "batch_req_1", "response": {"status_code": status, "body": body}, "error": None}


def chat(finish_reason="stop", **message):
    return openai({"choices": [{"message": message, "finish_reason": finish_reason}]})


def anthropic(*blocks, stop_reason="end_turn"):
    message = {"content": blocks, "stop_reason": stop_reason}
    return {"result": {"type": "succeeded", "message": message}}


def text(words, kind="text"):
    return {"type": kind, "text": words}


def call(arguments):
    return {"function": {"name": "extract", "arguments": arguments}}


def reply_of(line, tmp_path):
    path = write_lines(tmp_path / "results.jsonl", {"custom_id": "007"} | line)
    return read(path, load_outputs)[0]["007"]


@pytest.mark.parametrize(
    "line",
    [
        chat(content=ANSWER, refusal=None),
        chat(content=None, tool_calls=[call(ANSWER)]),
        openai({"choices": [{"text": ANSWER}]}),
        openai(
            {
                "output": [
                    {"type": "reasoning", "content": [text("{}", "reasoning_text")]},
                    {"type": "message", "content": [text(ANSWER, "output_text")]},
                ]
            }
        ),
        anthropic({"type": "thinking", "thinking": "{}"}, text(ANSWER[:5]), text(ANSWER[5:])),
        anthropic(text("Here."), {"type": "tool_use", "input": {"city": "Lyon"}}),
    ],
)
def test_the_models_answer_is_found(line, tmp_path):
    assert reply_of(line, tmp_path).text == ANSWER


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (chat("length", content="The city"), "truncated"),
        (chat(content=None, refusal="No."), "refused"),
        (chat(content='{"city": "\ud83d"}'), "malformed"),
        (chat(tool_calls=[call(ANSWER), call("{}")]), "malformed"),
        (openai({"error": {"message": "Slow down"}}, 429), "error"),
        (openai(None, 500), "error"),
        (openai({"choices": []}), "error"),
        (
            openai({"output": [], "incomplete_details": {"reason": "max_output_tokens"}}),
            "truncated",
        ),
        ({"response": None, "error": {"code": "batch_expired", "message": "Late"}}, "error"),
        (anthropic(text("The city"), stop_reason="max_tokens"), "truncated"),
        (anthropic(stop_reason="refusal"), "refused"),
        ({"result": {"type": "errored", "error": {"error": {"message": "Busy"}}}}, "error"),
        ({"result": {"type": "canceled"}}, "error"),
        ({"result": {"type": "expired"}}, "error"),
    ],
)
def test_a_failed_line_is_kept_with_its_cause(line, cause, tmp_path):
    assert parse_reply(reply_of(line, tmp_path)).cause == cause


def test_the_file_of_requests_is_told_from_the_results(tmp_path):
    with pytest.raises(InputError, match="use the file of its results"):
        reply_of({"method": "POST", "body": {"messages": []}}, tmp_path)
