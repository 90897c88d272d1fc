import json
import zipfile

import pytest
from django.apps import apps
from django.db import connection

from annotate.db.schema import APPS, present_tables
from annotate.domain.derived import rebuild
from annotate.domain.imports import requests, uploads
from annotate.domain.retention.backups import manifest, rows
from annotate.domain.retention.backups.backup import save_backup
from annotate.domain.retention.backups.restore import restore_backup
from annotate.jobs import runner
from annotate.models import Answer, Document, Membership, Project, Role
from extraction.errors import InputError
from tests.support import cast
from tests.support.inspection import every_definition, every_file, every_row
from tests.support.pages import client_of
from tests.support.steps import at_once

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("home")]


@pytest.mark.extended
def test_a_full_installation_comes_back_whole_in_another_home(administrator, home, settings):
    signed_in = client_of(administrator)
    rebuild.request()
    rows, files = every_row(), every_file(home, *manifest.FOLDERS)
    assert [table for table in rows if not rows[table]] == [], "Fill it in full_installation.py"
    left_out = {path.name for path in home.iterdir() if path.is_dir()} - {*manifest.FOLDERS}
    assert left_out == {"commands", "exports"}, "Does a backup need the new folder?"
    backup, definitions = home.parent / "backup.zip", every_definition()
    save_backup(backup)
    cast.add_documents(administrator.project, "Made after the backup")
    settings.HOME = home.with_name("elsewhere")
    (settings.HOME / "exports").mkdir(parents=True)
    (settings.HOME / "exports/1-1").write_text("Of the installation that is replaced")
    home.rename(home.with_name("lost"))

    restore_backup(backup, overwrite=True)

    assert every_row() == rows
    assert every_definition() == definitions
    assert every_file(settings.HOME, "exports", *manifest.FOLDERS) == files
    assert backup.stat().st_mode & 0o077 == 0
    assert signed_in.get("/").status_code == 302
    # New rows get new ids, and an upload that was waiting is found in its new place.
    refused = administrator.jobs.get(state="failed")
    assert runner.run(requests.queue_valid_lines(refused).pk).result["added"] == 1


def test_other_apps_keep_nothing_that_a_backup_would_miss():
    with_tables = {app.label for app in apps.get_app_configs() if any(app.get_models())}

    assert with_tables <= {*APPS, "auth", "contenttypes", "sessions"}


@pytest.mark.extended
def test_a_backup_is_of_one_moment_and_holds_nobody_up(project, first, second, tmp_path):
    # One for each table, so that the work lasts however many tables there are.
    cast.add_documents(project, *(f"Text {n}" for n, _table in enumerate(apps.get_models())))
    cast.answer(first, meeting_city="Lima")
    before = every_row()

    def work_meanwhile(_table, done, _total):
        if done % 12 == 0:
            at_once(lambda member: cast.answer(member, meeting_city="Lima"), [first, second])

    save_backup(tmp_path / "backup.zip", work_meanwhile)
    assert Answer.objects.count() >= 7
    restore_backup(tmp_path / "backup.zip", overwrite=True)

    assert every_row() == before


def rewritten(path, change):
    """A copy in which each member's bytes have gone through `change`. None leaves it out."""
    copy = path.with_name("changed.zip")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            if (content := change(name, source.read(name))) is not None:
                target.writestr(name, content)
    return copy


def with_manifest(path, **changes):
    def change(name, content):
        return json.dumps(json.loads(content) | changes) if name == manifest.NAME else content

    return rewritten(path, change)


@pytest.mark.extended
def test_a_restore_that_is_refused_or_fails_changes_nothing(project, document, home, tmp_path):
    uploads.save([b"An upload"])
    backup = tmp_path / "backup.zip"
    save_backup(backup)
    cast.join(project, "Mary Major", Role.MANAGER)
    uploads.save([b"A later upload"])
    before = every_row(), every_file(home, *manifest.FOLDERS)

    def refusal(path, overwrite=True):
        with pytest.raises(InputError) as raised:
            restore_backup(path, overwrite=overwrite)
        assert (every_row(), every_file(home, *manifest.FOLDERS)) == before
        return str(raised.value)

    def without(part):
        return rewritten(backup, lambda name, content: None if part in name else content)

    def in_a_missing_batch(name, content):
        if name != manifest.member_for(Document._meta.db_table):
            return content
        row = json.loads(content)
        row[rows.columns(Document).index("batch_id")] += 99
        return json.dumps(row).encode()

    cut = tmp_path / "cut.zip"
    cut.write_bytes(backup.read_bytes()[:-40])
    assert "pass --overwrite" in refusal(backup, overwrite=False)
    assert "No such file" in refusal(tmp_path / "nowhere.zip")
    assert "is damaged" in refusal(cut)
    assert "is damaged" in refusal(without(manifest.NAME))
    assert "is damaged" in refusal(without("files/"))
    assert "the database says" in refusal(rewritten(backup, in_a_missing_batch))
    assert "newer Cotejo (9.0)" in refusal(with_manifest(backup, migrations=["9"], version="9.0"))
    assert "newer django-allauth" in refusal(with_manifest(backup, migrations=["mfa.9999"]))
    with zipfile.ZipFile(escaping := with_manifest(backup, files=2), "a") as archive:
        archive.writestr("files/uploads/../../secret-key", "Not a key")
    assert "is damaged" in refusal(escaping)
    assert (Project.objects.count(), Membership.objects.count()) == (1, 1)
    if connection.vendor == "sqlite":
        assert connection.cursor().execute("PRAGMA foreign_keys").fetchone() == (1,)


def test_a_backup_replaces_only_a_backup_and_only_when_it_is_whole(project, home, tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    (notes := folder / "notes.txt").write_text("Not a backup")
    backup = folder / "backup.zip"
    save_backup(backup)
    earlier = backup.read_bytes()

    def fill_the_disk(*_progress):
        raise OSError(28, "No space left on device")

    for path, watcher, cause in [
        (notes, None, "is not a backup"),
        (folder, None, "is not a backup"),
        (folder / "nowhere/backup.zip", None, "the backup failed: No such file"),
        (home / "uploads/backup.zip", None, "in a folder that a backup copies"),
        (backup, fill_the_disk, "the backup failed: No space left"),
    ]:
        with pytest.raises(InputError, match=cause):
            save_backup(path, watcher)

    assert every_file(folder) == {"notes.txt": b"Not a backup", "backup.zip": earlier}
    cast.add_documents(project, "Text")
    assert save_backup(backup).tables["annotate_document"].rows == 1


def test_another_programs_table_is_not_taken_for_one_of_allauths(db):
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE account_balances (id integer)")
        found = present_tables()
        cursor.execute("DROP TABLE account_balances")

    assert ("account_balances" in found, "mfa_authenticator" in found) == (False, True)
