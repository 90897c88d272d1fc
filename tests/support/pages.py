"""Use the site as a signed-in person would, without a browser."""

from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from annotate.jobs import outbox, runner, tasks
from extraction.errors import InputError


def client_of(member):
    client = Client()
    if member:
        client.force_login(member.user)
    return client


def url(member, route, *arguments):
    return reverse(route, args=[member.project.slug, *arguments])


def file(content, name="file.jsonl"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def exported_from(member, route, run, query="", **posted):
    """Press a run's export button, and download the file from the job's page."""
    client = client_of(member)
    with pytest.MonkeyPatch.context() as patch:
        run_jobs_at_once(patch)
        page = client.post(url(member, route, run.pk) + query, posted, follow=True)
    link = url(member, "download", page.context["job"].pk)
    assert link in page.text
    return b"".join(client.get(link).streaming_content)


def run_jobs_at_once(monkeypatch):
    """A worker in another thread could not see a test's uncommitted rows."""

    def dispatch(job):
        with suppress(InputError):
            runner.run(job.pk)

    monkeypatch.setattr(tasks, "dispatch", dispatch)
    monkeypatch.setattr(tasks, "dispatch_mail", lambda mail: outbox.send(mail.pk))
