"""`map`, with the work shared among forked processes where that is safe and worth it."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.process import BaseProcess
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar

# Past this, the work that cannot be shared takes most of the time.
_MAX_PROCESSES = 4
_MIN_CHUNKS_IN_SHARE = 10
# A child copies the memory that it reads, so each takes a small share and then ends.
_ROUNDS = 5

_Chunk = TypeVar("_Chunk")
_Result = TypeVar("_Result")


def usable_cores() -> int:
    """One where forking is unsafe: outside Linux, and beside a thread that may hold a lock."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)


def in_order(
    work: Callable[[_Chunk], _Result], chunks: Sequence[_Chunk], processes: int
) -> Generator[_Result, None, None]:
    """`work` must have no effect but its result. Close the iterator to end its processes."""
    if processes < 2 or len(chunks) < 2 * _MIN_CHUNKS_IN_SHARE:
        yield from map(work, chunks)
        return
    # What the first chunk loads and caches, no child has to load again.
    yield work(chunks[0])
    rest = chunks[1:]
    count = processes * max(1, min(_ROUNDS, len(rest) // (processes * _MIN_CHUNKS_IN_SHARE)))
    shares = (rest[len(rest) * n // count : len(rest) * (n + 1) // count] for n in range(count))
    started: deque[_Share[_Chunk, _Result]] = deque()
    with ExitStack() as cleanup:
        for share in shares:
            if is_busy := len(started) == processes:
                started[0].wait()
            started.append(_Share(work, share, cleanup))
            if is_busy:
                yield from started.popleft().results()
        while started:
            yield from started.popleft().results()


class _Share(Generic[_Chunk, _Result]):
    """Chunks that one child works on. Its results wait in a file that has no name."""

    def __init__(
        self, work: Callable[[_Chunk], _Result], chunks: Sequence[_Chunk], cleanup: ExitStack
    ) -> None:
        self._work, self._chunks = work, chunks
        self._child: BaseProcess | None = None
        # Ctrl+C reaches every process. The child never sees it, and the parent ends the child.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with suppress(OSError):
                self._file: IO[bytes] = cleanup.enter_context(TemporaryFile())  # noqa: SIM115
                child = multiprocessing.get_context("fork").Process(target=self._run)
                child.start()
                cleanup.callback(child.join)
                cleanup.callback(child.kill)
                self._child = child
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def wait(self) -> None:
        if self._child:
            self._child.join()

    def results(self) -> Iterator[_Result]:
        """A child that failed has its work done again here, which raises any error that it met."""
        self.wait()
        if not self._child or self._child.exitcode != 0:
            yield from map(self._work, self._chunks)
            return
        with self._file as file:
            file.seek(0)
            yield from (pickle.load(file) for _chunk in self._chunks)

    def _run(self) -> None:
        # A collection would write to every inherited object, and so copy it.
        gc.freeze()
        try:
            for chunk in self._chunks:
                pickle.dump(self._work(chunk), self._file)
            self._file.flush()
        except Exception:
            sys.exit(1)
