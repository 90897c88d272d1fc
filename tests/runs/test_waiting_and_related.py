"""Waiting and related documents in a project, whose figures must be those of its exports."""

import io
import json
import re
import zipfile
from importlib import import_module
from random import Random

import pytest
from django.apps import apps

from annotate.domain.agreement.figures import agreement
from annotate.domain.documents import duplicates
from annotate.domain.exports import files, lists, release_archives, releases
from annotate.domain.runs import comparisons, held_out_scores, pins, reports, reviews, run_lists
from annotate.domain.verdicts.waiting import Waiting
from annotate.jobs import runner
from annotate.models import Project
from extraction import compare, evaluate
from extraction.files.loaders import agreement_in, load_documents
from extraction.files.source import open_source
from tests.support import cast
from tests.support.pages import client_of, url
from tests.support.steps import add_run, city, export_bytes, reply, texts
from tests.support.versions import TEXT, revise

TOTALS = "syntax", "schema", "fidelity", "end_to_end", "f1", "fields", "provisional"


def answers(disputed, of):
    """The first `disputed` documents are."""
    return [
        city(f"d{n}", name, annotator=who)
        for n in range(1, of + 1)
        for who, name in (("a", "Lyon"), ("b", "Nice" if n <= disputed else "Lyon"))
    ]


def outputs(right):
    return [reply(f"d{n}", "Lyon" if n in right else "Paris") for n in range(1, 13)]


def release_of(project):
    runner.run(releases.request(project, None, "v1", accepts_ill_defined=True).pk)
    return releases.named(project, "v1")


@pytest.fixture
def run(project):
    """Two documents are disputed, eight are gold, one has one answer and one has none."""
    cast.upload(project, "documents", texts(12))
    cast.upload(project, "annotations", [*answers(2, 10), city("d11", "Lyon", annotator="a")])
    return add_run(project, outputs(range(5, 13)))


def test_a_run_is_provisional_on_every_page_until_the_disputes_are_settled(project, run, manager):
    def pages():
        addresses = url(manager, "home"), url(manager, "runs"), url(manager, "run", run.pk)
        return [client_of(manager).get(address).text for address in addresses]

    assert reports.report(run).to_dict()["provisional"] == {"waiting": 2, "bounds": [0.6, 0.8]}
    assert all(
        "provisional: 60% to 80%" in page and "95% interval</th>" not in page for page in pages()
    )

    cast.upload(project, "references", [city("d1", "Lyon"), city("d2", "Nice")])

    assert reports.report(run).to_dict()["provisional"] is None
    assert all("31% to 83%" in page and "rovisional" not in page for page in pages())


def ask_for_a_country(manager, **options):
    contract = manager.project.contract.schema
    fields = contract["properties"] | {"country": TEXT}
    revise(manager, contract | {"properties": fields}, **options)
    return Project.objects.get()


def test_disputes_that_are_asked_again_still_wait_if_the_gold_is_not(run, manager):
    project = ask_for_a_country(manager, asks_gold=False)

    assert reports.report(project.runs.get()).to_dict()["provisional"]["bounds"] == [0.6, 0.8]
    assert release_of(project).card["waiting"] == {"dev": 2}
    listed = client_of(manager).get(url(manager, "documents"), {"stage": "waiting"})
    assert re.findall(r">(d\d+)<", listed.text) == ["d1", "d2"]

    cast.upload(project, "references", [city("d1", "Lyon"), city("d2", "Nice")])

    assert reports.report(project.runs.get()).to_dict()["provisional"] is None


def test_nothing_waits_once_every_document_is_asked_again(run, manager):
    assert Waiting(ask_for_a_country(manager)).total == 0


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "xlsx"])
def test_a_gold_export_gives_the_projects_provisional_figures(project, run, tmp_path, file_format):
    gold = tmp_path / f"gold.{file_format}"
    gold.write_bytes(export_bytes(project, "gold", file_format))

    from_file = evaluate(project.contract, gold, outputs(range(5, 13))).to_dict()

    in_project = reports.report(run).to_dict()
    assert from_file["provisional"]["waiting"] == 2
    assert [from_file[key] for key in TOTALS] == [in_project[key] for key in TOTALS]


