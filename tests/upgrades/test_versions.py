"""Data outlives the program that wrote it, and the database that held it."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from django.core.management import call_command

from annotate import migrations
from annotate.db import schema
from annotate.domain.derived import rebuild
from annotate.domain.exports import releases
from annotate.domain.history import timeline
from annotate.domain.retention.backups import manifest, restore
from annotate.domain.retention.backups.backup import save_backup
from annotate.domain.retention.backups.restore import restore_backup
from annotate.domain.retention.erasure.documents import erase_documents
from annotate.domain.upgrades import require_own_home, require_usable
from annotate.models import Membership, Project, Release
from extraction import InputError
from tests.support import cast
from tests.support.inspection import crawl, every_row, pages_of_the_site
from tests.support.installation import Installation, temporary_installation
from tests.support.pages import url
from tests.upgrades import freeze

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("home")]

# They redirect, are for those who are not signed in, or send an export, which no backup holds.
_UNLINKED = {
    *("annotate", "adjudicate-next", "compare", "language"),
    *("sign-in", "join", "reset-password", "download"),
    *("alias", "loosen", "remedy"),
    # They are steps of signing in, or need a provider, a mail server or a code.
    *("sign-in-code", "sign-in-once", "provider-callback", "forgotten-password"),
    *("link-account", "unlink-account", "two-step-off", "address", "confirm-address"),
}

_NOW = "now"
_LATER_MIGRATION = """
from django.db import migrations

def change_data(apps, editor):
    apps.get_model("annotate", "Project").objects.update(slug="upgraded")
    apps.get_model("annotate", "ModelServer").objects.create(name="Seeded")
    # As if the release had changed a comparison.
    for version in apps.get_model("annotate", "ContractVersion").objects.all():
        version.schema = version.schema.replace("exact", "text")
        version.save()
    apps.get_model("annotate", "Rebuild").objects.create()

class Migration(migrations.Migration):
    dependencies = [("annotate", "{last}")]
    operations = [
        migrations.RunPython(change_data),
        migrations.RunSQL("CREATE INDEX by_hand ON annotate_project (name)"),
        migrations.RenameField("IdempotencyKey", "fingerprint", "digest"),
    ]
"""
_LATER_PROGRAM = """
import sys, annotate.commands, django.conf.global_settings
sys.path.append({folder!r})
django.conf.global_settings.MIGRATION_MODULES = dict(annotate="later")
annotate.commands.main()
"""
_DESCRIBE = """
from annotate.commands.common.installation import start_django
start_django()
from annotate.db import schema
from tests.support.inspection import every_definition
print(schema.applied())
for table, (columns, rules) in sorted(every_definition().items()):
    for part in *sorted(map(str, columns)), *rules:
        print(table, part)
"""


@pytest.fixture
def installation(tmp_path):
    with temporary_installation(tmp_path) as own:
        yield own


@pytest.fixture
def on_sqlite(tmp_path):
    """Another installation. It is on SQLite even when the tests' own is on PostgreSQL."""
    installation = Installation(tmp_path, {})
    yield installation
    for process in installation.processes:
        process.kill()


