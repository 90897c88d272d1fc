import csv
import json
import re
from html import unescape

import pytest
from django.db import connection
from typer.testing import CliRunner

from annotate.commands import reports as commands
from annotate.domain.blindness import openings
from annotate.domain.exports import files
from annotate.domain.retention.erasure.documents import erase_documents
from annotate.domain.runs import comparisons, held_out_scores, pins, reports, suspects, value_tables
from annotate.domain.verdicts import runs
from annotate.jobs import runner
from annotate.models import Exposure, Opening, Scoring
from annotate.templatetags.text import value_beside
from extraction import InputError, compare, evaluate
from tests.support import cast
from tests.support.pages import client_of, exported_from, url
from tests.support.steps import add_run, city, export_bytes, reply, texts
from tests.support.versions import publish, release

GIVEN = {"d1": "Lyon", "d2": "=Lima", "d3": 7, "d4": "Oslo"}


@pytest.fixture
def run(project):
    """Right on d1 alone. d3 breaks the schema, and d4 is held out."""
    lines = [
        {"id": key, "text": f"Lyon or {given}", "split": "test" if key == "d4" else "dev"}
        for key, given in GIVEN.items()
    ]
    cast.upload(project, "documents", lines)
    cast.upload(project, "references", [city(key, "Lyon") for key in GIVEN])
    return add_run(project, [reply(*pair) for pair in GIVEN.items()])


@pytest.fixture
def report_command(project, monkeypatch):
    monkeypatch.setattr(commands, "open_up_to_date_project", lambda *_slug, **_options: project)

    def invoke(kind, *arguments):
        arguments = [kind, project.slug, *map(str, arguments)]
        return CliRunner().invoke(commands.app, arguments, catch_exceptions=False)

    return invoke


def opened():
    return sorted(Opening.objects.values_list("document__key", flat=True))


def test_the_report_shows_no_value_and_the_list_opens_what_it_shows(run, reviewer):
    client = client_of(reviewer)

    report = client.get(url(reviewer, "run", run.pk)).text
    assert ("Where the schema was broken" in report, "Lima" in report, opened()) == (
        True,
        False,
        [],
    )

    page = client.get(url(reviewer, "values", run.pk), {"wrong": "meeting_city"})
    shown = [
        (d.document.key, v.expected, v.got) for d in page.context["documents"] for v in d.values
    ]
    assert shown == [("d2", "Lyon", "=Lima"), ("d3", "Lyon", 7)]
    assert opened() == ["d2", "d3"]
    assert Exposure.objects.filter(member=reviewer).count() == 2


def test_the_export_has_a_row_for_each_value_and_no_formula(run, reviewer):
    sent = exported_from(reviewer, "export-values", run, format="csv")

    header, *rows = csv.reader(sent.decode("utf-8-sig").splitlines())
    assert header == ["id", "path", "field", "expected", "got", "cause"]
    assert [(row[0], row[4]) for row in rows] == [("d2", "'=Lima"), ("d3", "7")]
    assert opened() == ["d2", "d3"]


def test_an_export_keeps_to_the_filters_of_its_list(run, reviewer):
    sent = exported_from(reviewer, "export-verdicts", run, "?cause=wrong_type")

    assert (sent.count(b"\n"), opened()) == (1, ["d3"])


def test_a_former_manager_can_fetch_the_export_of_a_run_and_no_other(run, project, manager):
    gold = files.request(manager, files.Kind.GOLD)
    runner.run(gold.pk)
    project.members.filter(pk=manager.pk).update(role="reviewer")

    for route in "job", "download":
        assert client_of(manager).get(url(manager, route, gold.pk)).status_code == 403
    assert exported_from(manager, "export-verdicts", run).count(b"\n") == 3


def test_nobody_sees_the_values_of_a_document_that_they_may_still_answer(run, manager, reviewer):
    runner.run(pins.pin(manager, run, release(manager), repair=False).pk)
    schema = run.project.contract.schema
    publish(manager, schema | {"properties": schema["properties"] | {"host": {"type": "string"}}})
    client = client_of(reviewer)

    page = client.get(url(reviewer, "values", run.pk))
    sent = exported_from(reviewer, "export-values", run)

    assert reports.report(run.project.runs.get()).automatic.value_causes.total() == 2
    assert (page.context["documents"], sent, opened()) == ([], b"", [])


