"""The commands that work on an installation, each in a process of its own."""

import json
import os
from importlib.metadata import version

import pytest

from tests.support.cast import CASES, PASSWORD
from tests.support.installation import temporary_installation

pytestmark = pytest.mark.xdist_group("installation_commands")

EXAMPLE = CASES / "worked-example"
CONTRACT = CASES / "contracts/meeting.json"
NOT_UTF8 = os.fsdecode(b"caf\xe9")


@pytest.fixture(scope="module")
def cotejo(tmp_path_factory):
    with temporary_installation(tmp_path_factory.mktemp("commands")) as installation:

        def run(*arguments, **options):
            done = installation.run(*arguments, **options)
            assert "Traceback" not in done.stderr
            return done

        run("project", "create", "acme", "--contract", CONTRACT)
        run("import", "documents", "acme", EXAMPLE / "documents.jsonl")
        yield run


def test_the_worked_example_goes_from_files_to_a_report_and_gold(cotejo):
    cotejo("import", "outputs", "acme", EXAMPLE / "outputs.jsonl", "--run", "model")
    cotejo("import", "references", "acme", EXAMPLE / "references.jsonl")

    report = json.loads(cotejo("report", "run", "acme", "model", "--json").stdout)
    gold = cotejo("export", "gold", "acme").stdout.splitlines()

    expected = json.loads((EXAMPLE / "expected.json").read_text())
    for key in "syntax", "schema", "fidelity", "end_to_end", "errors":
        assert report[key] == expected[key]
    assert [json.loads(line)["provenance"]["source"] for line in gold] == ["imported"] * 100


def test_a_refusal_names_the_line_and_skipping_takes_the_rest(cotejo, tmp_path):
    file = tmp_path / "answers.jsonl"
    line = '{"id": "m-001", "annotator": "%s", "answer": {"town": %s}}\n'
    file.write_text(line % ("a", '"Paris"') + line % ("b", '"Lyon"') + line % ("c", "[1]"))
    command = "import", "annotations", "acme", file, "--rename", "town=meeting_city"

    assert "answers.jsonl, line 3, field meeting_city" in cotejo(*command, status=2).stderr
    assert json.loads(cotejo(*command, "--skip-invalid", "--json").stdout)["added"] == 2

    report = json.loads(cotejo("report", "agreement", "acme", "--json").stdout)
    assert (report["documents"], report["fields"]["meeting_city"]["observed"]) == (1, 0)


def test_a_new_password_leaves_the_role_as_it_is(cotejo):
    command = "user", "add", "Richard Roe", "--project", "acme"
    assert "cannot sign in" in cotejo(*command, "--role", "reviewer").stderr

    done = cotejo(*command, "--password-stdin", stdin=PASSWORD + "\r\n")

    assert ("as reviewer in acme" in done.stdout, done.stderr) == (True, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("report", "run", "acme", "nothing"), "has no run"),
        (("import", "documents", "acme", f"{NOT_UTF8}.jsonl"), "cannot be read"),
        (("import", "references", "acme", "a", "--rename", f"{NOT_UTF8}=a"), "not UTF-8"),
        (("export", "gold", "acme", "--out", "nowhere/gold.jsonl"), "cannot be written"),
    ],
    ids=["unknown run", "missing file", "garbled option", "missing folder"],
)
def test_bad_usage_exits_2_with_the_cause(cotejo, arguments, message):
    done = cotejo(*arguments, status=2)

    assert (message in done.stderr, done.stdout) == (True, ""), done.stderr


def test_the_version_is_shown(cotejo):
    assert cotejo("--version").stdout == f"Cotejo {version('cotejo')}\n"


@pytest.mark.parametrize("command", [("history", "acme"), ("report", "verdicts", "acme", "any")])
def test_the_format_follows_the_files_ending_unless_it_is_named(cotejo, tmp_path, command):
    cotejo("import", "outputs", "acme", EXAMPLE / "outputs.jsonl", "--run", "any")
    cotejo("import", "references", "acme", EXAMPLE / "references.jsonl")
    table, workbook = tmp_path / "out.CSV", tmp_path / "out.xlsx"

    cotejo(*command, "--out", table)
    assert table.read_text("utf-8-sig").startswith(("at,person,", "id,run,"))
    cotejo(*command, "--out", table, "--format", "jsonl")
    assert table.read_text().startswith('{"')
    assert "workbook" in cotejo(*command, "--out", workbook, status=2).stderr
    assert not workbook.exists()
