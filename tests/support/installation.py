"""A real installation: the `cotejo` command in subprocesses, with data of its own."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import redis

COTEJO = sys.executable, "-m", "annotate"
_TIMEOUT_SECONDS = 120


class Process:
    """A command that keeps running. It writes to a file, because a full pipe would block it."""

    def __init__(self, command, log: Path, **options):
        self._log = log
        with log.open("wb") as file:
            self._child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options
            )

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def wait_for(self, pattern: str) -> str:
        """The first group of `pattern`, or the whole match, once the process has printed it."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            is_over = not self.is_running or time.monotonic() > deadline
            if found := re.search(pattern, self.output):
                return found.group(found.lastindex or 0)
            assert not is_over, f"{pattern!r} was never printed:\n{self.output}"
            time.sleep(0.05)

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def wait_for_url(self) -> str:
        return self.wait_for(r"is at (http://\S+)/ ")

    def stop(self, how: int = signal.SIGTERM) -> int:
        """Send a signal, and return the exit status."""
        self._child.send_signal(how)
        return self.wait()

    def wait(self) -> int:
        return self._child.wait(_TIMEOUT_SECONDS)

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()


class Installation:
    def __init__(self, folder: Path, variables: dict[str, str]):
        self.folder = folder
        self.home = folder / "home"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("COTEJO_", "DJANGO_"))
        }
        self.environment = inherited | variables | {"COTEJO_HOME": str(self.home)}
        self.processes: list[Process] = []
        self.server: Process | None = None
        self.worker: Process | None = None
        self.url = ""

    def run(self, *arguments, stdin="", status=0) -> subprocess.CompletedProcess[str]:
        """Run a command to its end, which must be the given exit status."""
        done = subprocess.run(
            [*COTEJO, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=self.environment,
            cwd=self.folder,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def start(self, *arguments, program=COTEJO) -> Process:
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        command = [*program, *map(str, arguments)]
        self.processes.append(Process(command, log, env=self.environment, cwd=self.folder))
        return self.processes[-1]

    def serve(self, port=0) -> str:
        """Start the server, and a worker if there is a Redis. Returns the server's URL."""
        if "COTEJO_REDIS_URL" in self.environment and not self.worker:
            self.worker = self.start("worker")
        self.server = self.start("serve", "--port", port)
        self.url = self.server.wait_for_url()
        return self.url

    def restart(self) -> None:
        """Crash the server, then serve again at the same URL."""
        self.server.kill()
        self.serve(urlsplit(self.url).port)

    def administrator_link(self) -> str:
        return self.server.wait_for(r"administrator:\s+(https?://\S+)\s")

    def sql(self, statement: str) -> list[tuple]:
        """Look behind the product's back."""
        if url := self.environment.get("COTEJO_DATABASE_URL"):
            import psycopg

            database = psycopg.connect(url, autocommit=True)
        else:
            database = sqlite3.connect(self.home / "cotejo.sqlite3", 60, isolation_level=None)
        with closing(database):
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def let_leases_end(self) -> None:
        """Instead of waiting for the minute that they last."""
        self.sql("UPDATE annotate_job SET lease_ends_at = created_at")

    def kill_all(self) -> None:
        for process in self.processes:
            process.kill()


@contextmanager
def temporary_installation(folder: Path) -> Iterator[Installation]:
    """On the services that COTEJO_TEST_* names, if any. A logged traceback is a failure."""
    with own_services() as variables:
        installation = Installation(folder, variables)
        try:
            yield installation
        finally:
            installation.kill_all()
        for process in installation.processes:
            assert "Traceback" not in process.output, process.output


@contextmanager
def own_services() -> Iterator[dict[str, str]]:
    """The variables for a new database and new Redis keys, where COTEJO_TEST_* names a server."""
    name = f"cotejo_test_{uuid.uuid4().hex}"
    with ExitStack() as stack:
        variables = {}
        if (url := os.environ.get("COTEJO_TEST_DATABASE_URL", "")).startswith("postgres"):
            variables |= stack.enter_context(_own_database(url, name))
        if url := os.environ.get("COTEJO_TEST_REDIS_URL"):
            variables |= stack.enter_context(_own_redis_keys(url, f"{name}:"))
        yield variables


@contextmanager
def _own_database(url: str, name: str) -> Iterator[dict[str, str]]:
    import psycopg  # An extra, which only PostgreSQL needs.

    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield {"COTEJO_DATABASE_URL": urlsplit(url)._replace(path=f"/{name}").geturl()}
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def _own_redis_keys(url: str, prefix: str) -> Iterator[dict[str, str]]:
    try:
        yield {"COTEJO_REDIS_URL": url, "COTEJO_REDIS_PREFIX": prefix}
    finally:
        with redis.Redis.from_url(url) as server:
            for key in server.scan_iter(f"{prefix}*"):
                server.delete(key)
