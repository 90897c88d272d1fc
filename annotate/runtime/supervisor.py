"""Keep several forked copies of one function running."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.db import connections

from annotate.runtime import logs

# So that a process that cannot start does not spin.
_PAUSE_SECONDS = 0.5
_STOP_TIMEOUT_SECONDS = 10

logger = logging.getLogger(__name__)


def supervise(work: Callable[[], None], count: int) -> None:
    """Until interrupted. One that ends is replaced."""
    # Two processes must never talk over one connection.
    connections.close_all()
    children: list[BaseProcess] = []
    try:
        while True:
            while len(children) < count:
                children.append(_started(work))
            wait([child.sentinel for child in children])
            time.sleep(_PAUSE_SECONDS)
            for child in [child for child in children if not child.is_alive()]:
                facts = logs.facts(child=child.pid, status=child.exitcode)
                logger.warning("A web process ended, and is being replaced", extra=facts)
                children.remove(child)
    except KeyboardInterrupt:
        pass
    finally:
        for child in children:
            child.terminate()
        for child in children:
            child.join(_STOP_TIMEOUT_SECONDS)
            child.kill()


def _started(work: Callable[[], None]) -> BaseProcess:
    child = multiprocessing.get_context("fork").Process(target=_run, args=[work, os.getpid()])
    child.start()
    return child


def _run(work: Callable[[], None], parent: int) -> None:
    # Ctrl+C reaches every process, and the parent passes it on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    work()


def _end_with(parent: int) -> None:
    """An orphan would keep the port from the next start."""
    while os.getppid() == parent:
        time.sleep(_PAUSE_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)
