"""Use the API as a script would."""

import uuid

from django.test import Client

from annotate.domain.accounts import tokens
from extraction import jsontext
from tests.support import cast


class Script:
    """Holds a member's token. A path with no leading slash is inside the member's project."""

    def __init__(self, member, slug=None):
        self.token = tokens.create(member.user, uuid.uuid4().hex) if member else ""
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"} if member else {})
        self.project = f"/api/v1/projects/{slug or member.project.slug}"

    def url(self, path):
        return path if path.startswith("/") else f"{self.project}/{path}".replace("/.", "")

    def get(self, path, **query):
        return self.client.get(self.url(path), query or None)

    def post(self, path, body, key=None, content_type="application/json"):
        data = body if isinstance(body, bytes) else cast.as_json(body)
        headers = {} if key is None else {"Idempotency-Key": key}
        return self.client.generic("POST", self.url(path), data, content_type, headers=headers)

    def read(self, path, **query):
        response = self.get(path, **query)
        assert response.status_code == 200, response.text
        return jsontext.loads(response.text)

    def finished(self, path, body, **options):
        """Start a job, and return it as polling finds it."""
        response = self.post(path, body, **options)
        assert response.status_code == 202, response.text
        return self.read(response["Location"])


def refusal(response):
    """The status, code and message of a response that has the one shape of an error."""
    ((name, error),) = response.json().items()
    assert (name, list(error)) == ("error", ["code", "message", "details"])
    return response.status_code, error["code"], error["message"]
