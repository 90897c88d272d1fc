"""Uploads and contract files that cannot be used get a message that names the cause."""

import html

import pytest

from annotate.domain.accounts import users
from annotate.models import Project
from tests.support import cast
from tests.support.pages import client_of, file, run_jobs_at_once, url

DOCUMENT = '{"id": "d2", "text": "Lyon"}\n'


@pytest.fixture(autouse=True)
def _jobs(monkeypatch):
    run_jobs_at_once(monkeypatch)


@pytest.fixture
def administrator(client, db):
    client.force_login(users.add_user("Jane Roe", is_administrator=True))
    return client


def shown(response):
    assert response.status_code == 200
    return html.unescape(response.text)


def upload(manager, kind, **form):
    return client_of(manager).post(url(manager, "upload", kind), form, follow=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "file is empty"),
        (b"%PDF-1.7", "file.jsonl: is not a text file"),
        ("id,body\nd1,Lyon\n", "file.jsonl, line 1: has no column “text”, only “id”, “body”"),
        ("[" + DOCUMENT, "item 2: the file ends before its array does"),
        (DOCUMENT + '{"id": "d3"}', "file.jsonl, line 2, field text: is missing"),
        (DOCUMENT + '{"id": "d3", "text": "a\0b"}', "line 2: is not valid JSON"),
        (r'{"id": "d3", "text": "a\u0000b"}', "field text: has a NUL"),
        (r'{"id": "\ud800", "text": "a"}', "line 1: is not valid JSON"),
        ('{"id": "' + "9" * 300 + '", "text": "a"}', "field id: is longer than 200"),
        ('{"id": "d3", "text": "a", "split": ["test"]}', "field split: must be dev or test"),
        ('{"id": "d3", "text": "a", "x": ' + "[" * 9999 + "}", "line 1: is nested too deeply"),
        ('{"id": "d3", "text": "a", "x": 1e999999}', "out of range"),
        ("é".encode() + b"\xff", "is not UTF-8 text"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_a_bad_documents_file(project, manager, content, message):
    assert message in shown(upload(manager, "documents", file=file(content)))
    assert not project.documents.exists()


@pytest.mark.parametrize(
    ("kind", "content", "form", "message"),
    [
        ("references", DOCUMENT, {}, "field answer: is missing"),
        ("references", r'{"id": "d1", "answer": {"\u0000": 1}}', {}, "is not in the contract"),
        ("annotations", '{"id": "d1", "answer": {}}', {}, "field annotator: is missing"),
        ("outputs", DOCUMENT, {"run": "a", "scope": "all"}, "field output: is missing"),
        ("outputs", DOCUMENT, {"run": "a\u202eb", "scope": "all"}, "printable"),
        ("outputs", DOCUMENT, {"run": " ", "scope": "all"}, "required"),
        ("outputs", DOCUMENT, {"run": "a", "scope": "some"}, "valid choice"),
    ],
)
def test_a_bad_file_or_option_of_another_kind(document, manager, kind, content, form, message):
    assert message in shown(upload(manager, kind, file=file(content), **form))


def test_a_form_without_a_file(manager):
    assert "required" in shown(upload(manager, "documents"))


def test_the_valid_lines_can_be_taken_with_one_more_press(project, manager):
    upload(manager, "documents", file=file(DOCUMENT + "{"))
    again = url(manager, "valid-lines", manager.jobs.get().pk)

    for _press in range(2):
        assert "1 new" in shown(client_of(manager).post(again, follow=True))
    assert project.documents.count() == 1


def test_a_reference_with_a_stray_field_can_be_corrected(project, document, reviewer):
    line = {"id": "d1", "answer": {"meeting_city": "Lyon", "town": "Lyon"}}
    cast.upload(project, "references", [line], skip_invalid=True)
    form = {"etag": cast.record_of(document).etag, "f1.pick": "0"}

    client_of(reviewer).post(url(reviewer, "adjudicate", document.pk), form)

    assert cast.gold_of(document) == {"meeting_city": "Lyon"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.json", "{", "c.json"),
        ("c.json", "[]", "c.json"),
        ("c.json", b"\x89PNG", "not a text file"),
        ("c.json", '{"type": "object"}', "names no field"),
        ("c.json", '{"type": "object", "properties": {"a": {"type": "text"}}}', "c.json"),
        ("c.json", '{"type": "object", "properties": {"a": {"x-compar": 1}}}', "Did you mean"),
        ("c.json", '{"type": "object", "properties": {"a": {"$ref": "#/nowhere"}}}', "c.json"),
        ("c.yaml", "type: object\nproperties:\n\ta: {}", "c.yaml, line 3"),
        ("c.yaml", 'type: object\ntitle: "\\ud800"\nproperties: {a: {}}', "c.yaml"),
        ("c.yaml", "type: object\nproperties: &p {a: *p}", "c.yaml"),
        ("c.yaml", "type: object\0", "c.yaml"),
    ],
)
def test_a_bad_contract_keeps_what_was_typed(administrator, name, content, message):
    form = {"name": "ACME payslips", "overlap": 2, "contract_file": file(content, name)}

    page = shown(administrator.post("/new/", form))

    assert message in page
    assert "ACME payslips" in page
    assert not Project.objects.exists()


def test_projects_with_the_same_unspellable_name_get_their_own_address(administrator):
    form = {"name": "請求書", "overlap": 2, "starter": "receipt"}

    places = [administrator.post("/new/", form).url for _project in range(2)]

    assert places == ["/p/project/", "/p/project-2/"]
