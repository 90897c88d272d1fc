import json
from types import SimpleNamespace

import pytest

from annotate.reports.agreement import agreement
from annotate.workflow import adjudication, answering, exporting, running
from annotate.workflow.assignment import claim_next
from extraction.answers import Entry, Span, State
from extraction.errors import InputError
from tests import cast
from tests.extraction.running import cotejo_without_django
from tests.workflow.acting import city, correct, exported, leave_idle, settle_together

KINDS = {"documents": "documents", "annotations": "annotations", "gold": "references"}


@pytest.fixture
def history(project, first, second, reviewer, manager):
    """d1 is agreed, d2 sent back, d3 adjudicated, d4 marked, d5 imported and d6 half answered."""
    labels = {"family": "single_city", "group": "ACME", "split": "test", "page": [1, "a\0"]}
    lines = [{"id": f"d{n}", "text": "Lyon\r\n\u2029\f\U0001f600"} | labels for n in range(1, 7)]
    cast.upload(project, "documents", lines)
    documents = list(project.documents.order_by("pk"))
    late = claim_next(manager)
    leave_idle(late)
    corrected = cast.answer(first, meeting_city="Lima")
    correct(corrected, meeting_city=Entry(State.VALUE, "Lyon", evidence=(Span(0, 4),)))
    cast.answer(second, meeting_city="Lyon")
    correct(late, meeting_city="Madrid")

    returned = cast.answer(first, meeting_city="Paris"), cast.answer(second, meeting_city="Lyon")
    adjudication.send_back(reviewer, documents[1], cast.record_of(documents[1]).mark, "Again")
    for seat in returned:
        correct(seat, meeting_city="Lyon")

    cast.answer(first, meeting_city=None)
    cast.answer(second, meeting_city="Lyon")
    cast.decide(reviewer, documents[2], meeting_city=None)

    ambiguous = cast.entries(meeting_city=Entry(State.AMBIGUOUS, note="Two meetings"))
    answering.submit(claim_next(first), ambiguous, "Hard to read")
    cast.answer(second, meeting_city=Entry(State.UNLISTED, note="Online"))
    cast.upload(project, "references", [city("d5", "Lima")])
    cast.answer(first, meeting_city="Lyon")


def export_as(manager, kind, watcher=None, **options):
    return running.run(exporting.request(manager, exporting.Kind(kind), **options).pk, watcher)


def test_gold_says_where_it_comes_from(project, history):
    lines = exported(project, "gold")
    both = ["John Doe", "Jane Doe"]

    keys = "source", "annotators", "reviewer", "sent_back"
    assert {line["id"]: [line["provenance"][key] for key in keys] for line in lines} == {
        "d1": ["agreed", both, None, False],
        "d2": ["agreed", both, None, True],
        "d3": ["adjudicated", both, "Richard Roe", False],
        "d5": ["imported", [], None, False],
    }
    assert [line["answer"]["meeting_city"] for line in lines] == ["Lyon", "Lyon", None, "Lima"]
    assert lines[0]["evidence"] == {"meeting_city": [{"start": 0, "end": 4, "quote": "Lyon"}]}
    assert lines[0]["task_status"] == agreement(project).status is not None


def test_gold_records_that_it_was_settled_together(project, document, first, manager):
    settle_together(project)
    cast.answer(first, meeting_city="Paris")
    cast.answer(manager, meeting_city="Lyon")
    cast.decide(manager, document, meeting_city="Lyon")

    assert exported(project, "gold")[0]["provenance"]["settled_together"] is True


def test_each_export_imports_into_its_own_project_and_changes_no_value(project, history):
    gold = [line["answer"] for line in exported(project, "gold")]

    for kind in "documents", "annotations":
        assert cast.upload(project, kind, exported(project, kind)).added == 0
    assert cast.upload(project, "documents", exported(project, "gold")).added == 0
    assert cast.upload(project, "references", exported(project, "gold")).differing == 0

    assert [line["answer"] for line in exported(project, "gold")] == gold


def test_the_exports_rebuild_the_project_elsewhere(project, history):
    copy = cast.new_project(slug="copy")
    for kind, taken_as in KINDS.items():
        cast.upload(copy, taken_as, exported(project, kind))

    def essentials(source, kind):
        varying = "provenance", "answered_at", "kind"
        lines = (line for line in exported(source, kind) if line.get("counted", True))
        return [{key: line[key] for key in line if key not in varying} for line in lines]

    for kind in KINDS:
        assert essentials(copy, kind) == essentials(project, kind) != []
    assert agreement(copy).to_dict() == agreement(project).to_dict()


def test_agree_on_exported_annotations_gives_the_projects_report(project, history, tmp_path):
    lines, file = exported(project, "annotations"), tmp_path / "annotations.jsonl"
    file.write_text("".join(cast.as_json(line) + "\n" for line in lines), encoding="utf-8")
    contract = cast.CASES / "contracts/meeting.json"

    result = cotejo_without_django("agree", "--contract", contract, file, "--json")

    assert sum(not line["counted"] for line in lines) == 3
    assert json.loads(result.stdout) == json.loads(cast.as_json(agreement(project).to_dict()))


def test_a_manager_stays_blind_unless_they_give_it_up(document, first, manager):
    cast.answer(first, meeting_city="Lyon")

    assert export_as(manager, "annotations").result == {"lines": 0, "withheld": 1}
    assert claim_next(manager).document == document

    assert export_as(manager, "annotations", give_up_blindness=True).result["lines"] == 1
    assert claim_next(manager) is None


def test_only_a_persons_latest_file_of_each_kind_is_kept(document, manager):
    done = [export_as(manager, kind) for kind in ("documents", "gold", "documents")]

    assert [exporting.file_of(job).exists() for job in done] == [False, True, True]


def test_a_failed_export_leaves_no_part_of_its_file(document, manager):
    def disk_full(_phase, done, _total):
        if done and not failures:
            failures.append(OSError(28, "No space left on device"))
            raise failures[0]

    failures = []
    with pytest.raises(InputError, match="No space left"):
        export_as(manager, "documents", disk_full)

    assert not exporting.file_of(manager.jobs.get()).exists()


def test_someone_who_joins_during_an_export_is_named(project, first, monkeypatch):
    monkeypatch.setattr("annotate.reports.records.CHUNK", 1)
    cast.add_documents(project, "One", "Two")
    cast.answer(first, meeting_city="Lyon")
    kind, written = exporting.Kind.ANNOTATIONS, []

    def newcomer(_count):
        cast.upload(project, "annotations", [city("d2", "Lima", annotator="Baby Doe")])

    file = SimpleNamespace(write=written.append)
    exporting.write(project, kind, exporting.documents_in(project, kind), file, None, newcomer)

    assert [json.loads(line)["annotator"] for line in written] == ["John Doe", "Baby Doe"]
