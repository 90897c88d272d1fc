"""Use a PDF or an image from another process, so that a crash or a hang ends only that process.

Children are started as programs: a fork is unsafe beside threads and absent on Windows, and
`multiprocessing` refuses to start one inside a daemonic worker. They are kept for the next file.
"""

import atexit
import logging
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from PIL.Image import Image

from extraction.files.limits import UnreadableError
from extraction.language import _
from extraction.originals import errors
from extraction.originals.pages import Page, Picture

# For opening a file, and for each page. It is less than a job's lease.
MAX_SECONDS = 45
_MAX_CHILDREN = 4
# A file that takes a child over must not find keys and addresses in its environment.
_PRIVATE = re.compile("^COTEJO_|_(KEY|TOKEN|URL|PROXY)$|SECRET|PASSWORD", re.IGNORECASE)

_log = logging.getLogger(__name__)


class _Child:
    def __init__(self) -> None:
        public = {name: text for name, text in os.environ.items() if not _PRIVATE.search(name)}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "extraction.originals.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=public | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self.is_usable, self._is_late = True, False

    def call(self, name: str, *arguments: object) -> Any:
        # If anything interrupts this call, its answer must not be taken for the next one's.
        self.is_usable = False
        timer = threading.Timer(MAX_SECONDS, self._give_up)
        timer.daemon = True
        timer.start()
        try:
            outcome, value = self._exchange((name, arguments, 2 * MAX_SECONDS))
            while outcome == "translate":
                outcome, value = self._exchange(_(value))
        except (EOFError, OSError, pickle.UnpicklingError):
            raise _stopped(is_late=self._is_late) from None
        finally:
            timer.cancel()
            timer.join()
        self.is_usable = not self._is_late
        if outcome == "fail":
            _log.error("Reading a file stopped on an error.\n%s", value)
            raise UnreadableError(_("met an error in Cotejo; the log has the details"))
        if outcome == "raise":
            raise value
        return value

    def end(self) -> None:
        if self.is_usable:
            # With its input closed, it ends by itself.
            with suppress(OSError, subprocess.TimeoutExpired):
                self.process.communicate(timeout=1)
        self.process.kill()
        # Leaving the block closes the pipes, and waits.
        with suppress(OSError), self.process:
            pass

    def _give_up(self) -> None:
        self._is_late = True
        self.process.kill()

    def _exchange(self, message: object) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        pickle.dump(message, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)


def _started() -> _Child:
    try:
        child = _Child()
    except OSError as error:
        cause = str(error)
    else:
        with suppress(UnreadableError):
            child.call("start")
            return child
        # It has seen no file, so what it printed holds no document's text.
        child.process.kill()
        cause = child.process.communicate()[1].decode(errors="replace")
    _log.error("The program that reads PDFs and images could not start.\n%s", cause)
    raise errors.NotStartedError(_(errors.NOT_STARTED))


def _stopped(*, is_late: bool) -> UnreadableError:
    _log.warning("The program that reads PDFs and images %s.", "hung" if is_late else "ended")
    if is_late:
        cause = _("has a page that takes more than %(limit)d seconds to read; it may be damaged")
        return UnreadableError(cause % {"limit": MAX_SECONDS})
    return UnreadableError(_("stopped the program that was reading it; it may be damaged"))


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.idle: list[_Child] = []
        self._places = threading.Semaphore(_MAX_CHILDREN)

    @contextmanager
    def child(self, wait: float) -> Iterator[_Child]:
        if not self._places.acquire(timeout=wait):
            raise errors.BusyError(_(errors.BUSY))
        try:
            child = self._take_idle() or _started()
            try:
                yield child
            finally:
                if child.is_usable:
                    self.idle.append(child)
                else:
                    child.end()
        finally:
            self._places.release()

    def end(self) -> None:
        while child := self._take_idle():
            child.end()

    def _take_idle(self) -> _Child | None:
        with suppress(IndexError):
            while (child := self.idle.pop()).process.poll() is not None:
                child.end()
            return child
        return None


_POOL = _Pool()
atexit.register(_POOL.end)
if sys.platform != "win32":
    # A forked process must not share its parent's pipes.
    os.register_at_fork(after_in_child=_POOL.reset)


class IsolatedFile:
    """Has the methods of `Paged`, and runs them in the child."""

    def __init__(self, child: _Child) -> None:
        self._child = child

    def __len__(self) -> int:
        return int(self._child.call("__len__"))

    def page(self, index: int) -> Page:
        page: Page = self._child.call("page", index)
        return page

    def has_attachments(self) -> bool:
        return bool(self._child.call("has_attachments"))

    def image(self, index: int) -> Image:
        image: Image = self._child.call("image", index)
        return image

    def picture(self, index: int) -> Picture:
        picture: Picture = self._child.call("picture", index)
        return picture


@contextmanager
def opened(path: Path, *, is_pdf: bool, wait: float = MAX_SECONDS) -> Iterator[IsolatedFile]:
    """`wait` is the most seconds to wait for a free child."""
    with _POOL.child(wait) as child:
        child.call("open", path.absolute(), is_pdf)
        try:
            yield IsolatedFile(child)
        finally:
            # Windows cannot move or delete a file that is open.
            if child.is_usable:
                child.call("close")
