"""A marker is planted wherever a document can leave a trace, and then searched for everywhere."""

import io
import os
import zipfile
from pathlib import Path

import pytest
from django.db import connection
from django.http import Http404

from annotate.db import file_locks
from annotate.domain.agreement.figures import agreement
from annotate.domain.annotation import answers
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.exports import files, releases
from annotate.domain.retention.backups.backup import save_backup
from annotate.domain.retention.erasure.documents import erase_documents
from annotate.domain.runs import reports
from annotate.domain.verdicts import runs
from annotate.jobs import runner
from annotate.models import Document, Event, Original, Role
from extraction import jsontext
from extraction.errors import InputError
from tests.support import cast
from tests.support.full_installation import KEY, MARKER
from tests.support.inspection import crawl, every_file, every_row
from tests.support.pages import client_of, url
from tests.support.steps import add_run, at_once, city, queue_import, reply
from tests.support.versions import archive_of, release

pytestmark = pytest.mark.usefixtures("home")

# Every table is in one of these. A new one that can hold a document's text, or what was said of
# it, needs the marker in `full_installation`, and perhaps a line in `erasure.tables`.
QUOTING = {
    *("Document", "Original", "Variant", "Seat", "AnswerDraft", "Answer", "Reference", "Decision"),
    *("Gold", "Example", "Release", "ReleaseRow", "Output", "Review", "Plan", "Trial", "Step"),
    *("Job", "Verdict", "DecisionDraft", "DocumentCount", "VerdictCount", "GroupTotal"),
}
# No text, but rows that are about one document.
POINTING = {"Disagreement", "Exposure", "Opening", "WrongValue", "AgreementShare", "Repeat"}
# No text, but rows that are about one document's file.
OF_FILES = {"PageWords"}
UNRELATED = {
    *("Mail", "Authenticator", "SocialAccount"),
    *("User", "Membership", "Invitation", "Token", "IdempotencyKey", "Project", "ContractVersion"),
    *("ContractDraft", "Pilot", "Batch", "Run", "Scoring", "Event", "ModelServer", "Registry"),
    *("RegistryRow", "Plan_registries", "Attempt", "Rebuild", "EditorTab", "Duel"),
}
# Running counts, which `tests.support.recount` checks against what is left.
COUNTING = {
    *("DocumentCount", "VerdictCount", "VerdictSum", "GroupTotal", "AgreementSums", "GivenValue"),
}


def marked_tables(rows):
    return {table for table in rows if MARKER in repr(rows[table]).lower()}


def marked_files(home):
    files = every_file(home)
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        files |= {"database": b"".join(map(Path.read_bytes, database.parent.glob("test.sqlite3*")))}
    return {name for name, content in files.items() if MARKER.encode() in content}


def marked_statistics():
    """The columns of which PostgreSQL's planner has kept the marker as a sample."""
    if connection.vendor != "postgresql":
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT tablename, attname FROM pg_stats"
            " WHERE concat(most_common_vals, histogram_bounds) LIKE %s",
            [f"%{MARKER}%"],
        )
        return cursor.fetchall()


def test_an_erased_document_is_in_no_table_file_or_page(administrator, home):
    project, client = administrator.project, client_of(administrator)
    marked = project.documents.get(key=KEY)
    if connection.vendor == "sqlite":
        # Some builds zero what they delete, and would hide the lack of a VACUUM.
        connection.cursor().execute("PRAGMA secure_delete = OFF")
    else:
        connection.cursor().execute("ANALYZE")
        assert ("annotate_document", "text") in marked_statistics()
    before, disputes = every_row(), agreement(project).documents
    assert before.keys() == QUOTING | POINTING | OF_FILES | UNRELATED | COUNTING, (
        "Say what each one holds"
    )
    assert marked_tables(before) == QUOTING
    assert all(marked.pk in {row["document_id"] for row in before[table]} for table in POINTING)
    places = [name.split("/")[0] for name in marked_files(home) - {"database"}]
    assert sorted(places) == sorted(["exports", "originals", "uploads"] * 2)

    form = {"confirmed": "on", "hide_ids": "on"}
    client.post(url(administrator, "erase", marked.pk), form)

    after = every_row()
    assert marked_tables(after) == set()
    assert marked_files(home) == set()
    assert marked_statistics() == []
    kept = Original.objects.get().pk
    assert after["PageWords"] == [row for row in before["PageWords"] if row["original_id"] == kept]
    assert after["PageWords"] != before.pop("PageWords")
    for table, rows in before.items():
        assert marked.pk not in {row.get("document_id") for row in after[table]}
        if table not in ("Job", "Plan", "Release", "Step", "AnswerDraft", "User", "Run", *COUNTING):
            about = [r for r in rows if r.get("document_id") == marked.pk or MARKER in repr(r)]
            assert all(row in after[table] for row in rows if row not in about), table
    assert Original.objects.get().path.exists()
    assert agreement(project).documents == disputes - 1
    assert MARKER.encode() not in b"".join(crawl(administrator, most_visits=1).values())


