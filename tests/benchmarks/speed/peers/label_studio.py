"""Label Studio Community on SQLite, with the methods that `parts/server.py` calls on Cotejo."""

import json
import os
import time
from contextlib import contextmanager

from requests import ConnectionError as NotListeningError

from tests.benchmarks.speed.browser import Screen
from tests.benchmarks.speed.measurements import cost_to, require
from tests.benchmarks.speed.payslips import AMOUNTS, ANNOTATORS, FIELDS, TEXTS, Payslip
from tests.benchmarks.speed.peers import environments
from tests.benchmarks.speed.plan import announce
from tests.benchmarks.speed.web import Client
from tests.faults.services import free_port
from tests.support.installation import Process

_NO_TELEMETRY = {
    "COLLECT_ANALYTICS": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
}
_START_SECONDS = 600
# As its data manager asks for by default.
_PAGE_SIZE = 30
_TEXT = '<Header value="{0}"/><TextArea name="{0}" toName="slip" rows="1" maxSubmissions="1"/>'
_AMOUNT = '<Header value="{0}"/><Number name="{0}" toName="slip" step="0.01"/>'
_CONTROLS = "".join([*map(_TEXT.format, TEXTS), *map(_AMOUNT.format, AMOUNTS)])
_LAYOUT = f'<View><Text name="slip" value="$text"/>{_CONTROLS}</View>'


@contextmanager
def serving(plan):
    program = environments.programs_of("label-studio", plan.peers) / "label-studio"
    announce("Label Studio: starting")
    folder, port = plan.new_folder(), free_port()
    # Nothing else is inherited: it reads such names as HOST, PORT and DJANGO_DB.
    places = {"HOME": str(folder), "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "data")}
    environment = _NO_TELEMETRY | places | {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "-p", str(port)]
    process = Process(command, folder / "log", env=environment, cwd=folder)
    try:
        url = f"http://127.0.0.1:{port}"
        _wait_for(url, process)
        yield Server(url, process.pid, folder)
    finally:
        process.kill()


def _wait_for(url, process):
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            return Client(url).get("/health")
        except NotListeningError:
            assert process.is_running, process.output
            assert time.monotonic() < deadline, process.output
            time.sleep(0.5)


class Server:
    name = "Label Studio"

    def __init__(self, url, pid, folder):
        self.pid, self.folder = pid, folder
        self.people = [self._signed_up(url, name) for name in ANNOTATORS]

    def new_project(self, title):
        settings = {"title": title, "label_config": _LAYOUT, "maximum_annotations": 2}
        return Project(self, self.people[0].post("/api/projects/", json=settings).json()["id"])

    def _signed_up(self, url, name):
        person, address = Client(url), f"{name.lower().replace(' ', '.')}@example.org"
        survey = {"how_find_us": "Other", "elaborate": "A benchmark"}
        person.fill_in("/user/signup/", email=address, password="not-a-real-password", **survey)
        person.headers["X-CSRFToken"] = person.cookies["csrftoken"]
        return person


class Project:
    def __init__(self, server, number):
        self._server, self._manager, self._id = server, server.people[0], number
        self._route = f"/api/projects/{number}"
        self.annotators = [Annotator(person, number) for person in server.people]

    def import_documents(self, numbers):
        return self._import_tasks(numbers, lambda _slip: {})

    def import_annotated(self, numbers):
        people = [each.get("/api/current-user/whoami").json()["id"] for each in self._server.people]

        def annotations(slip):
            result = _result(slip.answer)
            return {"annotations": [{"completed_by": each, "result": result} for each in people]}

        self._import_tasks(numbers, annotations)

    def import_outputs(self, numbers):
        """After `export`, which gives the tasks' ids. It takes values, not a model's text."""
        predictions = (
            {"task": self._tasks[slip.id], "model_version": "a", "result": _result(slip.predicted)}
            for slip in map(Payslip, numbers)
        )
        cost = self._import("import/predictions", predictions)
        require("Predictions", self._list().json()["total_predictions"], len(numbers))
        return cost

    def list_documents(self, numbers):
        response = self._list()
        page = response.json()
        require("Tasks", (page["total"], len(page["tasks"])), (len(numbers), _PAGE_SIZE))
        return response.milliseconds

    def export(self):
        with cost_to(self._server.pid) as cost:
            response = self._manager.get(f"{self._route}/export", exportType="JSON")
        tasks = response.json()
        self._tasks = {task["data"]["key"]: task["id"] for task in tasks}
        answers = [_answer(each["result"]) for task in tasks for each in task["annotations"]]
        return cost, [task["data"]["text"] for task in tasks], answers

    def count_answers(self):
        """Only those with every field."""
        return sum(set(answer) == set(FIELDS) for answer in self.export()[2])

    def _list(self):
        return self._manager.get("/api/tasks", project=self._id, page=1, page_size=_PAGE_SIZE)

    def _import_tasks(self, numbers, more):
        slips = map(Payslip, numbers)
        tasks = ({"data": {"key": slip.id, "text": slip.text}} | more(slip) for slip in slips)
        cost = self._import("import", tasks)
        self.list_documents(numbers)
        return cost

    def _import(self, route, items):
        """The Community edition has no jobs: it answers when the work is done."""
        file = self._server.folder / "upload.json"
        file.write_text(json.dumps([*items], ensure_ascii=False), encoding="utf-8")
        with cost_to(self._server.pid) as cost:
            self._manager.upload(f"{self._route}/{route}", file)
        return cost


class Annotator:
    screen = Screen(text=".lsf-htx-richtext", submit="button[name=submit]", field="[name=net]")

    def __init__(self, client, project):
        self.client, self._project, self.answered = client, project, []

    def begin(self):
        """As the button "Label All Tasks" does."""
        action = {"id": "next_task", "project": self._project}
        body = {"project": str(self._project)}
        response = self.client.post("/api/dm/actions", params=action, json=body)
        self._task = response.json()
        self._slip = Payslip.shown_in(self._task["data"]["text"])
        assert self._slip.number not in self.answered, "No new document came"
        return response.milliseconds

    def submit(self):
        annotation = {"result": _result(self._slip.answer), "lead_time": 5}
        path = f"/api/tasks/{self._task['id']}/annotations"
        response = self.client.post(path, params={"project": self._project}, json=annotation)
        self.answered.append(self._slip.number)
        return response.milliseconds + self.begin()

    def begin_in(self, page):
        page.goto(f"/projects/{self._project}/data")
        page.get_by_role("button", name="Label All Tasks").click()

    def type_in(self, page, slip):
        for name, text in slip.typed.items():
            field = page.locator(f"input[name={name}]")
            field.fill(text)
            if name in TEXTS:
                field.press("Enter")


def _result(answer):
    def control(name, value):
        if name in TEXTS:
            return {"type": "textarea", "value": {"text": [value]}}
        return {"type": "number", "value": {"number": value}}

    return [{"from_name": n, "to_name": "slip"} | control(n, v) for n, v in answer.items()]


def _answer(result):
    values = {item["from_name"]: item["value"] for item in result}
    return {n: value["text"][0] if n in TEXTS else value["number"] for n, value in values.items()}
