"""Write to the terminal. Users' text is never read as markup or control codes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from extraction import jsontext
from extraction.errors import InputError
from extraction.files.findings import InvalidFilesError, InvalidLinesError
from extraction.jsontext import Json
from extraction.language import _
from extraction.reports.plain_text import CONTROL, without_controls


def printable(text: object) -> str:
    escaped = without_controls(str(text))
    # A pipe on Windows, for one, cannot carry every character.
    encoding = sys.stdout.encoding or "utf-8"
    return escaped.encode(encoding, "backslashreplace").decode(encoding)


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str = "") -> None:
    console().print(printable(text), style=style, soft_wrap=True)


def note(*texts: object) -> None:
    for text in texts:
        console(stderr=True).print(printable(text), soft_wrap=True)


def refuse(error: InputError) -> None:
    note(error)
    if isinstance(error, InvalidLinesError):
        note(
            _("Nothing was taken. Fix those files, or pass --skip-invalid to take the rest.")
            if isinstance(error, InvalidFilesError)
            else _("Nothing was taken. Fix those lines, or pass --skip-invalid to take the rest.")
        )


def print_json(value: Json) -> None:
    """JSON may hold some control codes unescaped. Escaped, they are the same value."""
    text = CONTROL.sub(lambda found: f"\\u{ord(found.group()):04x}", jsontext.dumps(value))
    sys.stdout.buffer.write(text.encode() + b"\n")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that takes a phase's name, its work done and its total."""
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    errors = console(stderr=True)
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda phase, done, total: bar.update(
            task, description=phase, completed=done, total=total or None
        )


@contextmanager
def counting(phase: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes how many more are done."""
    done = 0
    with progress_bar() as show:

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(phase, done, total)

        yield advance


@contextmanager
def written_to(path: Path | None) -> Iterator[BinaryIO]:
    """The named file, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        return
    try:
        with path.open("wb") as file:
            yield file
    except OSError as error:
        cause = _("%(file)s: cannot be written: %(reason)s")
        raise InputError(cause % {"file": path, "reason": error.strerror}) from None