@pytest.fixture
def run_later(on_sqlite, tmp_path):
    later = shutil.copytree(migrations.__path__[0], tmp_path / "later")
    (later / "9999_later.py").write_text(
        _LATER_MIGRATION.format(last=schema.latest(schema.known())[schema.APP])
    )

    def run(*arguments, status=0):
        command = [sys.executable, "-c", _LATER_PROGRAM.format(folder=str(tmp_path)), *arguments]
        done = subprocess.run(command, env=on_sqlite.environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


def contents(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != manifest.NAME}


def test_the_commands_move_an_installation_to_sqlite_and_back(administrator, on_sqlite, tmp_path):
    before, there, back = every_row(), tmp_path / "there.zip", tmp_path / "back.zip"
    save_backup(there)

    assert "nothing to back up" in on_sqlite.run("backup", back, status=2).stderr
    assert "Restored the backup" in on_sqlite.run("restore", there).stdout
    on_sqlite.serve()
    assert "is in use" in on_sqlite.run("restore", there, "--overwrite", status=2).stderr
    on_sqlite.run("backup", back)
    restore_backup(back, overwrite=True)

    assert contents(back) == contents(there)
    assert every_row() == before
    assert (on_sqlite.home / "secret-key").read_bytes() not in b"".join(contents(back).values())


def test_nothing_opens_an_installation_whose_restore_stopped_before_its_files(
    project, tmp_path, monkeypatch
):
    save_backup(backup := tmp_path / "backup.zip")
    with monkeypatch.context() as killed:
        killed.setattr(restore, "_swap_files", lambda *_folders: sys.exit())
        with pytest.raises(SystemExit):
            restore_backup(backup, overwrite=True)
    require_own_home(is_restored=True)

    with pytest.raises(InputError, match="A restore stopped midway"):
        require_usable()
    restore_backup(backup, overwrite=True)
    require_usable()


def test_a_first_start_makes_what_the_migrations_make(installation, tmp_path):
    """It takes a short cut. A restore does not."""

    def described():
        command = [sys.executable, "-c", _DESCRIBE]
        return subprocess.check_output(command, env=installation.environment, text=True)

    installation.run("user", "add", "John Doe")
    made = described()
    installation.run("backup", backup := tmp_path / "backup.zip")
    installation.run("restore", backup, "--overwrite")

    assert "annotate_verdict" in made
    assert described().splitlines() == made.splitlines()


def test_a_first_start_and_a_restore_run_every_step_of_a_migration(run_later, on_sqlite, tmp_path):
    def steps_left():
        servers = on_sqlite.sql("SELECT name FROM annotate_modelserver")
        return servers + on_sqlite.sql("SELECT name FROM sqlite_master WHERE name = 'by_hand'")

    run_later("user", "add", "John Doe")
    assert steps_left() == [("Seeded",), ("by_hand",)]
    run_later("backup", backup := tmp_path / "later.zip")
    shutil.rmtree(on_sqlite.home)

    run_later("restore", backup)

    assert steps_left() == [("Seeded",), ("by_hand",)]
    assert "A newer Cotejo has upgraded" in on_sqlite.run("history", "acme", status=2).stderr
    assert not (on_sqlite.home / "backups").exists()


def test_an_upgrade_waits_for_older_servers_then_backs_up_and_judges_again(
    run_later, on_sqlite, tmp_path
):
    project = cast.new_project({"properties": {"city": {"type": "string", "x-compare": "exact"}}})
    cast.add_documents(project, "We meet in Lyon.")
    cast.upload(project, "references", [{"id": "d1", "answer": {"city": "Lyon"}}])
    wrong = {"id": "d1", "output": '{"city": "LYON"}'}
    cast.upload(project, "outputs", [wrong], run="first")
    save_backup(made := tmp_path / "made.zip")
    on_sqlite.run("restore", made)
    on_sqlite.serve()
    report = "report", "run", "upgraded", "first", "--json"

    assert "Cannot upgrade while another" in run_later(*report, status=2).stderr
    assert on_sqlite.sql("SELECT slug FROM annotate_project") == [("acme",)]
    assert on_sqlite.sql("SELECT fidelity FROM annotate_verdict") == [(False,)]
    on_sqlite.server.stop()
    on_sqlite.run("backup", made)

    assert json.loads(run_later(*report).stdout)["end_to_end"]["passed"] == 1
    (safety,) = (on_sqlite.home / "backups").iterdir()
    assert contents(safety) == contents(made)
    assert "Rebuilding" not in run_later(*report).stderr


def test_the_rebuild_command_repairs_the_counts_but_not_under_a_server(
    document, on_sqlite, tmp_path
):
    save_backup(made := tmp_path / "made.zip")
    on_sqlite.run("restore", made)
    on_sqlite.sql("UPDATE annotate_documentcount SET amount = 7")
    on_sqlite.serve()
    assert "Stop its servers" in on_sqlite.run("rebuild", status=2).stderr
    on_sqlite.server.stop()

    assert "changed their gold: 0" in on_sqlite.run("rebuild").stderr
    assert on_sqlite.sql("SELECT amount FROM annotate_documentcount") == [(1,)]


@pytest.fixture(params=[*sorted(p.name for p in freeze.FOLDER.glob("*.zip")), _NOW])
def frozen(request, transactional_db, tmp_path):
    """The name of a full installation, which is restored and upgraded."""
    name = request.param
    path = freeze.save(tmp_path / name) if name == "now" else freeze.FOLDER / name
    restore_backup(path, overwrite=True)
    call_command("migrate", verbosity=0)
    if rebuild.is_pending():
        rebuild.finish()
    return name


def test_what_a_frozen_installation_derived_is_what_this_version_derives(frozen):
    """If not, add a migration that asks for a rebuild, or the next write corrupts the counts."""

    def derived():
        rows = every_row()
        names = "Document", "DocumentCount", "VerdictCount", "Gold", "AgreementShare", "GivenValue"
        return {name: rows[name] for name in (*names, "VerdictSum", "GroupTotal")}

    stored = derived()
    for release in Release.objects.all():
        assert releases.content_hash(release) == release.content_hash
    rebuild.request()
    rebuild.finish()
    assert derived() == stored

    for project in Project.objects.all():
        erase_documents(project, None, list(project.documents.all()))
    assert not any(derived().values())


def test_every_page_of_a_frozen_installation_opens(frozen):
    members = Membership.objects.filter(project__slug="acme")
    manager = members.get(user__name="Mary Major")
    imported = manager.project.jobs.filter(kind="import", state="done").earliest("pk")
    with_pages = manager.project.documents.get(key="scan").pk
    behind_buttons = [
        *(url(manager, name) for name in ("contract-source", "contract-check", "publish")),
        url(manager, "undo", imported.pk),
        url(manager, "page-words", with_pages, 1),
        url(manager, "whole-text", with_pages),
        url(manager, "delete-run", manager.project.runs.earliest("pk").pk),
    ]
    pages = crawl(manager, *behind_buttons, most_visits=4)
    own_pages = crawl(members.get(user__name="John Doe"), most_visits=1)
    assert "A Coruña" in pages["documents"].decode()
    assert pages["original"].startswith(b"%PDF")
    assert b"Half typed" in own_pages["seat"], "A draft is still there"
    if frozen == "now":
        missed = {page.url_name for page in pages_of_the_site()} - {*pages, *own_pages} - _UNLINKED
        assert not missed, f"Give the full installation what leads to {sorted(missed)}"


def test_a_frozen_installation_keeps_its_skips_in_the_history(frozen):
    told = timeline.of_project(Project.objects.earliest("pk"), timeline.Filter(topic="answers"))

    assert [event.description.code for event in told].count("skip") == 1
