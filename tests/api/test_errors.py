from django.utils import translation

from annotate.domain.accounts import users
from annotate.models import Job
from tests.support.api_client import refusal


def test_each_mistake_gets_the_one_shape_and_its_cause(manager, script, settings):
    users.add_user(manager.user.name, is_administrator=True)
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    get, post, projects = script.get, script.post, "/api/v1/projects"
    form = "multipart/form-data; boundary=x"
    mistakes = [
        (get("documents/"), 404, "no such route"),
        (get("/api/v1/"), 404, "no such route"),
        (post("nowhere", {}), 404, "no such route"),
        (get(f"jobs/{10**30}"), 404, "no such thing"),
        (get("releases/v9"), 404, "no such thing"),
        (script.client.delete(script.url("gold")), 405, "takes GET"),
        (get("documents", splt="test"), 422, "no parameter “splt”. Did you mean “split”?"),
        (get("documents", split="train"), 422, "split: Input should be 'dev' or 'test'"),
        (get("documents", limit=101), 422, "limit: Input should be less than or equal to 100"),
        (get("documents", cursor="x"), 422, "cursor: "),
        (get("documents", id="\0"), 422, "id: "),
        (get("releases/%00"), 422, "release: "),
        (post("exports", b"{"), 400, "not valid JSON: EOF"),
        (post("exports", b'{"kind": "gold", "kind": "gold"}'), 400, "duplicate key"),
        (post("exports", b"\xff"), 400, "not valid JSON"),
        (post("exports", b"[" * 900), 400, "body is nested too deeply"),
        (post("exports", b" " * 1001), 413, "too large"),
        (post("exports", b""), 422, "body: Field required"),
        (post("exports", {"kind": "gold", "colour": "red"}), 422, "colour: Extra inputs"),
        (post("exports", {"kind": "gold"}, key="a b"), 422, "An Idempotency-Key has"),
        (post("documents", b""), 400, "body is empty"),
        (post("documents", b"--x--", content_type=form), 400, "not inside a form"),
        (post("outputs", b"{}"), 422, "run: Field required"),
        (post("outputs?run=a&release=v9", b"{}"), 422, "no release “v9”"),
        (post("references?rename=a=meting_city", b"{}"), 422, "Did you mean “meeting_city”?"),
        (post(projects, {"slug": "a b", "contract": {}}), 422, "slug: "),
        (post(projects, {"slug": "a", "contract": {"type": "lizt"}}), 422, "lizt"),
    ]

    for response, status, cause in mistakes:
        assert refusal(response)[0] == status, response.text
        assert cause in refusal(response)[2]
    assert not Job.objects.exists()


def test_every_fault_is_listed(script):
    details = script.get("documents", limit=0, stage="x").json()["error"]["details"]

    assert [detail.split(":")[0] for detail in details] == ["limit", "stage"]


def test_messages_follow_accept_language(script):
    # The request's language would stay active for the tests that follow.
    with translation.override("en"):
        response = script.client.get(script.url("jobs/1"), headers={"Accept-Language": "es"})

    assert refusal(response) == (404, "not_found", "No existe, o no tienes acceso.")
