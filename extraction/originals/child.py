"""The process that `isolation` starts. It alone loads PDFium and decodes images."""

import faulthandler
import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from typing import IO, Any

from extraction.files.limits import MEGABYTE, UnreadableError
from extraction.language import _, translate_with
from extraction.originals.images import Images
from extraction.originals.pages import Paged
from extraction.originals.pdf.document import Pdf

# The largest image that is allowed needs about 2,500 MB.
_MAX_MEMORY = 4_000 * MEGABYTE


class _Server:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        self._file: Paged | None = None

    def serve(self) -> None:
        while True:
            name, arguments, seconds = pickle.load(self._requests)
            # The parent keeps the time limit, but it may itself have been ended.
            faulthandler.dump_traceback_later(seconds, exit=True)
            self._send(*self._outcome(name, arguments))
            faulthandler.cancel_dump_traceback_later()

    def translate(self, message: str) -> str:
        """Only the parent has the catalogue, and knows the reader's language."""
        self._send("translate", message)
        return str(pickle.load(self._requests))

    def _outcome(self, name: str, arguments: tuple[Any, ...]) -> tuple[str, object]:
        if name == "start":
            return "return", None
        try:
            method = self._open if name == "open" else getattr(self._file, name)
            return "return", method(*arguments)
        except UnreadableError as error:
            return "raise", error
        except MemoryError:
            return "raise", UnreadableError(_("needs too much memory to read; it may be damaged"))
        except Exception as error:
            # Its message may quote the document.
            return "fail", "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__

    def _open(self, path: Path, is_pdf: bool) -> None:
        self._file = Pdf(path) if is_pdf else Images(path)

    def _send(self, outcome: str, value: object) -> None:
        pickle.dump((outcome, value), self._replies)
        self._replies.flush()


def _limit_resources() -> None:
    if sys.platform == "linux":
        import resource

        # A core dump would leave the document in a file that erasure does not know.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        limit, _ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= limit <= _MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))


def main() -> None:
    """It ends when its parent does, with an `EOFError` that nobody sees."""
    # Ctrl+C reaches every process, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _limit_resources()
    # Whatever a library prints must not be taken for a reply, or fill a pipe that nobody reads.
    replies = os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    server = _Server(sys.stdin.buffer, replies)
    translate_with(server.translate)
    server.serve()


if __name__ == "__main__":
    main()
