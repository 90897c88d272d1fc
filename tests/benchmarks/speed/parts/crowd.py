"""Fifty people annotate a project while a large file is imported into it."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

from requests import RequestException

from tests.benchmarks.speed import cotejo
from tests.benchmarks.speed.figures import NONE, Figure, Under
from tests.benchmarks.speed.measurements import require
from tests.benchmarks.speed.plan import announce

# Between one person's submit and the next person's: with fifty, each submits every five seconds.
_GAP_SECONDS = 0.1


def measure(plan, *, team):
    database = "PostgreSQL" if team else "SQLite"
    present = range(plan.size(100_000))
    arriving = range(present.stop, present.stop + plan.size(500_000))
    announce(f"Crowd on {database}: setting up")
    # Written now, or the crowd would be timed before the import began.
    plan.files.documents(arriving)
    with cotejo.serving(plan, team=team) as server:
        project = server.new_project("payslips")
        project.import_documents(present)
        people = [project.invite(f"John Doe {n}") for n in range(plan.few(50))]
        for person in people:
            person.begin()

        announce(f"Crowd on {database}: importing {len(arriving):,} documents")
        crowd = _Crowd(people)
        imported = crowd.work_during(lambda: project.import_documents(arriving))
        project.list_documents(range(arriving.stop))
        stored = project.count_answers()

    if not crowd.errors:
        require("Stored answers", stored, len(crowd.times))
    for error in crowd.errors[:3]:
        announce(f"Crowd on {database}: {error}")
    counted = {"annotators": len(people), "answers": stored, "documents": len(arriving)}
    counted |= {"errors": len(crowd.errors), "seconds": round(imported.seconds)}
    work = f"{len(people)} annotators during an import of {len(arriving):,}, on {database}"
    p95 = sorted(crowd.times)[math.ceil(0.95 * len(crowd.times)) - 1]
    yield Figure(f"{work}: p95", p95, "ms", Under(200), samples=crowd.times, counted=counted)
    yield Figure(f"{work}: errors", len(crowd.errors), "", NONE, counted=counted)


class _Crowd:
    def __init__(self, people):
        self._people, self._over, self.times, self.errors = people, threading.Event(), [], []

    def work_during(self, task):
        with ThreadPoolExecutor(len(self._people)) as pool:
            start = time.monotonic()
            working = [
                pool.submit(self._work, person, start + place * _GAP_SECONDS)
                for place, person in enumerate(self._people)
            ]
            try:
                result = task()
            finally:
                self._over.set()
        for each in working:
            each.result()
        return result

    def _work(self, person, first_due):
        """By the clock, so that a slow answer does not lighten the load."""
        time.sleep(max(0, first_due - time.monotonic()))
        for turn in count(1):
            self._submit(person)
            due = first_due + turn * len(self._people) * _GAP_SECONDS
            if self._over.wait(max(0, due - time.monotonic())):
                return

    def _submit(self, person):
        start = time.perf_counter()
        try:
            self.times.append(person.submit())
        except (AssertionError, RequestException) as error:
            self.times.append((time.perf_counter() - start) * 1000)
            self.errors.append(str(error))
            # If this fails too, so will the next submit, which is counted.
            with suppress(AssertionError, RequestException):
                person.begin()
