"""Steps that the workflow tests share, beyond the cast's own."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

from django.db import connection
from django.utils import timezone

from annotate.domain.annotation import answers
from annotate.domain.exports import files
from annotate.domain.imports import requests, uploads
from annotate.domain.imports.requests import ImportRequest, ImportSummary
from annotate.domain.projects import configuration
from annotate.jobs import runner
from annotate.models import Job, Seat
from extraction import jsontext
from tests.support import cast


def stage_of(document):
    document.refresh_from_db()
    return document.stage


def correct(seat, **values):
    return answers.submit(seat, cast.entries(**values))


def leave_idle(seat, minutes=61):
    Seat.objects.filter(pk=seat.pk).update(touched_at=timezone.now() - timedelta(minutes=minutes))


def let_lease_end(job):
    Job.objects.filter(pk=job.pk).update(lease_ends_at=timezone.now())


def set_overlap(manager, overlap):
    manager.project.overlap = overlap
    if job := configuration.save_settings(manager, manager.project):
        runner.run(job.pk)


def settle_together(project):
    project.settle_together = True
    project.save()


def city(key, name, **more):
    """A references line, or with an `annotator` an annotations line."""
    return {"id": key, "answer": {"meeting_city": name}} | more


def reply(key, name):
    return {"id": key, "output": cast.as_json({"meeting_city": name})}


def texts(count):
    return [{"id": f"d{number}", "text": f"Text {number}"} for number in range(1, count + 1)]


def add_run(project, lines, name="model", **options):
    return project.runs.get(pk=cast.upload(project, "outputs", lines, run=name, **options).run_id)


def queue_import(project, kind, lines, requester=None, **options):
    path = uploads.save(cast.as_json(line).encode() + b"\n" for line in lines)
    asked = ImportRequest(kind=kind, path=path, file_name=f"{kind}.jsonl", **options)
    return requests.queue_import(project, requester, asked)


def export_bytes(project, kind, file_format="jsonl"):
    file, kind, chosen = io.BytesIO(), files.Kind(kind), files.Format(file_format)
    documents = files.documents_in(project, kind)
    files.write(project, kind, documents, file, None, int, file_format=chosen)
    return file.getvalue()


def import_bytes(project, kind, content, **options):
    path = uploads.save([content])
    asked = ImportRequest(kind=kind, path=path, file_name=kind, **options)
    job = runner.run(requests.queue_import(project, None, asked).pk)
    return ImportSummary.model_validate(job.result)


def exported(project, kind):
    return [jsontext.loads(line.decode()) for line in export_bytes(project, kind).splitlines()]


def essentials(project, kind):
    """What an export holds, apart from when and where it was said."""
    varying = "provenance", "answered_at", "kind"
    lines = (line for line in exported(project, kind) if line.get("counted", True))
    return [{key: line[key] for key in line if key not in varying} for line in lines]


def at_once(action, arguments):
    """Start `action` on each argument together, each in a thread with its own connection."""
    start = Barrier(len(arguments))

    def act(argument):
        try:
            start.wait(timeout=60)
            return action(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(act, arguments))
