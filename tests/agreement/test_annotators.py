"""Annotators' figures, the tags on decisions, and audits."""

import pytest

from annotate.domain.adjudication import audits, decisions
from annotate.domain.agreement import annotators
from annotate.domain.agreement.annotators import figures_by_annotator
from annotate.domain.annotation import answers
from annotate.domain.annotation.assignment import claim_next
from annotate.jobs import runner
from extraction.statistics import Rate
from tests.support import cast
from tests.support.pages import client_of, url
from tests.support.steps import stage_of, texts
from tests.support.versions import TEXT, both, publish, schema, send_back


@pytest.fixture
def project(db):
    return cast.new_project(schema(city=TEXT, host=TEXT))


AGREED = {"city": "Lyon", "host": "ACME"}


def draw(manager, percent):
    runner.run(audits.request(manager, percent).pk)
    return list(manager.project.documents.filter(is_audited=True).order_by("pk"))


def test_each_annotator_has_a_volume_agreement_and_times_upheld(project, first, second, manager):
    _agreed, disputed, _skipped = cast.add_documents(project, *"abc")
    both(first, second, **AGREED)
    cast.answer(first, **AGREED)
    cast.answer(second, **AGREED | {"city": "Lima"})
    answers.skip(claim_next(second), "Torn")
    cast.decide(manager, disputed, **AGREED)
    send_back(manager, disputed)

    assert figures_by_annotator(project) == {
        first.pk: annotators.Annotator("John Doe", 2, 0, Rate(1, 1), {second.pk: Rate(3, 4)}),
        second.pk: annotators.Annotator("Jane Doe", 2, 1, Rate(0, 1), {first.pk: Rate(3, 4)}),
    }


def test_a_decisions_tag_is_counted_on_its_fields_page(document, first, second, reviewer):
    cast.answer(first, **AGREED)
    cast.answer(second, **AGREED | {"city": "Lima"})
    etag = cast.record_of(document).etag
    decisions.settle(reviewer, document, etag, cast.entries(**AGREED), tag="gap")

    def tags(path):
        return client_of(reviewer).get(url(reviewer, "field"), {"path": path}).context["tags"]

    assert (tags("city"), tags("host")) == ([("a gap in the guidelines", 1)], [])


def test_an_audit_gives_an_error_rate_with_its_interval(project, manager):
    cast.upload(project, "documents", texts(10))
    lines = [{"id": f"d{n}", "annotator": a, "answer": AGREED} for n in range(1, 11) for a in "ab"]
    cast.upload(project, "annotations", lines)
    few, drawn = draw(manager, 15), draw(manager, 50)
    assert (len(few), len(drawn), set(few) < set(drawn)) == (2, 5, True)
    assert {stage_of(document) for document in drawn} == {"disputed"}

    for document in drawn[:4]:
        cast.decide(manager, document, **AGREED | ({"host": None} if document == drawn[0] else {}))
    cast.decide(manager, drawn[1], **AGREED)

    audit = audits.report(project)
    assert (audit.agreed, audit.waiting, audit.errors) == (10, 1, Rate(1, 4))
    assert audit.to_dict()["interval"] == pytest.approx([0.0456, 0.6994], abs=0.001)


def test_an_error_that_the_annotators_then_fix_still_counts(
    project, document, first, second, manager
):
    both(first, second, **AGREED)
    draw(manager, 100)
    send_back(manager, document)
    both(first, second, **AGREED | {"city": "Lima"})
    assert stage_of(document) == "disputed"

    cast.decide(manager, document, **AGREED | {"city": "Lima"})

    assert audits.report(project).errors == Rate(1, 1)


def test_gold_that_a_new_version_reopens_is_not_drawn(document, first, second, manager):
    both(first, second, **AGREED)
    publish(manager, schema(city=TEXT, host=TEXT), again=["city"])

    assert draw(manager, 100) == []
