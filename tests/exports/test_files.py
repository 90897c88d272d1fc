import io
import json
import re

import pytest

from annotate.domain import bulk_actions
from annotate.domain.adjudication import decisions
from annotate.domain.agreement.figures import agreement
from annotate.domain.annotation import answers
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.documents import records
from annotate.domain.exports import files
from annotate.domain.exports.answer_lines import AnnotationLines
from annotate.jobs import runner
from annotate.models import Exposure
from extraction.answers import Entry, Span, State
from extraction.errors import InputError
from extraction.jsontext import dumps
from tests.support import cast
from tests.support.command_line import cotejo_without_django
from tests.support.steps import (
    city,
    correct,
    essentials,
    export_bytes,
    exported,
    import_bytes,
    leave_idle,
    settle_together,
)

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
    decisions.send_back(reviewer, documents[1], cast.record_of(documents[1]).etag, "Again")
    for seat in returned:
        correct(seat, meeting_city="Lyon")

    cast.answer(first, meeting_city=None)
    cast.answer(second, meeting_city="Lyon")
    cast.decide(reviewer, documents[2], meeting_city=None)

    ambiguous = cast.entries(meeting_city=Entry(State.AMBIGUOUS, note="Two meetings"))
    answers.submit(claim_next(first), ambiguous, "Hard to read")
    cast.answer(second, meeting_city=Entry(State.UNLISTED, note="Online"))
    cast.upload(project, "references", [city("d5", "Lima")])
    cast.answer(first, meeting_city="Lyon")


def export_as(manager, kind, watcher=None, **options):
    return runner.run(files.request(manager, files.Kind(kind), **options).pk, watcher)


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

    for kind in KINDS:
        assert essentials(copy, kind) == essentials(project, kind) != []
    assert agreement(copy).to_dict() == agreement(project).to_dict()


def test_agree_on_exported_annotations_gives_the_projects_report(project, history, tmp_path):
    lines, file = exported(project, "annotations"), tmp_path / "annotations.jsonl"
    file.write_text("".join(cast.as_json(line) + "\n" for line in lines), encoding="utf-8")
    contract = cast.CASES / "contracts/meeting.json"
    documents = tmp_path / "documents.jsonl"
    documents.write_bytes(export_bytes(project, "documents"))

    command = "agree", "--contract", contract, file, "--json"
    result = cotejo_without_django(*command)

    assert result.stdout == cotejo_without_django(*command, "--documents", documents).stdout
    assert sum(not line["counted"] for line in lines) == 4
    assert json.loads(result.stdout) == json.loads(cast.as_json(agreement(project).to_dict()))


def test_a_manager_stays_blind_unless_they_give_it_up(document, first, manager):
    cast.answer(first, meeting_city="Lyon")

    left_out = {"withheld": 1, "held_out": 0, "waiting": 0}
    assert export_as(manager, "annotations").result == {"lines": 0} | left_out
    assert claim_next(manager).document == document

    assert export_as(manager, "annotations", give_up_blindness=True).result["lines"] == 1
    assert claim_next(manager) is None


def test_only_a_persons_latest_file_of_each_kind_is_kept(document, manager):
    done = [export_as(manager, kind) for kind in ("documents", "gold", "documents")]

    assert [files.file_of(job).exists() for job in done] == [False, True, True]


def test_a_failed_export_leaves_no_part_of_its_file(document, manager):
    def disk_full(_phase, done, _total):
        if done and not failures:
            failures.append(OSError(28, "No space left on device"))
            raise failures[0]

    failures = []
    with pytest.raises(InputError, match="disk is full"):
        export_as(manager, "documents", disk_full)

    assert not files.file_of(manager.jobs.get()).exists()


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_shows_one_moment_while_people_keep_working(
    project, history, second, manager, kind, monkeypatch
):
    monkeypatch.setattr("annotate.domain.exports.snapshot.CHUNK_SIZE", 1)
    before, file, work = exported(project, kind), io.BytesIO(), []

    def keep_working(_count):
        if not work:
            work.append(cast.answer(second, meeting_city="Lyon"))
            cast.decide(manager, project.documents.get(key="d3"), meeting_city="Quito")
            cast.upload(project, "annotations", [city("d2", "Lima", annotator="Baby Doe")])
            cast.upload(project, "references", [city("d5", "Paris")])
            bulk_actions.set_family(manager, project.documents.all(), "letters")
            cast.add_documents(project, "One more")

    documents = files.documents_in(project, files.Kind(kind))
    files.write(project, files.Kind(kind), documents, file, None, keep_working)

    assert [json.loads(line) for line in file.getvalue().splitlines()] == before
    assert exported(project, kind) != before


