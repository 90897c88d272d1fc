"""The rows of a long table travel as one input each."""

import html
import re

import pytest

from annotate.domain.annotation import assignment
from annotate.forms.annotation.answer import AnswerForm
from annotate.forms.annotation.folding import Table, unfolded
from extraction.answers import Entry, Span
from tests.support import cast
from tests.support.contracts import TEXT, object_of
from tests.support.pages import client_of, url


def test_a_folded_row_holds_the_lists_and_objects_inside_it(db):
    row = object_of(name=TEXT, tags={"type": "array", "items": TEXT}, size=object_of(unit=TEXT))
    project = cast.new_project(object_of(items={"type": "array", "items": row}))
    cast.add_documents(project, "ACME")
    member = cast.join(project, "John Doe")
    items = [
        {"name": f"{n} &=%41\n+", "tags": ["a", "b"], "size": {"unit": "é"}} for n in range(200)
    ]
    seat = cast.answer(member, items=items)

    page = client_of(member).get(url(member, "seat", seat.pk)).text

    held = re.findall(r'name="(f1-\d+\.folded)"\s+value="([^"]*)"', page)
    assert len(held) == 199
    assert unfolded({held[-1][0]: [html.unescape(held[-1][1])]}) == {
        "f1-199-0": ["199 &=%41\n+"],
        "f1-199-1.rows": ["0", "1"],
        "f1-199-1-0": ["a"],
        "f1-199-1-1": ["b"],
        "f1-199-2-0": ["é"],
    }


def test_a_row_folds_alike_whether_or_not_its_form_was_read(db):
    row = object_of(name=TEXT, note={"type": ["string", "null"]}, size=object_of(unit=TEXT))
    project = cast.new_project(object_of(items={"type": "array", "items": row}))
    items = [{"name": f"{n} &=%41+", "note": None, "size": {"unit": "é"}} for n in range(200)]
    form = AnswerForm(project.version, "7 &=%41+", {})
    form.show({"items": Entry.of(items, (Span(0, 8, (7, "name")),))}, "")

    def folded():
        return [folded.inputs for folded in Table(form.controls[0]).folded_rows]

    unread = folded()
    assert form.is_valid()
    assert unread == folded()
    assert unread[6] == "-0=7 %26=%2541%2B&-0.evidence=0-8&-2-0=é"


@pytest.mark.parametrize(
    "body", ["a=1&" * 200, "f1-0.folded=" + "-0%3Da%26" * 200, "note=" + "a" * 5000]
)
def test_a_form_that_is_too_large_is_refused_as_that(document, first, settings, body):
    seat = assignment.claim_next(first)
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS, settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100, 4000

    response = client_of(first).post(
        url(first, "seat", seat.pk), body, content_type="application/x-www-form-urlencoded"
    )

    assert response.status_code == 413
    assert "more than one form can send" in response.text
    assert "COTEJO_HOSTS" not in response.text
