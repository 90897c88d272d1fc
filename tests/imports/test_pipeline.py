from contextlib import nullcontext

import pytest

from annotate.domain.accounts import users
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.gold.rules import document_status
from annotate.domain.imports import requests
from annotate.domain.imports.requests import ImportRequest
from annotate.domain.imports.stagers.base import MAX_ROWS
from annotate.jobs import runner
from annotate.models import Answer, Document, Job, Output, Reference, User
from extraction.errors import InputError
from tests.support import cast
from tests.support.steps import city, import_bytes, queue_import, reply, stage_of, texts

TABLES = {"documents": Document, "annotations": Answer, "references": Reference, "outputs": Output}
LINE = {
    "documents": lambda key, word: {"id": f"new-{key}", "text": word},
    "annotations": lambda key, word: city(key, word, annotator="Baby Doe"),
    "references": city,
    "outputs": reply,
}
each_kind = pytest.mark.parametrize("kind", TABLES)


def upload(project, kind, lines, **options):
    return cast.upload(project, kind, lines, run="model" if kind == "outputs" else "", **options)


@each_kind
def test_a_fault_after_the_first_chunk_leaves_nothing_behind(project, kind):
    cast.upload(project, "documents", texts(MAX_ROWS + 1))
    before = TABLES[kind].with_unpublished.count()
    lines = [LINE[kind](line["id"], "Lyon") for line in texts(MAX_ROWS + 1)]

    with pytest.raises(InputError, match=f"{kind}.jsonl, line {MAX_ROWS + 2}: is not valid JSON"):
        upload(project, kind, [*lines, b"{oops"])

    assert TABLES[kind].with_unpublished.count() == before
    assert project.batches.count() == 1
    assert (project.runs.count(), User.objects.count()) == (0, 0)


@each_kind
def test_importing_twice_adds_nothing(project, document, kind):
    lines = [LINE[kind]("d1", "Lyon")]
    once = upload(project, kind, lines)
    rows = TABLES[kind].objects.count()

    twice = upload(project, kind, lines)

    assert (once.added, twice.added, twice.unchanged) == (1, 0, 1)
    assert TABLES[kind].objects.count() == rows


@each_kind
def test_an_id_may_repeat_in_a_file_only_with_the_same_content(project, document, kind):
    with pytest.raises(InputError, match=r"line 2, field id: .* repeated with different content"):
        upload(project, kind, [LINE[kind]("d1", "Lyon"), LINE[kind]("d1", "Lima")])

    assert upload(project, kind, [LINE[kind]("d1", "Lyon")] * 2).added == 1


@pytest.mark.parametrize("kind", ["documents", "annotations", "outputs"])
def test_other_content_for_a_known_id_is_a_conflict(project, document, kind):
    upload(project, kind, [LINE[kind]("d1", "Lyon")])

    with pytest.raises(InputError, match=r"line 1, field id: .*already.* different"):
        upload(project, kind, [LINE[kind]("d1", "Lima")])


def test_a_reference_that_is_there_cannot_be_contradicted_in_the_same_file(project, document):
    upload(project, "references", [city("d1", "Lyon")])

    with pytest.raises(InputError, match="repeated with different content"):
        upload(project, "references", [city("d1", "Lyon"), city("d1", "Lima")])


@pytest.mark.parametrize("change", [{"family": "b"}, {"split": "test"}, {"source": "fax"}])
def test_new_labels_or_metadata_are_never_dropped_in_silence(project, change):
    line = {"id": "d1", "text": "Text", "family": "a", "source": "email"}
    upload(project, "documents", [line])

    with pytest.raises(InputError, match="already in the project with"):
        upload(project, "documents", [line | change])


def test_a_gold_line_for_another_text_is_a_conflict(project, document):
    with pytest.raises(InputError, match=r"line 1, field text: .*different text"):
        upload(project, "references", [city("d1", "Lima", text="We meet in Lima.")])


