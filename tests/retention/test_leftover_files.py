"""Uploads and exports are copies of private text, so none may be kept for ever by accident."""

import os
import time

import pytest

from annotate.domain.exports import files
from annotate.domain.imports import originals, requests, uploads
from annotate.domain.imports.requests import ImportRequest
from annotate.jobs import queue, runner
from annotate.models.jobs import MAX_ATTEMPTS
from extraction.errors import InputError
from tests.support.pages import file
from tests.support.steps import let_lease_end, queue_import, texts

DAY = 24 * 3600


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    settings.HOME = tmp_path
    return tmp_path


def refused_upload(manager):
    job = queue_import(manager.project, "documents", [*texts(1), {"id": "d2"}], manager)
    with pytest.raises(InputError, match="line 2"):
        runner.run(job.pk)
    job.refresh_from_db()
    return job


def aged(job, days):
    path = ImportRequest.model_validate(job.arguments).path
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def test_a_refused_upload_goes_after_a_week_and_one_that_waits_for_a_worker_stays(manager):
    old, recent = refused_upload(manager), refused_upload(manager)
    queued = queue_import(manager.project, "documents", texts(1), manager)
    paths = aged(old, 8), aged(recent, 6), aged(queued, 8)

    uploads.save([b"another"])

    assert [path.exists() for path in paths] == [False, True, True]
    with pytest.raises(InputError, match="no longer here"):
        requests.queue_valid_lines(old)


def test_several_files_that_cannot_all_be_stored_leave_nothing(manager, home):
    def cut_short():
        yield b"Lyon"
        raise OSError(28, "No space left on device")

    whole, cut = file("Lima", "a.txt"), file("Lyon", "b.txt")
    cut.chunks = cut_short
    with pytest.raises(OSError, match="No space"):
        originals.queue_files(manager, [whole, cut], ["a.txt", "b.txt"])

    assert list(home.glob("uploads/*")) == []


def test_an_export_that_kills_every_worker_leaves_no_part_of_its_file(manager, home):
    job = files.request(manager, files.Kind.DOCUMENTS)
    (home / "exports").mkdir()
    for _attempt in range(MAX_ATTEMPTS):
        files.file_of(queue.claim(job.pk).job).write_text("Half a file")
        let_lease_end(job)

    with pytest.raises(InputError, match="stopped each time"):
        runner.run(job.pk)

    assert list(home.glob("exports/*")) == []
