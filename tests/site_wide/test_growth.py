"""Everyday pages do no more work in a larger project. Work is counted here, never timed."""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.domain.agreement import samples
from annotate.domain.agreement.annotators import figures_by_annotator
from annotate.domain.annotation.assignment import claim_next
from annotate.models import Answer
from tests.support import cast
from tests.support.pages import client_of, url
from tests.support.steps import add_run, city, reply

# Each page's route, its query string and the most queries that it may make.
PAGES = {
    "home": ("home", {}, 31),
    "first documents": ("documents", {}, 11),
    "last documents": ("documents", {"page": 10**6}, 11),
    "disputed documents": ("documents", {"stage": "disputed"}, 11),
    "stranded documents": ("documents", {"stage": "stranded"}, 12),
    "adjudicate": ("adjudicate-next", {}, 24),
    "agreement": ("agreement", {}, 8),
    "data": ("data", {}, 10),
    "runs": ("runs", {}, 14),
    "run": ("run", {}, 35),
    "verdicts": ("verdicts", {}, 10),
    "wrong verdicts": ("verdicts", {"field": "meeting_city"}, 11),
}
# The first answer to a document, and the second, which makes gold and has it judged.
SUBMITS = [53, 71]
STEP = 200


def grow(project, start, stop, labels=lambda _n: {}):
    """A quarter each: agreed and right, agreed and wrong, disputed, and unanswered."""
    numbers = range(start, stop)
    documents = [{"id": f"d{n}", "text": f"Text {n}", **labels(n)} for n in numbers]
    cast.upload(project, "documents", documents)
    answers = [
        city(f"d{n}", "Paris" if n % 4 == 2 and name == "Jane Doe" else f"Town {n}", annotator=name)
        for n in numbers
        for name in ("John Doe", "Jane Doe")
        if n % 4 != 3
    ]
    cast.upload(project, "annotations", answers)
    Answer.with_unpublished.update(active_seconds=30)
    return add_run(project, [reply(f"d{n}", "Lyon" if n % 4 else f"Town {n}") for n in numbers])


@contextmanager
def counting_work():
    """SQLite also tells how many instructions it ran, which is how a scan would show."""
    work = {"instructions": 0}

    def tick():
        work["instructions"] += 10

    is_sqlite = connection.vendor == "sqlite"
    if is_sqlite:
        connection.connection.set_progress_handler(tick, 10)
    try:
        with CaptureQueriesContext(connection) as queries:
            yield work
    finally:
        if is_sqlite:
            connection.connection.set_progress_handler(None, 0)
    # PostgreSQL also takes locks, which SQLite has no need of.
    work["queries"] = sum("advisory" not in query["sql"] for query in queries)


def visit_all(manager, annotators, run):
    found, client = {}, client_of(manager)
    for name, (route, query, _queries) in PAGES.items():
        address = url(manager, route, *[run.pk] * (route in ("run", "verdicts")))
        client.get(address, query, follow=True)
        with counting_work() as found[name]:
            assert client.get(address, query, follow=True).status_code == 200
    for annotator in annotators:
        client, seat = client_of(annotator), claim_next(annotator)
        with counting_work() as found[annotator.user.name]:
            client.post(
                url(annotator, "seat", seat.pk), {"f1": "Lyon"}, headers={"HX-Request": "true"}
            )
        assert annotator.answers.filter(document=seat.document).exists()
    return found


def grown(small, large):
    return {
        name: (small[name]["instructions"], work["instructions"])
        for name, work in large.items()
        if work["instructions"] > 1.25 * small[name]["instructions"]
    }


def test_no_everyday_page_works_harder_among_more_documents(project, first, second, manager):
    small = visit_all(manager, [first, second], grow(project, 0, STEP))
    large = visit_all(manager, [first, second], grow(project, STEP, 5 * STEP))

    pinned = [queries for _route, _query, queries in PAGES.values()] + SUBMITS
    made = [work["queries"] for work in large.values()]
    assert list(map(max, made, pinned)) == pinned
    assert grown(small, large) == {}


def test_nor_does_one_if_all_are_in_groups_and_a_few_repeat_a_text(project, first, second, manager):
    def labels(n):
        is_copy = n in (0, 1, STEP, STEP + 1)
        return {"group": f"Shop {n % 7}"} | ({"text": "A copy"} if is_copy else {})

    small = visit_all(manager, [first, second], grow(project, 0, STEP, labels))
    large = visit_all(manager, [first, second], grow(project, STEP, 5 * STEP, labels))

    assert grown(small, large) == {}


@pytest.mark.parametrize("count", [120, 150, 151])
def test_a_list_read_from_its_far_end_has_each_row_once_and_in_order(project, manager, count):
    documents = cast.add_documents(project, *(f"Text {n}" for n in range(count)))
    client, address = client_of(manager), url(manager, "documents")

    pages = [
        client.get(address, {"page": n}).context["page"] for n in range(1, -(-count // 50) + 1)
    ]

    assert [document for page in pages for document in page] == documents


def test_a_large_project_explains_disputes_from_a_sample_and_says_so(
    project, first, second, manager, monkeypatch
):
    grow(project, 0, STEP)
    client = client_of(manager)
    field = url(manager, "field"), {"path": "meeting_city"}
    assert "sample" not in client.get(*field).text

    monkeypatch.setattr(samples, "SAMPLE_SIZE", 30)

    drawn = samples.of_doubly_answered(project).documents.count()
    assert 20 < drawn < 40
    notice = f"a random sample of {drawn} of the 150 documents"
    assert notice in client.get(*field).text
    assert notice in client.get(url(manager, "annotators")).text
    john = figures_by_annotator(project)[first.pk]
    assert (john.documents, john.agrees_with[second.pk].of) == (150, drawn)