@each_kind
def test_skipping_invalid_lines_takes_the_rest_and_lists_them(project, document, kind):
    summary = upload(project, kind, [LINE[kind]("d1", "Lyon"), b"{oops"], skip_invalid=True)

    assert (summary.added, summary.skipped) == (1, 1)
    assert summary.faults[0].startswith(f"{kind}.jsonl, line 2")


@each_kind
def test_an_empty_file_is_refused(project, kind):
    with pytest.raises(InputError, match="the file is empty"):
        upload(project, kind, [b" "])


def test_a_refusal_lists_the_first_twenty_faults_in_order(project, document):
    lines = [city("nowhere", "Lyon") if n % 2 else b"{oops" for n in range(60)]

    with pytest.raises(InputError) as refusal:
        upload(project, "references", lines)

    assert [fault.line for fault in refusal.value.faults] == list(range(1, 21))
    assert "Lines to correct: 60." in str(refusal.value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (city("d9", "Lyon", annotator="a"), "field id: the project has no document “d9”"),
        (city("d1", ["Lyon"], annotator="a"), "field meeting_city"),
        (city("d1", "Lyon", annotator="a\nb"), "field annotator"),
        (
            city("d1", "Lyon", annotator="a", evidence={"meeting_city": [{"start": 0, "end": 99}]}),
            "evidence lies outside",
        ),
    ],
)
def test_a_faulty_annotation_is_named(project, document, line, message):
    with pytest.raises(InputError, match=message):
        upload(project, "annotations", [line])


def test_a_faulty_reference_goes_to_the_reviewer_when_skipped(project, document, first, reviewer):
    summary = upload(project, "references", [city("d1", ["Lyon"])], skip_invalid=True)

    assert (summary.added, summary.for_correction, stage_of(document)) == (0, 1, "disputed")
    assert document_status(cast.record_of(document)).entries == {}
    assert claim_next(first) is None
    cast.decide(reviewer, document, meeting_city="Lyon")
    assert cast.gold_of(document) == {"meeting_city": "Lyon"}


def test_a_faulty_reference_does_not_disturb_a_decision(project, document, reviewer):
    cast.decide(reviewer, document, meeting_city="Lyon")

    summary = upload(project, "references", [city("d1", ["Lima"])], skip_invalid=True)

    assert (summary.for_correction, stage_of(document)) == (0, "gold")


def test_a_fixed_reference_replaces_a_faulty_one(project, document):
    upload(project, "references", [city("d1", "Lyon")])
    upload(project, "references", [city("d1", ["Lima"])], skip_invalid=True)
    assert document_status(cast.record_of(document)).entries == {}

    upload(project, "references", [city("d1", "Lyon")])

    assert cast.gold_of(document) == {"meeting_city": "Lyon"}


def test_fields_can_be_renamed(project, document):
    lines = [{"id": "d1", "answer": {"town": "Lyon"}}]

    upload(project, "references", lines, renames=["town=meeting_city"])

    assert cast.gold_of(document) == {"meeting_city": "Lyon"}


def test_ids_are_text_and_answers_never_become_metadata(project):
    lines = [{"id": key, "text": "Text", "answer": {}, "page": 1} for key in ("007", 7, 10**30)]

    upload(project, "documents", lines)

    stored = project.documents.order_by("pk").values_list("key", "metadata")
    assert list(stored) == [(key, {"page": 1}) for key in ("007", "7", str(10**30))]


def test_an_imported_annotator_gets_no_access(project, document):
    upload(project, "annotations", [city("d1", "Lyon", annotator="Baby Doe")])

    member = project.members.get()
    assert (member.is_active, member.user.has_usable_password()) == (False, False)


def test_a_refused_file_leaves_an_older_account_alone(project, document):
    user = users.add_user("Baby Doe")

    with pytest.raises(InputError):
        upload(project, "annotations", [city("d1", "Lyon", annotator="Baby Doe"), b"{"])

    assert (list(User.objects.all()), project.members.count()) == ([user], 0)


