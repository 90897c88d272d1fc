"""The long-running processes: the web server and the Celery worker."""

import ipaddress
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from celery.worker import state as worker_state
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from annotate import tasks
from extraction.errors import InputError

_WEB_THREADS = 8


def serve(host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. Without Redis, the worker runs in this process too."""
    if not (_is_loopback(host) or settings.PUBLIC_URL):
        settings.ALLOWED_HOSTS = ["*"]
    elif host not in settings.ALLOWED_HOSTS:
        settings.ALLOWED_HOSTS.append(host)
    try:
        server = create_server(get_wsgi_application(), host=host, port=port, threads=_WEB_THREADS)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot listen on {host}:{port}: {reason}. Try --port.") from None
    signal.signal(signal.SIGTERM, lambda *_details: sys.exit(0))
    with nullcontext() if settings.REDIS_URL else worker_in_thread():
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(host, host)
        on_ready(settings.PUBLIC_URL or f"http://{shown}:{getattr(server, 'effective_port', port)}")
        server.run()


def work(concurrency: int, on_ready: Callable[[], None]) -> None:
    """Work until interrupted. `on_ready` waits for Redis, and for Celery's signal handlers."""
    # As root, Celery advises an option that `cotejo worker` does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)
    tasks.app.conf.update(worker_redirect_stdouts=False)
    worker_ready.connect(lambda **_details: on_ready(), weak=False)
    with _sweeping():
        options = ["--pool=threads", f"--concurrency={concurrency}", "--loglevel=WARNING"]
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        tasks.app.worker_main(["--quiet", "worker", *options, *quiet])


@contextmanager
def worker_in_thread() -> Iterator[None]:
    """A real worker, so that jobs take one path with Redis and without."""
    worker = tasks.app.WorkController(
        pool_cls="solo", without_gossip=True, without_mingle=True, without_heartbeat=True
    )
    thread = threading.Thread(target=worker.start, name="worker", daemon=True)
    thread.start()
    try:
        with _sweeping():
            yield
    finally:
        # A job that is cut off here is taken up again when its lease ends.
        worker_state.should_terminate = 0  # type: ignore[assignment]
        thread.join(timeout=3)
        worker_state.should_terminate = None


@contextmanager
def _sweeping() -> Iterator[None]:
    stop = threading.Event()
    sweeper = threading.Thread(target=tasks.sweep_until, args=[stop], name="sweeper", daemon=True)
    sweeper.start()
    try:
        yield
    finally:
        stop.set()
        sweeper.join(timeout=3)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
