"""Share work among forked processes, and take its results in order, as if from one."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from math import ceil
from multiprocessing.process import BaseProcess
from tempfile import TemporaryFile
from typing import IO, Generic, Self, TypeVar

# Past this, the work that cannot be shared takes most of the time.
_MAX_PROCESSES = 4
_CHUNK_SIZE = 250
# Among all the children. A child copies the memory that it reads, so it takes a share and ends.
_CHUNKS_AT_ONCE = 50

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def usable_cores() -> int:
    """One where forking is unsafe: outside Linux, and beside a thread that may hold a lock."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)


@contextmanager
def ahead(work: Callable[[], _Result]) -> Iterator[Callable[[], _Result | None]]:
    """Start the work in a child, and give a function that waits for it. None if it failed."""
    share = _Share(lambda _item: work(), [None])
    try:
        share.start()
        yield lambda: next(share.results())[1] if share.succeeded() else None
    finally:
        share.close()


@contextmanager
def streamed(work: Callable[[], Iterator[_Result]]) -> Iterator[Iterator[_Result]]:
    """Start the work in a child, and give its results as they come. If it fails, they end early."""

    def sent() -> Iterator[list[_Result]]:
        # With this end open, the child would wait for ever if its parent were killed.
        reading.close()
        results = work()
        while chunk := list(islice(results, _CHUNK_SIZE)):
            yield chunk

    def received() -> Iterator[list[_Result]]:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(reading)

    with ExitStack() as stack:
        chunks: Iterable[list[_Result]] = ()
        with _interruption_put_off(), suppress(OSError):
            source, sink = os.pipe()
            reading = stack.enter_context(os.fdopen(source, "rb"))
            with os.fdopen(sink, "wb") as writing:
                stack.callback(_end, _fork(sent(), writing))
            chunks = received()
        yield chain.from_iterable(chunks)


class Pipeline(Generic[_Item, _Result]):
    """Calls `take(chunk, work(chunk))` for each chunk of the items that are put in, in order.

    `work` may run in a child, so it must have no effect but its result. Leaving the block drains.
    """

    def __init__(
        self,
        work: Callable[[list[_Item]], _Result],
        take: Callable[[list[_Item], _Result], None],
        processes: int,
        expected_items: int = 0,
    ) -> None:
        self._work, self._take, self._processes = work, take, processes
        self._share_size = ceil(_chunks_at_once(expected_items) / processes)
        self._chunk: list[_Item] = []
        self._waiting: list[list[_Item]] = []
        self._started: deque[_Share[list[_Item], _Result]] = deque()
        self._is_first, self._is_taking = True, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_details: object) -> None:
        try:
            # An error in an item that was put in earlier comes before the block's own.
            if kind is None or issubclass(kind, Exception):
                self.drain()
        finally:
            self._drop()

    def put(self, item: _Item) -> None:
        self._chunk.append(item)
        if len(self._chunk) < _CHUNK_SIZE:
            return
        # What the first chunk loads and caches, no child has to load again.
        if self._processes == 1 or self._is_first:
            self._is_first = False
            self.drain()
            return
        self._waiting.append(self._chunk)
        self._chunk = []
        if len(self._waiting) == self._share_size:
            self._hand_over(to_child=True)

    def drain(self) -> None:
        """Take the results of all that was put in so far. Within `take`, it does nothing."""
        if self._is_taking:
            return
        if self._chunk:
            self._waiting.append(self._chunk)
            self._chunk = []
        if self._waiting:
            self._hand_over(to_child=bool(self._started))
        while self._started:
            self._take_oldest()

    def _hand_over(self, *, to_child: bool) -> None:
        if is_busy := len(self._started) == self._processes:
            self._started[0].wait()
        self._started.append(_Share(self._work, self._waiting))
        self._waiting = []
        if to_child:
            self._started[-1].start()
        if is_busy:
            self._take_oldest()

    def _take_oldest(self) -> None:
        self._is_taking = True
        try:
            for chunk, result in self._started[0].results():
                self._take(chunk, result)
        except BaseException:
            self._drop()
            raise
        finally:
            self._is_taking = False
        self._started.popleft().close()

    def _drop(self) -> None:
        while self._started:
            self._started.pop().close()


def _chunks_at_once(expected_items: int) -> float:
    """A known total is cut into equal rounds, so that no core idles through the last."""
    chunks = ceil(expected_items / _CHUNK_SIZE) - 1
    return chunks / ceil(chunks / _CHUNKS_AT_ONCE) if chunks > _CHUNKS_AT_ONCE else _CHUNKS_AT_ONCE


class _Share(Generic[_Item, _Result]):
    """What one child works on. Its results wait in a file that has no name."""

    def __init__(self, work: Callable[[_Item], _Result], items: list[_Item]) -> None:
        self._work, self._items = work, items
        self._child: BaseProcess | None = None
        self._file: IO[bytes] | None = None

    def start(self) -> None:
        with _interruption_put_off(), suppress(OSError):
            self._file = TemporaryFile()  # noqa: SIM115
            self._child = _fork(map(self._work, self._items), self._file)

    def wait(self) -> None:
        if self._child:
            self._child.join()

    def succeeded(self) -> bool:
        self.wait()
        return self._child is not None and self._child.exitcode == 0

    def results(self) -> Iterator[tuple[_Item, _Result]]:
        """With no child, or one that failed, the work is done here, and raises any error."""
        if not (self._file and self.succeeded()):
            return ((item, self._work(item)) for item in self._items)
        self._file.seek(0)
        return ((item, pickle.load(self._file)) for item in self._items)

    def close(self) -> None:
        if self._child:
            _end(self._child)
        if self._file:
            self._file.close()


@contextmanager
def _interruption_put_off() -> Iterator[None]:
    """Ctrl+C reaches every process. A child forked here never sees it, and the parent ends it."""
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _fork(results: Iterable[object], file: IO[bytes]) -> BaseProcess:
    """The child works the results out, and writes each to the file."""

    def run() -> None:
        # A collection would write to every inherited object, and so copy it.
        gc.freeze()
        try:
            for result in results:
                pickle.dump(result, file)
                file.flush()
        except Exception:
            sys.exit(1)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    return child


def _end(child: BaseProcess) -> None:
    child.kill()
    child.join()