def test_a_refused_upload_can_be_taken_once_without_its_faulty_lines(project, manager):
    refused = queue_import(project, "documents", [*texts(1), {"id": "d2"}], manager)
    with pytest.raises(InputError):
        runner.run(refused.pk)
    refused = Job.objects.get(pk=refused.pk)

    again = runner.run(requests.queue_valid_lines(refused).pk)

    assert again.result["added"] == 1
    assert requests.queue_valid_lines(refused) == again


@pytest.mark.parametrize("lines", [texts(1), []], ids=["taken", "refused for good"])
def test_an_upload_is_deleted_once_it_has_no_more_use(project, manager, lines):
    job = queue_import(project, "documents", lines, manager)
    path = ImportRequest.model_validate(job.arguments).path
    assert path.exists()

    with nullcontext() if lines else pytest.raises(InputError):
        runner.run(job.pk)

    assert not path.exists()


def test_a_run_keeps_who_answered_it(project):
    line = {"id": "d1", "output": "{}", "model": "acme-1", "scripted": True}

    run = project.runs.get(pk=cast.upload(project, "outputs", [line], run="a").run_id)

    assert (run.model_name, run.is_scripted) == ("acme-1", True)


def test_the_duplicate_of_a_held_out_document_is_held_out_unless_its_line_says_otherwise(project):
    cast.upload(project, "documents", [{"id": "a", "text": "Lyon", "split": "test"}])

    lines = [{"id": "b", "text": "Lyon"}, {"id": "c", "text": "Lyon", "split": "dev"}]
    cast.upload(project, "documents", lines)

    splits = dict(project.documents.values_list("key", "split"))
    assert splits == {"a": "test", "b": "test", "c": "dev"}


def test_a_document_cannot_take_a_variants_id(project, document):
    document.variants.create(key="d1~1", text="Lyon")

    with pytest.raises(InputError, match="is the id of an order variant"):
        cast.upload(project, "documents", [{"id": "d1~1", "text": "Lima"}])


def test_outputs_for_no_document_are_pointed_out(project, document):
    summary = upload(project, "outputs", [reply(key, "Lyon") for key in ("d1", "req-1", "req-2")])

    assert summary.notices == ["Outputs whose id, such as “req-1”, is no document's yet: 2."]


def test_two_kinds_of_label_studio_export_do_not_double_its_people(project, document):
    def export(*people):
        result = [{"from_name": "meeting_city", "value": {"text": ["Lyon"]}}]
        annotations = [{"completed_by": person, "result": result} for person in people]
        return cast.as_json([{"data": {"id": "d1"}, "annotations": annotations}]).encode()

    import_bytes(project, "annotations", export(1))
    assert import_bytes(project, "annotations", export(1, 2)).added == 1

    with pytest.raises(InputError, match="already here as that of “annotator-"):
        import_bytes(project, "annotations", export({"id": 1, "email": "john@example.org"}))


def test_outputs_that_cannot_join_their_run_are_refused_before_they_are_read(project, document):
    cast.upload(project, "outputs", [reply("d1", "Lyon")], run="model")
    jobs_before = project.jobs.count()

    with pytest.raises(InputError, match="another scope, repair or release"):
        cast.upload(project, "outputs", [reply("d2", "Lima")], run="model", repair=True)

    assert project.jobs.count() == jobs_before


@pytest.mark.parametrize(("cell", "expected"), [("True", True), ("TRUE", True), ("False", False)])
def test_a_scripted_run_stays_labelled_through_a_table(project, document, cell, expected):
    import_bytes(project, "outputs", f"id,output,scripted\nd1,Lyon,{cell}\n".encode(), run="model")

    assert project.runs.get().is_scripted is expected


def test_a_label_may_name_its_document_by_its_file(project, document):
    summary = upload(project, "references", [city("d1.PDF", "Lyon")])

    assert Reference.objects.get().document == document
    assert summary.notices == ["Ids that are file names were matched without their ending."]
    with pytest.raises(InputError, match="has no document"):
        upload(project, "references", [city("d1.2", "Lyon")])
