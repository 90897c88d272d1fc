"""Time and memory, and the check that the work was done."""

import re
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

_LOOK_SECONDS = 0.05


@dataclass
class Cost:
    seconds: float = 0
    mebibytes: float = 0


def require(what, found, expected):
    assert found == expected, f"{what}: expected {expected}, found {found}"


@contextmanager
def cost_to(pid):
    """The block's time, and the most memory that the process and its children have ever held."""
    cost, over = Cost(), threading.Event()

    def look():
        cost.mebibytes = max(cost.mebibytes, _peak_kibibytes(pid) / 1024)

    def watch():
        while not over.wait(_LOOK_SECONDS):
            look()

    watcher, start = threading.Thread(target=watch), time.perf_counter()
    watcher.start()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - start
        over.set()
        watcher.join()
        look()


def run(*command, env=None):
    """A command's cost, start-up included, and what it printed."""
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(map(str, command), stdout=pipe, stderr=pipe, text=True, env=env) as child,
        cost_to(child.pid) as cost,
    ):
        printed, complaints = child.communicate()
    assert child.returncode == 0, f"{command} ended with {child.returncode}:\n{complaints}"
    return cost, printed


def _peak_kibibytes(pid):
    # Not getrusage: a child's figure there starts from the size of the process that forked it.
    total, process = 0, Path(f"/proc/{pid}")
    with suppress(OSError):
        total += sum(map(int, re.findall(r"VmHWM:\s+(\d+)", (process / "status").read_text())))
        for children in process.glob("task/*/children"):
            total += sum(map(_peak_kibibytes, children.read_text().split()))
    return total