def test_a_suspect_reference_shows_both_values_and_counts_as_opened(run, project, reviewer):
    add_run(project, [reply(*pair) for pair in GIVEN.items()], "other")

    page = client_of(reviewer).get(url(reviewer, "suspects")).text

    assert [value in page for value in ("Lyon", "=Lima", "Oslo")] == [True, True, False]
    assert opened() == ["d2"]


def test_the_command_writes_values_and_an_html_file_alone_opens_nothing(
    run, report_command, tmp_path
):
    html, values = tmp_path / "report.html", tmp_path / "values.jsonl"

    assert report_command("run", "model", "--html", html, "--fail-under", "f1=0.3").exit_code == 0
    assert ("Lima" in html.read_text(), opened()) == (False, [])

    done = report_command("run", "model", "--html", html, "--values", values, "--fail-under", 0.4)
    assert done.exit_code == 1
    assert [json.loads(line)["got"] for line in values.read_text().splitlines()] == ["=Lima", 7]
    assert ("Lima" in html.read_text(), opened()) == (True, ["d2", "d3"])


def test_the_held_out_split_is_gated_on_totals_only(run, report_command, tmp_path):
    for options in ("--values", tmp_path / "v"), ("--fail-under", "meeting_city.f1=0"):
        with pytest.raises(InputError, match="totals only"):
            report_command("run", "model", "--held-out", *options)
    assert not Scoring.objects.exists()

    assert report_command("run", "model", "--held-out", "--fail-under", "f1=0.1").exit_code == 1


def test_a_scoring_with_no_intervals_for_values_still_opens(run, manager):
    scoring = held_out_scores.score(manager, run).scoring
    for totals in scoring.totals, scoring.unseen_totals:
        del totals["f1"], totals["precision"]["interval"], totals["recall"]["interval"]
    scoring.save()

    page = client_of(manager).get(url(manager, "held-out", run.pk)).text

    assert ("An earlier version" in page, "has changed" in page) == (True, False)
    assert held_out_scores.report(run).to_dict()["f1"] == {"value": 0, "interval": None}


def test_related_documents_give_a_project_the_figures_of_its_export(
    project, report_command, tmp_path
):
    """The texts of the first ten come again twice, in later imports. Every seventh has a group."""
    lines = [
        {"id": f"d{n}", "text": f"Text {n % 10 if n < 30 else n}", "group": "g" * (n % 7 == 0)}
        for n in range(50)
    ]
    for start in 0, 10, 20:
        cast.upload(project, "documents", lines[start : start + 10 if start < 20 else None])
    cast.upload(project, "references", [city(line["id"], "Lyon") for line in lines])
    erase_documents(project, None, [project.documents.get(key="d12")])
    outputs = [
        [reply(f"d{n}", "Lima" if n % 10 in wrong else "Lyon") for n in range(50) if n != 12]
        for wrong in ({1}, {2, 3, 5, 6, 8, 9})
    ]
    a, b = (add_run(project, lines, name) for name, lines in zip("ab", outputs, strict=True))
    (gold := tmp_path / "gold.jsonl").write_bytes(export_bytes(project, "gold"))
    unrelated = [city(f"d{n}", "Lyon") for n in range(50) if n != 12]

    figures = reports.report(b).automatic.to_dict()

    assert figures.items() <= evaluate(project.contract, gold, outputs[1]).to_dict().items()
    assert figures["f1"] != evaluate(project.contract, unrelated, outputs[1]).to_dict()["f1"]
    paired = comparisons.compare(a, b).report.to_dict()
    assert paired.items() <= compare(project.contract, gold, *outputs).to_dict().items()
    gated = (report_command("comparison", *names, "--fail-if-worse") for names in ("ab", "ba"))
    assert [done.exit_code for done in gated] == [1, 0]


@pytest.fixture
def wide(db):
    schema = {"properties": {name: {"type": "string"} for name in ("city", "host", "room")}}
    project = cast.new_project(schema | {"type": "object", "required": ["room"]})
    cast.add_documents(project, "ACME meets in Lyon or Lima, in room A")
    answer = {"city": "Lyon", "host": "ACME", "room": "A"}
    cast.upload(project, "references", [{"id": "d1", "answer": answer}])
    return project


def add_output(project, output):
    line = {"id": "d1", "output": cast.as_json(output)}
    return add_run(project, [line], f"run {project.runs.count()}")


