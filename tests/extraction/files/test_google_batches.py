import json

import pytest

from extraction import InputError, evaluate
from extraction.files.lines import OutputLine
from extraction.files.loaders import load_outputs
from extraction.files.spend import spend_of
from extraction.verdicts.syntax import parse_reply
from tests.support.contracts import CASES, TEXT, contract_of, list_of, write_lines
from tests.support.data_files import read

CONTRACT = contract_of(total={"type": "number"})
TOTAL = {"text": '{"total": 7}'}
REQUEST = {"contents": [{"role": "user", "parts": [{"text": "ACME owes 7."}]}]}


def response(*parts, reason="STOP", **more):
    content = {"role": "model", "parts": parts}
    return {"candidates": [{"content": content, "finishReason": reason}]} | more


def outcomes(path, contract=CONTRACT, **hints):
    replies, _notices = read(path, load_outputs, contract, **hints)
    parsed = {key: parse_reply(reply) for key, reply in replies.items()}
    return {key: found.cause or found.value for key, found in parsed.items()}


@pytest.mark.parametrize(
    ("name", "outcome"),
    [*((name, {"total": 7}) for name in ("gemini", "vertex", "phase")), ("window", "truncated")],
)
def test_the_cases(name, outcome):
    assert outcomes(CASES / f"batch/{name}.jsonl") == {"d1": outcome}


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        ({"response": response({"text": "{}", "thought": True}, TOTAL)}, {"total": 7}),
        ({"response": response({"text": '{"total"'}, {"text": ": 7}"})}, {"total": 7}),
        ({"response": response({"functionCall": {"args": {"total": 7}}})}, {"total": 7}),
        ({"response": response({"text": "{}", "thought": True}, reason="MAX_TOKENS")}, "truncated"),
        ({"response": {"candidates": [{"finishReason": "RECITATION"}]}}, "refused"),
        ({"response": response(reason="PROHIBITED_CONTENT")}, "refused"),
        ({"response": {"promptFeedback": {"blockReason": "OTHER"}}}, "refused"),
        ({"response": response(reason="MALFORMED_FUNCTION_CALL")}, "error"),
        ({"response": response()}, "empty"),
        ({"response": {}}, "error"),
        ({"error": {"code": 3, "message": "Invalid argument."}}, "error"),
        ({"status": {"code": 13, "message": "Internal error."}}, "error"),
    ],
)
@pytest.mark.parametrize("echo", [{}, {"request": REQUEST, "status": ""}], ids=["gemini", "vertex"])
def test_each_kind_of_result(tmp_path, echo, result, outcome):
    path = write_lines(tmp_path / "results.jsonl", {"key": "d1"} | echo | result)

    assert outcomes(path) == {"d1": outcome}


def test_the_id_is_found_wherever_a_request_can_carry_it(tmp_path):
    done = {"status": "", "processed_time": "2026-05-05T10:00:00Z", "response": response(TOTAL)}
    claude = {"type": "message", "role": "assistant", "content": [{"type": "text"} | TOTAL]}
    dumped = {"candidates": [{"content": {"parts": [TOTAL | {"function_call": None}]}}]}
    path = write_lines(
        tmp_path / "predictions.jsonl",
        done | {"id": "a", "request": REQUEST},
        done | {"request": REQUEST | {"labels": {"doc_id": "b"}}},
        done | {"custom_id": "c", "response": claude},
        done | {"key": "d", "response": json.dumps(response(TOTAL))},
        {"metadata": {"key": "e"}, "response": response(TOTAL), "error": None},
        {"id": "f", "output": dumped | {"usage_metadata": None}},
    )

    assert outcomes(path) == {key: {"total": 7} for key in "abcdef"}


def test_a_failed_request_keeps_its_reason(tmp_path):
    line = {"key": "d1", "request": REQUEST, "status": "Bad Request: too long", "response": {}}

    replies, _notices = read(write_lines(tmp_path / "out.jsonl", line), load_outputs, CONTRACT)

    assert replies["d1"].error == "Bad Request: too long"


def test_results_with_no_id_and_requests_are_refused(tmp_path):
    line = {"request": REQUEST | {"labels": {"row": "d1"}}}
    results = write_lines(tmp_path / "out.jsonl", line | {"response": response(TOTAL)})

    assert outcomes(results, columns={"row": "id"}) == {"d1": {"total": 7}}
    with pytest.raises(InputError, match="does not name its document"):
        outcomes(results)
    with pytest.raises(InputError, match="holds a batch's requests"):
        outcomes(write_lines(tmp_path / "in.jsonl", line | {"key": "d1"}))


def test_a_request_with_no_id_is_about_the_document_of_its_file(tmp_path):
    def results(**totals):
        lines = []
        for name, total in totals.items():
            file = {"fileData": {"fileUri": f"gs://acme/scans/{name}/a.pdf"}, "text": None}
            request = {"contents": [{"parts": [{"fileData": None, "text": "Read it."}, file]}]}
            answer = {"text": json.dumps({"total": total})}
            lines.append({"request": request, "status": "", "response": response(answer)})
        return write_lines(tmp_path / "out.jsonl", *lines)

    references = {"may/a": {"total": 1}, "june/a": {"total": 2}}

    report = evaluate(CONTRACT, references, results(june=2, may=1))

    assert report.to_dict()["end_to_end"]["passed"] == 2
    with pytest.raises(InputError, match="no document was made from the file “scans/july/a"):
        evaluate(CONTRACT, references, results(july=2))


def test_an_answer_about_candidates_is_no_response(tmp_path):
    answer = {"candidates": [{"finish_reason": "withdrew"}]}
    path = write_lines(
        tmp_path / "out.jsonl",
        {"id": "a", "output": answer},
        {"key": "b", "response": response({"text": json.dumps(answer)})},
    )
    contract = contract_of(candidates=list_of({"properties": {"finish_reason": TEXT}}))

    assert outcomes(path, contract) == {"a": answer, "b": answer}


@pytest.mark.parametrize(
    "usage",
    [
        {"promptTokenCount": 10, "candidatesTokenCount": 5, "thoughtsTokenCount": 30},
        {"prompt_token_count": 8, "tool_use_prompt_token_count": 2, "thoughts_token_count": 35},
        {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 45},
    ],
)
def test_thinking_counts_as_output(tmp_path, usage):
    line = {"key": "d1", "response": response(TOTAL, usageMetadata=usage, modelVersion="m")}
    path = write_lines(tmp_path / "out.jsonl", line)

    [(_number, found)], _notices = read(path, lambda source: list(source.records(OutputLine)))

    assert (found.model, spend_of(found)) == ("m", ({"input_tokens": 10, "output_tokens": 35}, []))
