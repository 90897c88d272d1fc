"""Cotejo, started as its docs say and driven as its pages and its API are."""

import json
import os
import re
import time
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

from tests.benchmarks.speed.browser import Screen
from tests.benchmarks.speed.measurements import cost_to, require
from tests.benchmarks.speed.payslips import ANNOTATORS, CONTRACT, FIELDS, Payslip, right_among
from tests.benchmarks.speed.web import Client, Form
from tests.support.installation import Installation, own_services

_PASSWORD = "not-a-real-password"


def has_team_services():
    database = os.environ.get("COTEJO_TEST_DATABASE_URL", "")
    return database.startswith("postgres") and bool(os.environ.get("COTEJO_TEST_REDIS_URL"))


@contextmanager
def serving(plan, *, team=False):
    """One process on SQLite, or the team server of docs/guides/production.md without its proxy."""
    with own_services() if team else nullcontext({}) as services:
        logs = {"COTEJO_LOG_FORMAT": "json"} if team else {}
        installation = Installation(plan.new_folder(), services | logs)
        try:
            processes = 2 if team else 1
            installation.server = installation.start("serve", "--port", 0, "--processes", processes)
            installation.url = installation.server.wait_for_url()
            for worker in [installation.start("worker") for _ in range(2 if team else 0)]:
                worker.wait_for("waiting for jobs")
            yield Server(installation, plan.files)
        finally:
            try:
                # Killing `serve` would not end the web processes that it forked.
                for process in installation.processes[:1]:
                    process.stop()
            finally:
                installation.kill_all()


def found(pattern, response):
    match = re.search(pattern, response.text)
    assert match, f"{response.url} does not show {pattern}:\n{response.text[-3000:]}"
    return match[1]


def number(pattern, response):
    """`#` in the pattern stands for the number."""
    return int(found(pattern.replace("#", r"([\d,]+)"), response).replace(",", ""))


def listed(response):
    """How many rows a list has on all its pages, and the ids on this one."""
    total = number(r'<h1>\w+ <span class="quiet">#<', response)
    return total, re.findall(r"<bdi>(slip-\d+)</bdi>", response.text)


class Server:
    name = "Cotejo"

    def __init__(self, installation, files):
        self.installation, self.files, self._people = installation, files, {}
        self.manager = self._signed_up(installation.administrator_link(), "Mary Major")
        self.api = Client(installation.url)
        token = found(r"(cotejo_[0-9a-f]{48})", self.manager.fill_in("/tokens/", name="Benchmark"))
        self.api.headers["Authorization"] = f"Bearer {token}"

    def new_project(self, slug, contract=CONTRACT):
        self.api.post("/api/v1/projects", json={"slug": slug, "contract": contract})
        return Project(self, slug)

    def admit(self, name, link):
        if name in self._people:
            self._people[name].fill_in(urlsplit(link).path)
        else:
            self._people[name] = self._signed_up(link, name)
        return self._people[name]

    def _signed_up(self, link, name):
        person = Client(self.installation.url)
        person.fill_in(urlsplit(link).path, name=name, password=_PASSWORD)
        return person