def test_a_value_votes_on_a_reference_whatever_is_broken_beside_it(wide):
    def votes():
        return [row[4:6] for row in suspects.suspects(wide)]

    for output in {"city": "Lima", "host": 7, "room": "A"}, {"city": "Lima", "host": 7}:
        add_output(wide, output)
    assert votes() == [(2, 2)]

    for output in {"city": 7, "host": "ACME", "room": "A"}, ["Lyon"], {"city": "Lyon", "host": 7}:
        add_output(wide, output)
    assert votes() == [(2, 3)]

    add_output(wide, {"city": "Lyon", "host": 7})
    assert votes() == []


def test_the_review_of_a_broken_output_shows_its_other_wrong_values(wide):
    run = add_output(wide, {"city": "Lima", "host": 7})
    member, verdict = cast.join(wide, "Mary Major", "manager"), run.verdicts.get()

    page = client_of(member).get(url(member, "review", run.pk, verdict.document_id))

    rows = page.context["inspection"].rows
    assert [([v.cause for v in row.wrong_values], len(row.violations)) for row in rows] == [
        (["wrong_role"], 0),
        ([], 1),
        ([], 1),
    ]
    assert page.text.count('class="differs"') == page.text.count("feedback wrong") == 3


@pytest.mark.parametrize(("one", "other"), [("186.4", "186407.0"), ("ACME 12", "ACME 21")])
def test_what_is_not_marked_as_different_is_the_same_on_both_sides(one, other):
    sides = value_beside(one, other), value_beside(other, one)
    assert all("<mark" in side for side in sides)
    assert len({re.sub("<mark.*?</mark>", "", side) for side in sides}) == 1


def test_a_filter_takes_more_distinct_verdicts_than_a_query_has_parameters(db):
    project = cast.new_project({"properties": {"tags": {"type": "array"}}, "type": "object"})
    cast.upload(project, "documents", texts(60))
    lines = [{"id": f"d{n}", "answer": {"tags": list(range(n))}} for n in range(1, 61)]
    cast.upload(project, "references", lines)
    run = add_run(project, [{"id": line["id"], "output": '{"tags": [0]}'} for line in lines])

    def limited(execute, sql, parameters, *rest):
        assert len(parameters) < 50
        return execute(sql, parameters, *rest)

    with connection.execute_wrapper(limited):
        assert runs.verdicts(run, missed="tags").count() == 59
        assert runs.verdicts(run, wrong="tags").count() == 59
        assert comparisons.documents(run, run, change="neither", field="tags").count() == 59


def test_held_out_totals_take_related_documents_together_seen_or_not(project, reviewer):
    lines = [
        {"id": f"d{n}", "text": f"Text {n}", "group": f"g{n // 3}", "split": "test"}
        for n in range(30)
    ]
    references = [city(line["id"], "Lyon", group=line["group"]) for line in lines]
    outputs = [reply(f"d{n}", "Lima" if n < 8 else "Lyon") for n in range(30)]
    cast.upload(project, "documents", lines)
    cast.upload(project, "references", references)
    run = add_run(project, outputs)
    openings.note(reviewer, run, [project.documents.get(key="d0")])

    found = [totals["f1"] for totals in held_out_scores.totals(run)[:2]]

    expected = (evaluate(project.contract, references[n:], outputs[n:]) for n in (0, 3))
    assert found == [report.to_dict()["f1"] for report in expected]


def test_each_link_to_a_value_finds_it_in_a_review_too_long_to_list_them_all(db, monkeypatch):
    monkeypatch.setattr(value_tables, "_MAX_LINES", 20)
    monkeypatch.setattr(value_tables, "_MAX_LINES_OF_MORE", 4)
    row = {"type": "object", "properties": {name: {"type": "string"} for name in ("id", "city")}}
    table = {"type": "array", "items": row}
    project = cast.new_project({"properties": {"trips": table, "returns": table}})
    cast.add_documents(project, "Lyon or Lima")

    def answer(city):
        rows = [{"id": f"r{n}", "city": city} for n in range(15)]
        return {"trips": rows, "returns": rows}

    cast.upload(project, "references", [{"id": "d1", "answer": answer("Lyon")}])
    _earlier, run = (add_output(project, answer("Lima")) for _ in range(2))
    member = cast.join(project, "Mary Major", "manager")
    client, values = client_of(member), url(member, "values", run.pk)

    for listing in values, f"{values}?wrong=returns[].city", url(member, "suspects"):
        links = re.findall(r'href="([^"#]*)#(value-\w+)"', client.get(listing).text)
        pages = {address: client.get(unescape(address)) for address in dict(links)}

        assert links
        assert all(page.context["table"].left_out for page in pages.values())
        assert all(f'id="{anchor}"' in pages[address].text for address, anchor in links)
