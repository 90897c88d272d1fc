import threading

import pytest
from django.db import connection

from annotate.db import chunks, overlap
from annotate.db.transactions import write_transaction
from annotate.models import Document, Verdict
from tests.support import cast
from tests.support.steps import city, reply

pytestmark = pytest.mark.django_db(transaction=True)

IDS = list(range(overlap.MIN_IDS))


def threads_that_work(may_overlap):
    threads, taken, reported = set(), [], []

    def work(ids):
        threads.add(threading.current_thread())
        for one in ids:
            taken.append(one)
            yield 1

    overlap.share(IDS, work, reported.append, may_overlap=may_overlap)
    assert sorted(taken) == IDS
    assert sum(reported) == len(IDS)
    return len(threads)


def test_only_postgresql_gets_a_second_thread_and_only_outside_a_transaction():
    assert threads_that_work(may_overlap=True) == 1 + (connection.vendor == "postgresql")
    assert threads_that_work(may_overlap=False) == 1
    with write_transaction():
        assert threads_that_work(may_overlap=True) == 1


@pytest.mark.parametrize("is_callers", [True, False])
def test_an_error_in_either_thread_reaches_the_caller_after_both_have_ended(is_callers):
    caller, before = threading.current_thread(), threading.active_count()

    def work(ids):
        if (threading.current_thread() is caller) == is_callers or connection.vendor == "sqlite":
            raise KeyError("broken")
        return (1 for _one in ids)

    with pytest.raises(KeyError, match="broken"):
        overlap.share(IDS, work, lambda _count: None, may_overlap=True)

    assert threading.active_count() == before


def test_an_import_that_two_threads_apply_leaves_every_count_right(project, monkeypatch):
    monkeypatch.setattr(overlap, "MIN_IDS", 1)
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 1)
    keys = [f"d{number}" for number in range(24)]
    cast.upload(project, "documents", [{"id": key, "text": "Lyon"} for key in keys])
    answers = [city(key, "Lyon", annotator="John Doe") for key in keys]
    answers += [city(k, "Nice" if k in keys[::3] else "Lyon", annotator="Jane Doe") for k in keys]

    cast.upload(project, "annotations", answers)
    cast.upload(project, "outputs", [reply(key, "Lyon") for key in keys], run="model")

    assert project.documents.filter(stage=Document.Stage.DISPUTED).count() == 8
    assert Verdict.objects.filter(fidelity=True).count() == 16