def test_every_exported_document_is_recorded_as_seen_once(project, history, manager, monkeypatch):
    monkeypatch.setattr("annotate.domain.exports.snapshot._BLOCK_SIZE", 3)
    for module in "exports.snapshot", "blindness.exposure":
        monkeypatch.setattr(f"annotate.domain.{module}.CHUNK_SIZE", 1)
    for _time in range(2):
        job = export_as(manager, "annotations", give_up_blindness=True, include_held_out=True)

    ids = {json.loads(line)["id"] for line in files.file_of(job).read_bytes().splitlines()}
    seen = Exposure.objects.filter(member=manager).values_list("document__key", flat=True)
    assert sorted(seen) == sorted(ids)
    assert len(ids) > 3
    assert not files.still_answerable(manager).exists()


def test_annotations_are_the_same_bytes_from_stored_rows_and_from_records(project, history):
    cast.upload(project, "documents", [{"id": 'd"7\\ñ', "text": "Lima"}])
    cast.upload(
        project,
        "annotations",
        [
            city('d"7\\ñ', "Lima", annotator="John Doe", notes="A guess"),
            city('d"7\\ñ', "Lima", annotator="Jane Doe"),
            city('d"7\\ñ', "Lima", annotator='Baby "B" Doe'),
        ],
    )
    lines_of = AnnotationLines(project)
    loaded = records.load(project, list(project.documents.order_by("pk")))
    expected = [line for record in loaded for line in lines_of(record)]

    written = export_bytes(project, "annotations", "jsonl").decode()

    assert written == "".join(f"{dumps(line)}\n" for line in expected)
    assert [line.get("notes") for line in expected[-3:]] == ["A guess", None, None]
    assert list(expected[-1]) == [
        *("id", "annotator", "answer", "unlabelled"),
        *("kind", "blind", "contract_version", "answered_at", "counted"),
    ]


@pytest.mark.parametrize("kind", ["gold", "annotations"])
def test_names_can_be_replaced(history, manager, kind):
    consent = {"give_up_blindness": True, "include_held_out": True}
    job = export_as(manager, kind, file_format="csv", pseudonyms=True, **consent)

    written = files.file_of(job).read_text("utf-8-sig")

    assert set(re.findall(r"person-[12]|Doe|Roe|Major", written)) == {"person-1", "person-2"}


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_tables_rebuild_the_project_elsewhere(project, history, file_format):
    copy = cast.new_project(slug="copy")
    for kind, taken_as in [*KINDS.items(), ("gold", "documents")]:
        summary = import_bytes(copy, taken_as, export_bytes(project, kind, file_format))
        assert [notice for notice in summary.notices if "identical text" not in notice] == []

    for kind in KINDS:
        assert essentials(copy, kind) == essentials(project, kind) != []


def test_too_many_rows_for_a_workbook_are_refused_before_any_is_read(
    project, first, manager, monkeypatch
):
    monkeypatch.setattr("extraction.files.writers._MAX_ROWS", 1)
    cast.add_documents(project, "Lyon", "Lima")
    cast.answer(first, meeting_city="Lyon"), cast.answer(first, meeting_city="Lima")

    with pytest.raises(InputError, match="too much for a workbook"):
        export_as(manager, "annotations", file_format="xlsx", give_up_blindness=True)

    assert claim_next(manager) is not None


def test_only_an_export_has_a_file(home, project):
    cast.upload(project, "documents", [{"id": "d1", "text": "Lyon"}])
    job = project.jobs.get()
    files.file_of(job).parent.mkdir()
    files.file_of(job).write_text("left by an export that had this number")

    assert job.state == job.State.DONE
    assert files.open_file(job) is None