class Project:
    """Whatever returns a cost or a time has first checked that the work was done."""

    def __init__(self, server, slug):
        self._server, self._api, self._files, self.slug = server, server.api, server.files, slug
        self.path, self._route = f"/p/{slug}/", f"/api/v1/projects/{slug}"
        self.annotators = [self.invite(name) for name in ANNOTATORS]

    def invite(self, name):
        form = Form(self.page("team/").text).values
        invitation = {"role": "annotator", "csrfmiddlewaretoken": form["csrfmiddlewaretoken"]}
        made = self._server.manager.post(f"{self.path}team/invitations/", data=invitation)
        link = found(r'id="new-link"[^>]* value="([^"]+)"', made)
        return Annotator(self._server.admit(name, link), self.path)

    def page(self, path, **query):
        return self._server.manager.get(self.path + path, **query)

    def fetch(self, route):
        return self._api.get(f"{self._route}/{route}").json()

    def post(self, route, **body):
        return self._api.post(f"{self._route}/{route}", json=body)

    def publish(self, contract):
        """Through the editor. Returns the page of the job that applies it."""
        typed = {"source": json.dumps(contract), "action": "publish"}
        page = self.page("contract/draft/source/")
        for form, values in ("draft", typed), ("publishing", {"publish": ""}):
            posted = Form(page.text, form).values | values
            page = self._server.manager.post(urlsplit(page.url).path, data=posted)
        return page

    def import_documents(self, numbers):
        return self.upload("documents", self._files.documents(numbers), len(numbers))[0]

    def import_annotated(self, numbers):
        self.import_documents(numbers)
        self.upload("annotations", self._files.agreeing_annotations(numbers), 2 * len(numbers))

    def import_outputs(self, numbers):
        cost, result = self.upload("outputs", self._files.outputs(numbers), len(numbers), run="a")
        judged = self.fetch(f"runs/{result['run_id']}/report")["end_to_end"]
        require("Verdicts", judged["of"], len(numbers))
        require("Right outputs", judged["passed"], right_among(numbers))
        return cost

    def list_documents(self, numbers):
        response = self.page("documents/")
        total, ids = listed(response)
        require("Documents in the list", total, len(numbers))
        require("The first in the list", ids[:1], [Payslip(numbers[0]).id])
        return response.milliseconds

    def export(self):
        """The cost, the texts and the answers. They are in two files, and both count."""
        with cost_to(self._server.installation.server.pid) as cost:
            files = [self._export(kind) for kind in ("documents", "annotations")]
        documents, annotations = ([*map(json.loads, file.splitlines())] for file in files)
        return cost, [line["text"] for line in documents], [line["answer"] for line in annotations]

    def count_answers(self):
        return len(self._export("annotations", give_up_blindness=True).splitlines())

    def settle_next_dispute(self):
        """Milliseconds to open the queue of disputes, and then to settle one and get the next."""
        opened = self.page("adjudicate/")
        form = Form(opened.text, "decision")
        choices = form.values | form.first_options
        settled = self._server.manager.post(urlsplit(opened.url).path, data=choices)
        before, after = (number("Waiting for you: #", page) for page in (opened, settled))
        require("Disputes after settling one", after, before - 1)
        assert settled.url != opened.url, "The next dispute is the same one"
        return opened.milliseconds, settled.milliseconds

    def upload(self, kind, file, lines, **query):
        with cost_to(self._server.installation.server.pid) as cost:
            job = self.finished(self._api.upload(f"{self._route}/{kind}", file, **query))
        require(f"Imported {kind}", job["result"]["added"], lines)
        return cost, job["result"]

    def _export(self, kind, **options):
        return self.download(self.post("exports", kind=kind, **options))

    def download(self, started):
        return self._api.get(f"{self.finished(started)['url']}/file").content

    def finished(self, started):
        job, start = started.json(), time.monotonic()
        while job["state"] in ("queued", "running"):
            # Asking slows the job, and waiting lengthens its figure, so the wait grows with it.
            time.sleep(min(max((time.monotonic() - start) / 20, 0.1), 1))
            job = self._api.get(job["url"]).json()
        assert job["state"] == "done", job
        return job


class Annotator:
    screen = Screen(
        # While an answer is on its way, the next document's pane can take the place of its own.
        text=".text-pane:not(:has(+ .text-pane))",
        submit="[data-submit]",
        field="textarea[data-expects]",
    )

    def __init__(self, client, project_path):
        self.client, self._start, self.answered = client, f"{project_path}annotate/", []

    def begin(self):
        self._page = self.client.get(self._start).text

    def submit(self):
        """Milliseconds to send the answer as htmx does, and to get the next document."""
        slip, form = Payslip.shown_in(self._page), Form(self._page, "answer")
        typed = dict(zip(form.areas[: len(FIELDS)], slip.typed.values(), strict=True))
        response = self.client.post(
            form.action, data=form.values | typed, headers={"HX-Request": "true"}
        )
        self._page = response.text
        self.answered.append(slip.number)
        assert Payslip.shown_in(self._page).number not in self.answered, "No new document came"
        return response.milliseconds

    def begin_in(self, page):
        page.goto(self._start)

    def type_in(self, page, slip):
        inputs = page.locator(self.screen.field).all()
        for field, text in zip(inputs, slip.typed.values(), strict=True):
            field.fill(text)
