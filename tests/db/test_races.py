"""Real threads, each with its own connection. SQLite has one writer, so PostgreSQL matters most."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import Count

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import invitations
from annotate.domain.adjudication import decisions
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.documents import search
from annotate.domain.model_runs import plans
from annotate.jobs import queue, runner
from annotate.models import Answer, Decision, Document, User
from extraction.errors import InputError
from tests.support import cast
from tests.support.steps import at_once, correct, queue_import, reply, texts

pytestmark = pytest.mark.django_db(transaction=True)


def succeeds(action):
    def attempt(argument):
        try:
            action(argument)
        except InputError:
            return False
        return True

    return attempt


@contextmanager
def overtaken_by(action, argument):
    """The block's writes commit only once `action` has ended, or has come to wait for them."""
    with ThreadPoolExecutor(1) as pool:
        with write_transaction():
            yield
            other = pool.submit(at_once, action, [argument])
            while not (other.done() or is_in_the_way()):
                wait([other], timeout=0.02)
        other.result()


def is_in_the_way():
    if connection.vendor == "sqlite":
        return True
    waiting = "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    return connection.cursor().execute(waiting).rowcount > 0


def test_eight_annotators_leave_two_answers_on_every_document(project):
    cast.upload(project, "documents", texts(40))
    team = [cast.join(project, f"Doe {number}") for number in range(8)]

    def work(member):
        while seat := claim_next(member):
            correct(seat, meeting_city="Lyon")

    at_once(work, team)

    counted = project.documents.annotate(Count("answers"))
    assert set(counted.values_list("answers__count", "stage", "open_seats")) == {(2, "gold", 0)}
    assert not Answer.objects.filter(kind="late").exists()
    assert not project.documents.filter(search.is_stranded(project))


def test_two_last_answers_that_arrive_together_make_gold(project, first, second):
    documents = cast.add_documents(project, *"abcdefgh")
    together = Barrier(2)

    def work(member):
        for _document in documents:
            seat = claim_next(member)
            together.wait(timeout=30)
            correct(seat, meeting_city="Lyon")

    at_once(work, [first, second])

    assert set(project.documents.values_list("stage", flat=True)) == {"gold"}


def test_gold_made_as_a_run_is_published_gets_its_verdict(project, document, first, second):
    cast.answer(first, meeting_city="Lyon")
    job = queue_import(project, "outputs", [reply("d1", "Lyon")], run="model")

    with overtaken_by(runner.run, job.pk):
        cast.answer(second, meeting_city="Lyon")

    assert project.runs.get().verdicts.get().fidelity


def test_an_answer_that_makes_gold_outlives_a_try_that_is_being_discarded(
    project, document, first, second, manager
):
    cast.answer(first, meeting_city="Lyon")
    plan = plans.try_first(manager, plans.RunRequest("model"), document.key)
    runner.run(plan.job_id)

    with overtaken_by(plans.discard, plan):
        cast.answer(second, meeting_city="Lyon")
        assert plan.run.verdicts.exists()

    assert cast.gold_of(document) == {"meeting_city": "Lyon"}
    assert not project.runs.exists()


def test_tabs_that_ask_together_share_one_seat(project, first):
    cast.add_documents(project, *"abcd")

    assert set(at_once(claim_next, [first] * 4)) == {first.seats.get()}


def test_of_two_reviewers_deciding_together_one_is_told(document, reviewer, manager):
    etag, entries = cast.record_of(document).etag, cast.entries(meeting_city="Lyon")
    decide = succeeds(lambda member: decisions.settle(member, document, etag, entries))

    assert sorted(at_once(decide, [reviewer, manager])) == [False, True]
    assert Decision.objects.count() == 1


def test_the_same_file_imported_twice_at_once_is_stored_once(project):
    queued = [queue_import(project, "documents", texts(250)).pk for _ in range(2)]

    assert sorted(job.result["added"] for job in at_once(runner.run, queued)) == [0, 250]
    assert Document.with_unpublished.count() == 250


def test_one_worker_gets_the_lease(project):
    job = queue_import(project, "documents", texts(1))

    assert sum(lease is not None for lease in at_once(queue.claim, [job.pk] * 4)) == 1


def test_a_link_admits_one_of_those_who_open_it_together(manager):
    invitation = invitations.find(invitations.invite(manager, "annotator"))
    sign_up = succeeds(lambda name: invitations.sign_up(invitation, name, cast.PASSWORD))

    assert sum(at_once(sign_up, ["John Doe", "Jane Doe", "Baby Doe"])) == 1
    assert User.objects.count() == 2
