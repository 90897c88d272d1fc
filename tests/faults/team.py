"""People who go on working over HTTP, whatever happens to the server."""

import json
import re
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from tests.faults.services import until
from tests.support.cast import PASSWORD

# In every document, so that a log can be searched for it.
PRIVATE = "Confidential"


def documents(prefix, count):
    lines = ({"id": f"{prefix}{n}", "text": f"{PRIVATE} {prefix} {n}"} for n in range(count))
    return "".join(json.dumps(line) + "\n" for line in lines)


class Visitor:
    """`headers` are those that a browser and a proxy would add."""

    def __init__(self, port, headers=None):
        self.port, self.headers, self._cookies = port, headers or {}, SimpleCookie()

    def send(self, method, path, body=None, **headers):
        cookies = "; ".join(f"{name}={each.value}" for name, each in self._cookies.items())
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, self.headers | {"Cookie": cookies} | headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self._cookies.load(cookie)
        return response

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, **form):
        if "cotejo_csrf" not in self._cookies:
            self.get("/sign-in/")
        body = urlencode(form | {"csrfmiddlewaretoken": self._cookies["cotejo_csrf"].value})
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.send("POST", path, body, **kind)


class Manager(Visitor):
    """Sets up a project to answer in, and another to import into."""

    def set_up(self, link):
        self.post(urlsplit(link).path, name="Mary Major", password=PASSWORD)
        for name in "work", "intake":
            assert self.post("/new/", name=name, starter="meeting", overlap=1).status == 302
        self._token = re.search(r"cotejo_[0-9a-f]{48}", self.post("/tokens/", name="A").text)[0]
        self.acknowledged = {}
        assert self.finished(self.upload(documents("w", 600), "work"))["state"] == "done"
        return self

    def api(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "text/plain"}
        response = self.send(method, path, body, **headers)
        return response.status, json.loads(response.text)

    def upload(self, lines, project="intake"):
        status, job = self.api("POST", f"/api/v1/projects/{project}/documents", lines)
        assert status == 202, job
        return job

    def finished(self, job):
        def look():
            _status, found = self.api("GET", job["url"])
            return found.get("state") in ("done", "failed") and found

        return until(look)

    def imported(self, prefix):
        """How many of a file's documents the list of documents shows."""
        search = urlencode({"search": f"{PRIVATE} {prefix} "})
        page = self.get(f"/p/intake/documents/?{search}")
        assert page.status == 200
        return len(re.findall(rf">{prefix}\d+<", page.text))

    def answer_one(self):
        """A form that was not acknowledged is sent again, as a person would."""
        seat = self._insist(lambda: self.get("/p/work/annotate/")).headers["Location"]
        city = f"{PRIVATE} {len(self.acknowledged)}"
        self._insist(lambda: self.post(seat, f1=city))
        self.acknowledged[int(seat.split("/")[-2])] = city

    def answers_more(self):
        before = len(self.acknowledged)
        until(lambda: len(self.acknowledged) > before + 1)

    @contextmanager
    def answering(self, installation):
        """Answers all the while. Afterwards, each acknowledged answer is there exactly once."""
        stop = threading.Event()

        def keep_on():
            while not stop.wait(0.25):
                self.answer_one()

        thread = threading.Thread(target=keep_on, daemon=True)
        thread.start()
        try:
            self.answers_more()
            yield
            self.answers_more()
        finally:
            stop.set()
        thread.join()
        stored = installation.sql(
            "SELECT seat.id, answer.entries FROM annotate_answer answer"
            " JOIN annotate_seat seat ON seat.document_id = answer.document_id"
        )
        found = [(seat, re.search(rf"{PRIVATE} \d+", entries)[0]) for seat, entries in stored]
        assert sorted(found) == sorted(self.acknowledged.items())
        gold = installation.sql("SELECT count(*) FROM annotate_document WHERE stage = 'gold'")
        assert gold == [(len(found),)]

    def _insist(self, request):
        def acknowledged():
            try:
                response = request()
            except (OSError, HTTPException):
                response = None
            if response is None or response.status == 503:
                time.sleep(0.2)
                return None
            assert response.status == 302, response.text
            return response

        return until(acknowledged)


def rows_of(installation, prefix):
    """How many of a file's documents are in the table, shown or not."""
    statement = f"SELECT count(*) FROM annotate_document WHERE key LIKE '{prefix}%'"
    return installation.sql(statement)[0][0]