def test_a_release_says_how_many_waited_and_a_pinned_run_stays_provisional(project, run, manager):
    release, file = release_of(project), io.BytesIO()
    runner.run(pins.pin(manager, run, release, repair=False).pk)
    run.refresh_from_db()
    cast.upload(project, "references", [city("d1", "Lyon"), city("d2", "Nice")])
    later = add_run(project, outputs(range(13)), "later")

    release_archives.write(release, file, None, int)

    archive = zipfile.ZipFile(file)
    assert b"2 answered documents were still waiting" in archive.read("README.md")
    assert json.loads(archive.read("card.json"))["waiting"] == {"dev": 2}
    lines = list(map(json.loads, archive.read("dev.jsonl").splitlines()))
    assert evaluate(project.contract, lines, outputs([])).run.waiting == 2
    assert "are provisional" in client_of(manager).get(url(manager, "release", release.pk)).text
    assert "make another release" in client_of(manager).get(url(manager, "run", run.pk)).text
    assert [rate.bounds for rate in run_lists.headlines(project).rates] == [
        None,
        pytest.approx((0.6, 0.8)),
    ]
    assert comparisons.compare(run, later).to_dict()["provisional"]["bounds"] == [0, 0.4]
    # As version 0.1.0 wrote its cards.
    del run.release.card["waiting"]
    assert reports.report(run).automatic.waiting == 2


def test_the_page_of_a_gold_export_says_how_many_wait(project, run, manager, home):
    job = files.request(manager, files.Kind.GOLD)
    runner.run(job.pk)

    assert "had no gold yet: 2." in client_of(manager).get(url(manager, "job", job.pk)).text


def test_a_run_waits_only_for_the_documents_that_it_covers(project, run):
    one, none = (add_run(project, outputs([])[n:], f"{n}", scope="listed") for n in (1, 2))

    assert [reports.report(each).automatic.waiting for each in (run, one, none)] == [2, 1, 0]
    assert [comparisons.compare(run, each).report.waiting for each in (one, none)] == [1, 0]


def test_a_held_out_score_keeps_what_waited_and_its_clusters(project):
    labels = ({"split": "test", "group": f"shop {n // 4}"} for n in range(12))
    cast.upload(project, "documents", list(map(dict.__or__, texts(12), labels)))
    cast.upload(project, "annotations", answers(2, 12))
    run = add_run(project, outputs(range(5, 13)))
    gold = list(map(json.loads, export_bytes(project, "gold").splitlines()))

    scored = held_out_scores.score(None, run)

    expected = evaluate(project.contract, gold, outputs(range(5, 13))).to_dict()
    assert scored.to_dict()["end_to_end"] == expected["end_to_end"]
    assert scored.to_dict()["provisional"] == {"waiting": 2, "bounds": [0.6667, 0.8333]}
    assert "wait for gold" in scored.outline.caveats[0]
    assert reports.report(run).automatic.waiting == 0


@pytest.fixture
def grouped(project):
    """Documents that are related by group, by text and through others, and two runs."""
    random = Random(2)
    documents = [
        {"id": f"d{n}", "text": f"Text {random.randrange(90)}", "family": random.choice("xy")}
        | {"group": random.choice(["", f"shop {n // 8}"])}
        for n in range(1, 61)
    ]
    cast.upload(project, "documents", documents)
    cast.upload(project, "references", [city(line["id"], "Lyon") for line in documents])

    def run(*weights):
        replies = reply("", "Lyon"), reply("", "Paris"), reply("", 5), {"output": "{"}
        return [random.choices(replies, weights)[0] | {"id": line["id"]} for line in documents]

    return run(4, 4, 1, 1), run(12, 2, 1, 1)


def test_related_documents_give_the_same_figures_in_a_project_as_in_files(project, grouped):
    a, b = add_run(project, grouped[0], "a"), add_run(project, grouped[1], "b")
    gold = list(map(json.loads, export_bytes(project, "gold").splitlines()))
    unrelated = [{key: line[key] for key in ("id", "answer", "family")} for line in gold]

    report, paired = reports.report(b).automatic, comparisons.compare(a, b).report

    for references, is_same in (gold, True), (unrelated, False):
        from_files = evaluate(project.contract, references, grouped[1]).run
        assert (from_files.to_dict() == report.to_dict() | {"left_out": 0}) == is_same
        assert (from_files.families["x"].interval == report.families["x"].interval) == is_same
        figures = compare(project.contract, references, *grouped).paired.to_dict()
        for key in "p_value", "form", "fields", "families", "a", "b":
            assert (figures[key] == paired.to_dict()[key]) == is_same, key
    for listed in run_lists.headlines(project), run_lists.summaries(project):
        assert listed.rates[0].interval == report.end_to_end.interval
        assert listed.rates[1].interval == paired.a.end_to_end.interval


