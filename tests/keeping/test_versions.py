"""Data outlives the program that wrote it, and the database that held it."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotate import migrations
from annotate.models import Membership
from annotate.workflow.backups import manifest, restoring, saving, schema
from tests import cast
from tests.installation import Installation
from tests.keeping import freeze
from tests.keeping.inspecting import crawl, every_row
from tests.views.browsing import client_of, url
from tests.views.routes import ROUTES

pytestmark = pytest.mark.django_db(transaction=True)

# They redirect, are for those who are not signed in, or send an export, which no backup holds.
_UNLINKED = {
    *("annotate", "adjudicate-next", "compare", "language"),
    *("sign-in", "join", "reset-password", "download"),
}

_LATER_MIGRATION = """
from django.db import migrations

def rename(apps, editor):
    apps.get_model("annotate", "Project").objects.update(slug="upgraded")

class Migration(migrations.Migration):
    dependencies = [("annotate", "{last}")]
    operations = [
        migrations.RunPython(rename),
        migrations.RenameField("Receipt", "fingerprint", "digest"),
    ]
"""
_LATER_PROGRAM = """
import sys, annotate.commands, django.conf.global_settings
sys.path.append({folder!r})
django.conf.global_settings.MIGRATION_MODULES = dict(annotate="later")
annotate.commands.main()
"""


@pytest.fixture
def on_sqlite(tmp_path):
    """Another installation. It is on SQLite even when the tests' own is on PostgreSQL."""
    installation = Installation(tmp_path, {})
    yield installation
    for process in installation.processes:
        process.kill()


def contents(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != manifest.NAME}


def test_the_commands_move_an_installation_to_sqlite_and_back(administrator, on_sqlite, tmp_path):
    before, there, back = every_row(), tmp_path / "there.zip", tmp_path / "back.zip"
    saving.save(there)

    assert "nothing to back up" in on_sqlite.run("backup", back, status=2).stderr
    assert "Restored the backup" in on_sqlite.run("restore", there).stdout
    on_sqlite.serve()
    assert "is in use" in on_sqlite.run("restore", there, "--overwrite", status=2).stderr
    on_sqlite.run("backup", back)
    restoring.restore(back, overwrite=True)

    assert contents(back) == contents(there)
    assert every_row() == before
    assert (on_sqlite.home / "secret-key").read_bytes() not in b"".join(contents(back).values())


def test_a_later_version_backs_up_and_upgrades_and_this_one_then_refuses(
    project, on_sqlite, tmp_path
):
    cast.add_documents(project, "Text")
    saving.save(made := tmp_path / "made.zip")
    later = shutil.copytree(migrations.__path__[0], tmp_path / "later")
    (later / "9999_later.py").write_text(_LATER_MIGRATION.format(last=schema.applied()[-1]))

    def run_later(*arguments):
        command = [sys.executable, "-c", _LATER_PROGRAM.format(folder=str(tmp_path)), *arguments]
        done = subprocess.run(command, env=on_sqlite.environment, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run_later("restore", made)
    assert "A newer Cotejo has upgraded" in on_sqlite.run("history", "acme", status=2).stderr
    assert not (on_sqlite.home / "backups").exists()

    on_sqlite.run("restore", made, "--overwrite")
    assert b'"text"' in run_later("export", "documents", "upgraded")
    (safety,) = (on_sqlite.home / "backups").iterdir()
    assert contents(safety) == contents(made)


@pytest.mark.parametrize("name", [*sorted(p.name for p in freeze.FOLDER.glob("*.zip")), "now"])
def test_every_page_of_a_frozen_installation_opens(name, tmp_path):
    frozen = freeze.save(tmp_path / name) if name == "now" else freeze.FOLDER / name

    restoring.restore(frozen, overwrite=True)
    call_command("migrate", verbosity=0)

    members = Membership.objects.filter(project__slug="acme")
    manager = members.get(user__name="Mary Major")
    pages = crawl(manager, url(manager, "contract-source"), most_visits=4)
    own_pages = crawl(members.get(user__name="John Doe"), most_visits=1)
    assert "A Coruña" in pages["documents"].decode()
    assert pages["original"].startswith(b"%PDF")
    assert b"Half typed" in own_pages["seat"], "A draft is still there"
    if name == "now":
        missed = {*pages_of_the_site()} - {*pages, *own_pages} - _UNLINKED
        assert not missed, f"Give the full installation what leads to {sorted(missed)}"


def pages_of_the_site():
    """The routes that take a GET."""
    client = client_of(Membership.objects.earliest("pk"))
    for name, route in ROUTES.items():
        arguments = ["acme"] * route.is_in_project + ["0"] * len(route.visits[0].split())
        if client.get(reverse(name, args=arguments)).status_code != 405:
            yield name