def test_a_release_goes_on_without_it_and_says_so(project, manager):
    kept, gone = cast.add_documents(project, "ACME meets in Lima.", "ACME meets in Lyon.")
    cast.upload(project, "references", [city(kept.key, "Lima")])
    untouched = release(manager, "early")
    cast.upload(project, "references", [city(gone.key, "Lyon")])
    touched, early_bytes = release(manager), archive_of(untouched)
    run = add_run(project, [reply(kept.key, "Lima"), reply(gone.key, "Paris")], release="v1")

    erase_documents(project, manager, [gone])

    archive = zipfile.ZipFile(io.BytesIO(archive_of(touched)))
    card = jsontext.loads(archive.read("card.json").decode())
    assert card["erased"] == {"documents": 1, "original_hash": touched.content_hash}
    assert (card["documents"], card["splits"]) == (1, {"dev": 1})
    assert card["content_hash"] == untouched.content_hash, "The same content has the same hash"
    assert b"1 document was erased after this release was made" in archive.read("README.md")
    assert archive.read("dev.jsonl").count(b"\n") == 1
    assert archive_of(untouched) == early_bytes
    run = project.runs.get(pk=run.pk)
    assert "Documents erased from that release: 1." in reports.run_caveats(run)
    assert [verdict.fidelity for verdict in run.verdicts.all()] == [True]
    page = client_of(manager).get(url(manager, "release", touched.pk))
    assert "Documents erased since it was made: 1." in page.text
    recorded = project.events.get(kind=Event.Kind.ERASURE)
    assert (recorded.actor, recorded.subject) == (manager.user, gone.key)
    assert recorded.details == {"releases": ["v1"]}

    erase_documents(project, None, [kept])

    emptied = releases.named(project, "v1")
    assert emptied.card["erased"] == {"documents": 2, "original_hash": touched.content_hash}
    assert "dev.jsonl" not in zipfile.ZipFile(io.BytesIO(archive_of(emptied))).namelist()
    assert client_of(manager).get(url(manager, "release", touched.pk)).status_code == 200


def test_another_project_keeps_its_document_of_the_same_id(project, manager, document):
    other = cast.join(cast.new_project(slug="other"), "John Roe", Role.MANAGER)
    cast.add_documents(other.project, document.text)
    run = add_run(other.project, [reply(document.key, "Lyon")])
    export = runner.run(files.request(other, files.Kind.DOCUMENTS).pk)

    erase_documents(project, manager, [document])

    assert Document.objects.get().project == other.project
    assert runs.outputs(run).count() == 1
    assert files.file_of(export).exists()


def test_the_page_asks_first_and_offers_to_take_identical_texts_along(project, manager):
    one, _copy, _other, _third = cast.add_documents(project, "Same", "Same", "Other", "Same")
    client, address = client_of(manager), url(manager, "erase", one.pk)

    asked = client.post(address)
    assert "Other documents have identical text, and stay: d2, d4." in asked.text
    assert project.documents.count() == 4

    client.post(address, {"confirmed": "on", "copies": "on"})
    assert project.documents.get().text == "Other"
    assert client.post(address, {"confirmed": "on"}).status_code == 410


def test_whoever_had_it_open_is_told_that_it_is_gone(project, first, second, manager):
    erased, _kept = cast.add_documents(project, "Erased", "Kept")
    seat, client = claim_next(first), client_of(first)
    assert client.get(url(first, "seat", seat.pk + 100)).status_code == 404

    erase_documents(project, manager, [erased])

    for response in (
        client.get(url(first, "seat", seat.pk)),
        client.post(url(first, "skip", seat.pk)),
        client_of(manager).post(url(manager, "adjudicate", erased.pk)),
    ):
        assert (response.status_code, "This document is gone" in response.text) == (410, True)
    assert client.get(url(first, "seat", claim_next(second).pk)).status_code == 404


def test_it_waits_for_jobs_and_backups_that_may_hold_the_text(project, manager, document):
    with file_locks.backing_up(), pytest.raises(InputError, match="A backup is being made"):
        erase_documents(project, manager, [document])
    files.request(manager, files.Kind.DOCUMENTS)
    with pytest.raises(InputError, match=r"A job is under way \(Export\)"):
        erase_documents(project, manager, [document])

    assert project.documents.get() == document
    assert not project.events.filter(kind=Event.Kind.ERASURE).exists()


@pytest.mark.django_db(transaction=True)
def test_an_answer_that_crosses_an_erasure_leaves_nothing(project, first, manager):
    def submit(seat):
        try:
            answers.submit(seat, cast.entries(meeting_city=MARKER))
        except Http404:
            return

    for _try in range(3):
        (document,) = cast.add_documents(project, "Text")
        seat = claim_next(first)
        steps = [
            lambda s=seat: submit(s),
            lambda d=document: erase_documents(project, manager, [d]),
        ]
        at_once(lambda step: step(), steps)
        submit(seat)

    assert marked_tables(every_row()) == set()


def test_it_reaches_the_backups_that_upgrades_saved(home, transactional_db, project, manager):
    def saved(name):
        save_backup(home / "backups" / name)
        return home / "backups" / name

    (home / "backups").mkdir()
    older = saved("before-upgrade-from-0001.zip")
    line = {"id": "d1", "text": "ACME will meet in Lyon."}
    waiting = queue_import(project, "documents", [line], manager)
    saved("before-upgrade-from-0002.zip")
    runner.run(waiting.pk)
    # As if it had come with an import that was undone, and made again after the upgrade.
    os.utime(saved("before-upgrade-from-0003.zip"), (0, 0))
    saved("before-upgrade-from-0004.zip")
    cut_short = older.with_name("before-upgrade-from-0001.zip.a.partial")
    cut_short.write_bytes(b"PK")
    os.utime(cut_short, (0, 0))
    own, document = saved("nightly.zip"), project.documents.get()
    erase = url(manager, "erase", document.pk)

    assert "saved before an upgrade holds it too" in client_of(manager).get(erase).text
    erase_documents(project, manager, [document])

    assert set((home / "backups").iterdir()) == {older, own}
