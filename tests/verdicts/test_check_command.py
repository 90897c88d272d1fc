import json
import re
import shutil

import pytest

from tests.support.command_line import cotejo_without_django
from tests.support.contracts import CASES, read_lines, write_lines

EXAMPLE = CASES / "worked-example"
LYON = {"id": "m-002", "answer": {"meeting_city": "Lyon"}}


def check(*options, references=EXAMPLE / "references.jsonl", **environment):
    return cotejo_without_django(
        *("check", "--contract", CASES / "contracts" / "meeting.json"),
        *("--references", references, "--outputs", EXAMPLE / "outputs.jsonl"),
        *options,
        **environment,
    )


def test_the_worked_example_gives_its_report_and_verdicts(tmp_path):
    expected = json.loads((EXAMPLE / "expected.json").read_text())
    verdicts = tmp_path / "verdicts.jsonl"

    result = check("--documents", EXAMPLE / "documents.jsonl", "--verdicts", verdicts, "--json")

    assert (result.returncode, result.stderr) == (0, "")
    assert {key: json.loads(result.stdout)[key] for key in expected} == expected
    lines = read_lines(verdicts)
    assert (len(lines), sum(line["cause"] is None for line in lines)) == (100, 50)
    assert " ".join(lines[0]) == "id syntax schema fidelity cause fields failed_checks explanation"


@pytest.mark.parametrize(("gate", "status"), [("0.5", 0), ("0.51", 1)])
def test_the_gate_fails_only_below_the_rate_and_the_report_is_still_printed(gate, status):
    result = check("--fail-under", gate)

    assert result.returncode == status
    for counts in ("90 of 100", "70 of 90", "50 of 70", "50 of 100"):
        assert counts in result.stdout


@pytest.mark.parametrize("gate", ["80", "nan"])
def test_a_gate_that_is_not_a_fraction_is_bad_usage(gate):
    result = check("--fail-under", gate)

    assert result.returncode == 2
    assert "--fail-under" in result.stderr


def test_repair_rescues_wrapped_outputs_and_says_that_it_was_on():
    report = json.loads(check("--repair", "--json").stdout)

    assert (report["repair"], report["syntax"]["passed"]) == (True, 93)


def test_a_bad_reference_is_named_by_file_line_field_and_cause(tmp_path):
    bad = {"id": "m-003", "answer": {"meeting_city": ["Lima"]}}
    references = write_lines(tmp_path / "references.jsonl", LYON, bad)
    message = f'{references}, line 2, field meeting_city: ["Lima"] must be text'

    refused = check("--json", references=references)
    skipped = check("--json", "--skip-invalid", references=references)

    assert (refused.returncode, refused.stdout, skipped.returncode) == (2, "", 0)
    assert message in refused.stderr
    assert message in skipped.stderr
    assert json.loads(skipped.stdout).items() >= {"documents": 1, "unreferenced": 99}.items()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be read"), ("", "has no references")]
)
def test_a_missing_or_empty_file_is_bad_input(tmp_path, content, cause):
    references = tmp_path / "references.jsonl"
    if content is not None:
        references.write_text(content)

    result = check(references=references)

    assert result.returncode == 2
    assert f"{references}: {cause}" in result.stderr


def test_verdicts_never_overwrite_an_input(tmp_path):
    references = shutil.copy(EXAMPLE / "references.jsonl", tmp_path / "references.jsonl")

    result = check("--verdicts", references, references=references)

    assert result.returncode == 2
    assert references.read_bytes() == (EXAMPLE / "references.jsonl").read_bytes()


def test_a_gold_export_brings_its_status_and_prints_safely_on_any_terminal(tmp_path):
    line = LYON | {"text": "Lyon", "family": "[red]año\x1b", "task_status": "ill_defined"}

    result = check(references=write_lines(tmp_path / "gold.jsonl", line), PYTHONIOENCODING="ascii")

    assert "The task is ill-defined" in result.stdout
    assert r"[red]a\xf1o\x1b" in result.stdout


def test_a_sample_is_scored_alone_and_the_looser_comparison_is_offered(tmp_path):
    references = write_lines(
        tmp_path / "gold.jsonl",
        {"id": "<b>", "answer": {"meeting_city": "St. Denis"}},
        {"id": "2", "answer": {"meeting_city": "Lyon"}, "split": "test"},
        {"id": "3", "answer": {"meeting_city": "Lyon"}},
    )
    lines = ({"id": key, "output": {"meeting_city": "St Denis"}} for key in ("<b>", "2"))
    scope = "--outputs", write_lines(tmp_path / "run.jsonl", *lines), "--sample", "--split", "dev"

    strict = check(*scope, "--html", tmp_path / "report.html", references=references)
    loose = check(*scope, "--compare", "meeting_city=loose", references=references)

    assert "wholly right: 0 of 1" in strict.stdout
    assert "References outside that: 2." in strict.stdout
    assert "add: --compare meeting_city=loose" in strict.stdout
    assert "wholly right: 1 of 1" in loose.stdout
    assert "Compared otherwise than the contract says" in loose.stdout
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "wholly right: 0 of 1" in page
    assert "&lt;b&gt;" in page
    assert not re.search(r"<b>|<script|src=|href=|url\(", page)


def test_an_unknown_comparison_is_refused():
    result = check("--compare", "meeting_city=lose")

    assert (result.returncode, "“lose” is not a comparison" in result.stderr) == (2, True)


def test_compare_counts_an_output_that_one_run_lacks_as_its_failure(tmp_path):
    shorter = write_lines(tmp_path / "b.jsonl", *read_lines(EXAMPLE / "outputs.jsonl")[50:])
    verdicts = tmp_path / "verdicts.jsonl"
    check("--verdicts", verdicts)
    kept = {line["id"] for line in read_lines(shorter)}
    lost = sum(line["fidelity"] is True and line["id"] not in kept for line in read_lines(verdicts))

    result = cotejo_without_django(
        *("compare", "--contract", CASES / "contracts" / "meeting.json", "--json"),
        *("--references", EXAMPLE / "references.jsonl", EXAMPLE / "outputs.jsonl", shorter),
    )

    figures = json.loads(result.stdout)
    assert [figures[key] for key in ("both", "only_a", "only_b", "neither")] == [
        50 - lost,
        lost,
        0,
        50,
    ]
    assert 0 < figures["p_value"] == pytest.approx(2 / 2**lost, rel=0.01)


def test_every_gate_that_fails_is_named_and_the_values_are_still_written(tmp_path):
    gates = "syntax=0.9", "f1=0.99", "meeting_city.recall=0.99"
    values = tmp_path / "values.jsonl"

    result = check("--values", values, *(f"--fail-under={gate}" for gate in gates))

    assert result.returncode == 1
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["f1", "meeting_city.recall"]
    assert " ".join(read_lines(values)[0]) == "id path field expected got cause"
    assert re.search(rf"meeting_city .* {len(read_lines(values))} ", result.stdout, re.IGNORECASE)
