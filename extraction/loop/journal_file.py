"""A journal as JSON Lines. Each step is written before and after; the later line wins."""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, replace
from typing import BinaryIO

from extraction.errors import InputError
from extraction.jsontext import Json
from extraction.language import _
from extraction.loop.harness import Spent
from extraction.loop.prompt import Case
from extraction.loop.steps import Step


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def append_line(file: BinaryIO, line: Json) -> None:
    try:
        data = json.dumps(line, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        # Only an escape can carry the half surrogate pair that a model wrote.
        data = json.dumps(line).encode()
    file.write(data + b"\n")
    file.flush()


def whole_lines(file: BinaryIO) -> Iterator[bytes]:
    """A process that is killed can leave the start of a last line."""
    file.seek(0)
    return (line for line in file if line.endswith(b"\n"))


class JournalFile:
    def __init__(self, file: BinaryIO, fingerprint: str) -> None:
        self._file, self._fingerprint = file, fingerprint
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise self._error(_("another command is writing this run.")) from None

    def write(self, case: Case, step: Step) -> None:
        about = {"id": case.id, "text": digest(case.text), "settings": self._fingerprint}
        append_line(self._file, about | {"step": asdict(step)})

    def clear(self) -> None:
        self._file.truncate(0)

    def read(
        self, cases: Mapping[str, Case], finished: Collection[str]
    ) -> tuple[dict[str, list[Step]], Spent]:
        """The steps of the unfinished documents, and what all of them have spent."""
        steps: dict[str, dict[int, Step]] = defaultdict(dict)
        length = 0
        for data in whole_lines(self._file):
            length += len(data)
            try:
                line = json.loads(data)
                key, step = line["id"], Step.from_dict(line["step"])
                self._check(line, step, cases.get(key))
            except InputError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError):
                raise self._error(_("is not a journal that can be resumed.")) from None
            steps[key][step.number] = replace(step, raw="") if key in finished else step
        self._file.truncate(length)
        spent = Spent()
        for numbered in steps.values():
            for step in numbered.values():
                spent.add(step)
        return {key: list(numbered.values()) for key, numbered in steps.items()}, spent

    def other_run_error(self) -> InputError:
        cause = _(
            "this run began with another model, contract, prompt or registry. Use another --out."
        )
        return self._error(cause)

    def _check(self, line: Json, step: Step, case: Case | None) -> None:
        # Settings may change until a model has replied, since a wrong one often pauses a run.
        if step.result is None or step.is_lost:
            return
        if line["settings"] != self._fingerprint:
            raise self.other_run_error()
        if case and line["text"] != digest(case.text):
            cause = _("“%(id)s” had another text when this run began. Use another --out.")
            raise self._error(cause % {"id": case.id})

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self._file.name}: {cause}")
