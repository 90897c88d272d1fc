"""Commands that keep running: the server, the worker and the demo."""

import os
import stat
import threading
import webbrowser
from typing import Annotated

import typer
from typer import Option

from annotate.commands.common import terminal
from annotate.commands.common.installation import open_installation
from annotate.runtime.environment import Environment
from extraction.errors import InputError

app = typer.Typer()

Port = Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")]


@app.command()
def demo(
    port: Port = 8000,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Serve sample projects, kept apart from any real data."""
    os.environ["COTEJO_HOME"] = str(Environment.read().home / "demo")
    for name in ("COTEJO_DATABASE_URL", "COTEJO_REDIS_URL", "COTEJO_URL", "COTEJO_PROXY"):
        os.environ.pop(name, None)
    open_installation("annotate.demo.settings")
    from annotate.demo import seeding
    from annotate.runtime import server

    seeding.seed(terminal.note)

    def announce(url: str) -> None:
        terminal.say(f"The Cotejo demo is at {url}/ (Ctrl+C stops it).")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    server.serve("127.0.0.1", port, announce)


@app.command()
def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    processes: Annotated[
        int, Option(min=1, max=64, help="Web processes. Several need PostgreSQL and Redis.")
    ] = 1,
) -> None:
    """Serve the installation."""
    if processes > 1:
        _require_services()
    open_installation()
    from django.conf import settings
    from django.urls import reverse

    from annotate.domain.accounts import invitations
    from annotate.runtime import server

    if os.name == "posix" and settings.HOME.stat().st_mode & stat.S_IXOTH:
        terminal.note(f"Everyone on this machine can open {settings.HOME}. Run `chmod o=` on it.")

    def announce(url: str) -> None:
        terminal.say(f"Cotejo is at {url}/ (Ctrl+C stops it).")
        if token := invitations.first_administrator_token():
            link = url + reverse("join", args=[token])
            terminal.say(f"Open this one-time link to become its administrator:\n{link}")

    server.serve(host, port, announce, processes)


@app.command()
def worker(
    concurrency: Annotated[int, Option(min=1, help="Jobs to run at once.")] = 2,
) -> None:
    """Run imports, model runs, judging and exports from Redis."""
    if not Environment.read().redis_url:
        raise InputError("Set COTEJO_REDIS_URL. Without it, `cotejo serve` has its own worker.")
    open_installation()
    from annotate.runtime import server

    ready = "The Cotejo worker is waiting for jobs (Ctrl+C stops it)."
    server.work(concurrency, lambda: terminal.say(ready))


def _require_services() -> None:
    environment = Environment.read()
    if not (environment.database_url.startswith("postgres") and environment.redis_url):
        raise InputError(
            "--processes needs PostgreSQL and Redis. Set COTEJO_DATABASE_URL and COTEJO_REDIS_URL."
        )
    if not hasattr(os, "fork"):
        raise InputError("This system cannot fork. Start one `cotejo serve` for each port instead.")
