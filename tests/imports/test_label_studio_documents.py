"""A task's answers go to its own document, or are refused."""

import json
from base64 import urlsafe_b64encode

import pytest

from annotate.models import Answer, Output
from extraction import Contract, InputError
from tests.support import cast
from tests.support.contracts import CASES, read_lines

STUDIO = CASES / "label-studio"


@pytest.fixture
def project(db):
    return cast.new_project(Contract.load(STUDIO / "ids.xml").schema)


def case(name):
    return json.loads((STUDIO / name).read_text())


def task(number, **data):
    result = {"result": [{"from_name": "city", "value": {"text": ["Lyon"]}}]}
    return {"id": number, "data": data, "annotations": [result], "predictions": [result]}


def add(project, *keys):
    cast.upload(project, "documents", [{"id": key, "text": f"Text of {key}"} for key in keys])


def cities(project):
    return {a.document.key: a.read(project.version)["city"].value for a in Answer.objects.all()}


def test_a_row_has_lost_its_id_and_is_matched_by_its_text(project):
    cast.upload(project, "documents", case("ids.json"))

    cast.upload(project, "annotations", case("ids-min.json"))

    assert cities(project) == {"0": "Lyon", "1": "Oslo"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("image-min.json", {"1": "Lyon", "2": "Oslo"}),
        ("image.csv", {"1": "Lyon", "2": "Oslo"}),
        ("paths.json", {"may/a": "Oslo", "Scan 1": "Lyon"}),
    ],
)
def test_a_task_about_a_file_goes_to_that_files_document(project, name, expected):
    cast.upload(project, "documents", read_lines(STUDIO / f"{name[:5]}-docs.jsonl"))

    cast.upload(project, "annotations", [(STUDIO / name).read_bytes()])

    assert cities(project) == expected


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("s3://acme/scans/may/a.jpg", "may/a"),
        ("gs://acme/scans/Año 1.jpg", "2026/scans/Año 1"),
        ("https://example.org/studio/data/local-files/?d=june%5Ca.pdf", "june/a"),
        ("https://example.org/may/a.png?signature=1", "may/a"),
        ("/storage-data/uploaded/?filepath=upload/1/0a1b2c3d-A%C3%B1o_1.jpg", "2026/scans/Año 1"),
        ("/tasks/1/resolve/?fileuri=" + urlsafe_b64encode(b"s3://x/may/a.jpg").decode(), "may/a"),
        ("/data/local-files/?d=a.jpg", "a"),
    ],
)
def test_folders_and_storages(project, address, key):
    add(project, "1", "a", "may/a", "june/a", "2026/scans/Año 1")

    cast.upload(project, "annotations", [task(1, image=address, source="scanner")])
    cast.upload(project, "outputs", [task(1, image=address)], run="a")

    assert (cities(project), Output.objects.get().key) == ({key: "Lyon"}, key)


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        ([task(1, text="Another text")], "the document “1” has a different text"),
        ([task(9, text="Another text")], "no document has this task's text"),
        ([task(1, question="Where?", context="Elsewhere")], "no document has this task's text"),
        ([task(9, id=1, text="Another text")], "already there with a different text"),
        ([task(9, id=1, image="may/a.jpg")], "its file is that of the document “may/a”"),
        ([task(1, image="s3://acme/july/a.jpg")], "no document was made from the file"),
        ([task(1, image="/data/upload/1/0a1b2c3d-a.jpg")], "any of the documents “may/a”, “june"),
        ([task(n, image=f"s3://acme/{n}/1.jpg") for n in (1, 2)], "could both be the document"),
    ],
)
@pytest.mark.parametrize(("kind", "options"), [("annotations", {}), ("outputs", {"run": "a"})])
def test_a_task_whose_document_is_in_doubt_is_refused(project, tasks, cause, kind, options):
    add(project, "1", "may/a", "june/a")

    with pytest.raises(InputError, match=cause):
        cast.upload(project, kind, tasks, **options)


def test_a_damaged_first_row_does_not_make_the_others_plain_lines(project):
    cast.upload(project, "documents", case("ids.json"))

    rows = [b'{"lead_time": NaN}', *case("ids-min.json")]
    cast.upload(project, "annotations", rows, skip_invalid=True)

    assert cities(project) == {"0": "Lyon", "1": "Oslo"}


def test_the_user_can_say_what_names_the_document(project):
    add(project, "1", "2", "3")

    cast.upload(project, "annotations", [task(9, id=1, text="Reworded")], columns=["text="])
    cast.upload(project, "annotations", [task(2, image="x.jpg")], columns=["id=id"])
    cast.upload(project, "annotations", [task(1, question="Where?", context="Text of 3")])

    assert list(cities(project)) == ["1", "2", "3"]


def test_a_prefilled_answer_is_stored_as_not_blind(project):
    add(project, "1")
    blind = task(1, text="Text of 1")
    [given] = blind["annotations"]
    cast.upload(project, "annotations", [blind])
    prefilled = [given | {"parent_prediction": 1, "completed_by": who} for who in (None, 2)]

    summary = cast.upload(project, "annotations", [blind | {"annotations": prefilled}])

    assert [answer.is_blind for answer in Answer.objects.order_by("pk")] == [True, False]
    assert "left out of agreement: 2." in " ".join(summary.notices)
    assert "still count in agreement: 1." in " ".join(summary.notices)