def test_an_overruled_document_stays_in_its_cluster(project, grouped, reviewer):
    a, b = add_run(project, grouped[0], "a"), add_run(project, grouped[1], "b")
    right_in_b = b.verdicts.filter(fidelity=True).values("document")
    wrong = a.verdicts.filter(fidelity=False, document__in=right_in_b)
    overruled = {v.document.key: v for v in wrong[:8]}
    for v in overruled.values():
        reviews.review(reviewer, a, v.document, "overruled", shown=v.etag, reason="It is right")
    mended = [reply(line["id"], "Lyon") if line["id"] in overruled else line for line in grouped[0]]

    reviewed = comparisons.compare(a, b).to_dict()["reviewed"]

    as_if = comparisons.compare(add_run(project, mended, "mended"), b).report
    assert reviewed == as_if.to_dict()


@pytest.mark.parametrize("name", ["home", "runs"])
def test_a_list_with_many_repeated_texts_comes_first_without_intervals(
    project, grouped, manager, monkeypatch, name
):
    run, client = add_run(project, grouped[0]), client_of(manager)
    interval = reports.report(run).outline.headline.rpartition("(")[2].rstrip(")")
    assert interval in client.get(url(manager, name)).text
    monkeypatch.setattr(run_lists, "_MAX_VERDICTS_READ", 5)

    first, second = (client.get(url(manager, name) + q).text for q in ("", "?intervals=1"))

    assert ("% to " in first, 'hx-get="?intervals=1"' in first) == (False, True)
    assert (interval in second, "?intervals=1" in second.partition("<main")[2]) == (True, False)


def test_agreement_allows_for_groups_and_copies_as_the_command_does(project, tmp_path):
    labels = ({"group": f"shop {n // 4}"} if n < 8 else {"text": "A copy"} for n in range(12))
    lines = list(map(dict.__or__, texts(12), labels))
    # When the first copy comes, nothing says that it is one.
    for part in lines[:9], lines[9:]:
        cast.upload(project, "documents", part)
    cast.upload(project, "annotations", answers(4, 12))
    for kind in "documents", "annotations":
        (tmp_path / f"{kind}.jsonl").write_bytes(export_bytes(project, kind))
    with open_source(tmp_path / "documents.jsonl") as source:
        documents = load_documents(source)

    for given in documents, None:
        with open_source(tmp_path / "annotations.jsonl") as source:
            from_files = agreement_in(source, project.contract, {}, given)
        assert from_files.to_dict() == agreement(project).to_dict()
    unrelated = export_bytes(project, "annotations").replace(b"related_by", b"other")
    (tmp_path / "annotations.jsonl").write_bytes(unrelated)
    with open_source(tmp_path / "annotations.jsonl") as source:
        assert agreement_in(source, project.contract, {}).to_dict() != from_files.to_dict()


def test_a_page_of_answers_looks_only_for_the_copies_of_its_own_documents(project, manager):
    for part in ("A", "B", "C"), ("A", "B"):
        first = project.documents.count() + 1
        lines = [{"id": f"d{n}", "text": text} for n, text in enumerate(part, first)]
        cast.upload(project, "documents", lines)
    cast.upload(project, "annotations", answers(0, 5))
    a, _b, c, *_copies = project.documents.order_by("pk")

    page, _withheld = lists.answers(manager, [a.pk, c.pk])

    assert ["related_by" in line for line in page] == [True, True, False, False]
    assert list(duplicates.repeated_texts(project, [a.pk, c.pk])) == [a.digest]


def test_the_upgrade_finds_the_copies_that_were_stored_before_it(project, grouped):
    run = add_run(project, grouped[0])
    expected = reports.report(run).to_dict()
    project.documents.update(may_be_copy=False)
    assert reports.report(run).to_dict() != expected

    import_module("annotate.migrations.0004_fill_new_columns").mark_documents(apps, None)

    assert reports.report(run).to_dict() == expected
