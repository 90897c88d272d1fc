"""Each word's box: stored by an import, found again for older documents, and exported."""

import io
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.domain.documents import page_words
from annotate.domain.exports import files, releases
from annotate.jobs import runner
from annotate.models import Document, Job, Original, PageWords, Release
from extraction.answers import Box, Entry, Span, State
from extraction.originals import boxes, ocr
from extraction.originals.words import Phrase, Place, Word
from tests.support import cast
from tests.support.original_files import at, pdf, saved, sheet
from tests.support.pages import client_of, file, run_jobs_at_once, url

TWO_PAGES = pdf(at(50, 800, "ACME"), at(119, 421, "We meet in New") + at(119, 409, "York."))


@pytest.fixture(autouse=True)
def home(settings, tmp_path, monkeypatch):
    run_jobs_at_once(monkeypatch)
    settings.HOME = tmp_path


def upload(manager, content, name="a.pdf"):
    client_of(manager).post(url(manager, "upload-originals"), {"chosen": file(content, name)})
    return Document.objects.latest("pk")


def words_on(member, document, page):
    return client_of(member).get(url(member, "page-words", document.pk, page))


def exported(project, kind=files.Kind.GOLD):
    content = io.BytesIO()
    files.write(project, kind, files.documents_in(project, kind), content, None, lambda n: None)
    return list(map(json.loads, content.getvalue().splitlines()))


def answer_with(span, *annotators):
    for annotator in annotators:
        cast.answer(annotator, meeting_city=Entry(State.VALUE, "New York", "", (span,)))


@pytest.mark.parametrize("is_old", [False, True])
def test_evidence_is_exported_with_a_box_for_each_line(manager, first, second, is_old):
    document = upload(manager, TWO_PAGES)
    if is_old:
        PageWords.objects.all().delete()
    start = document.text.index("New")
    answer_with(Span(start, len(document.text) - 1), first, second)

    runner.run(releases.request(manager.project, None, "v1", accepts_ill_defined=True).pk)

    [released] = Release.objects.get().rows.all()
    [line] = exported(manager.project)
    [span] = line["evidence"]["meeting_city"]
    near = lambda **sides: pytest.approx({"page": 2} | sides, abs=0.004)  # noqa: E731
    assert span["boxes"] == [
        near(left=0.287, top=0.489, right=0.321, bottom=0.503),
        near(left=0.2, top=0.503, right=0.235, bottom=0.517),
    ]
    assert json.loads(cast.as_json(released.line["evidence"])) == line["evidence"]


def test_the_answers_on_a_document_share_one_reading_of_its_words(manager, first, second):
    for name, content in ("a.pdf", TWO_PAGES), ("b.pdf", pdf(at(50, 800, "New York"))):
        start = upload(manager, content, name).text.index("New")
        answer_with(Span(start, start + 3), first, second)

    with CaptureQueriesContext(connection) as queries:
        lines = exported(manager.project, files.Kind.ANNOTATIONS)

    spans = [line["evidence"]["meeting_city"][0] for line in lines]
    assert [span["boxes"][0]["page"] for span in spans] == [2, 2, 1, 1]
    assert sum(PageWords._meta.db_table in query["sql"] for query in queries) == 2


def test_a_drawn_box_is_exported_and_imported_again(manager, first, second):
    upload(manager, TWO_PAGES)
    answer_with(Span(0, 0, (), Box(1, 1000, 2000, 3000, 2500)), first, second)
    [line] = exported(manager.project)
    box = {"page": 1, "left": 0.1, "top": 0.2, "right": 0.3, "bottom": 0.25}
    assert line["evidence"]["meeting_city"] == [{"start": 0, "end": 0, "quote": "", "boxes": [box]}]

    other = cast.new_project(slug="other")
    cast.upload(other, "documents", [{"id": "a", "text": line["text"]}])
    cast.upload(other, "references", [line])

    assert exported(other)[0]["evidence"] == line["evidence"]


@pytest.mark.parametrize(
    ("rotation", "corner", "direction"),
    [(0, (840, 390), 0), (90, (9470, 840), 1), (180, (8680, 9470), 2), (270, (390, 8680), 3)],
)
def test_boxes_are_of_the_page_as_it_is_shown(manager, rotation, corner, direction):
    document = upload(manager, pdf(at(50, 800, "ACME"), page_entries=f"/Rotate {rotation}"))
    [word] = words_on(manager, document, 1).json()["words"]
    assert (word[:2], word[6]) == ([0, 4], direction)
    assert word[2:4] == pytest.approx(corner, abs=40)


def test_an_annotator_gets_the_words_only_of_a_document_that_was_handed_to_them(manager, first):
    document = upload(manager, TWO_PAGES)
    assert words_on(first, document, 1).status_code == 404
    cast.answer(first, meeting_city="New York")
    assert [words_on(first, document, n).status_code for n in (0, 1, 3)] == [404, 200, 404]


@pytest.mark.ocr
def test_an_old_scan_is_read_once_by_a_job_and_keeps_its_text(manager, monkeypatch):
    def reading(text):
        return [Phrase([Word(text, Place(42, 252, 30, 30).corners(0))], 0, 0)]

    readings = iter([reading("Tota1 9.50"), reading("Total 9.50")])
    monkeypatch.setattr(ocr, "read", lambda image, width: next(readings))
    document = upload(manager, saved(sheet("Total")), "a.png")
    PageWords.objects.all().delete()
    with pytest.raises(page_words.NeedsScanError):
        page_words.of(Original.objects.get(), 1)

    assert words_on(manager, document, 1).status_code == 202

    assert words_on(manager, document, 1).json() == {"words": [[6, 10, 4000, 500, 6000, 1500, 0]]}
    assert Job.objects.filter(kind=Job.Kind.FIND_WORDS).count() == 1
    assert Document.objects.get().text == "Tota1 9.50"


def test_words_are_found_in_a_text_with_another_order_unless_they_could_be_confused():
    by_rows, by_columns = "Bolt 1 2\nNut 2 1\nTotal 3", "Nut\nBolt\n\n2\n\nTotal 3"
    starts = [0, 5, 7, 9, 13, 15, 17, 23]
    words = [
        [start, start + len(word), place, 0, 0, 0, 0]
        for place, (start, word) in enumerate(zip(starts, by_rows.split(), strict=True))
    ]
    found = boxes.carry_over(words, by_rows, by_columns)
    places = [(by_columns[word[0] : word[1]], word[2]) for word in found]
    assert places == [("Nut", 3), ("Bolt", 0), ("Total", 6), ("3", 7)]
