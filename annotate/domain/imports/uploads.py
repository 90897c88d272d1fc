"""The folder in which uploads wait. Each is a copy of private text, so none stays for ever."""

import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path, PurePath
from typing import BinaryIO

from django.conf import settings
from django.utils.translation import gettext as _

from annotate.models import Job
from extraction.errors import InputError

PREVIEWED = ".waiting"

_PREVIEW_KEPT_FOR = timedelta(days=1)
# Time to take its valid lines, or to try again after an outage.
_REFUSED_KEPT_FOR = timedelta(days=7)


def folder() -> Path:
    return Path(settings.HOME) / "uploads"


@contextmanager
def new() -> Iterator[tuple[Path, BinaryIO]]:
    """The file is kept only if the block ends well."""
    folder().mkdir(exist_ok=True)
    _discard_abandoned()
    path = folder() / uuid.uuid4().hex
    try:
        with path.open("wb") as file:
            yield path, file
            file.flush()
            # Its job will outlive a power cut, and must not find half of it.
            os.fsync(file.fileno())
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def gone() -> InputError:
    return InputError(_("The file is no longer here. Choose it again."))


def _discard_abandoned() -> None:
    if old := list(filter(_is_old, folder().iterdir())):
        states = Job.State.QUEUED, Job.State.RUNNING
        unfinished = Job.objects.filter(kind=Job.Kind.IMPORT, state__in=states)
        awaited = {PurePath(job.arguments["path"]).name for job in unfinished}
        for path in old:
            if path.name not in awaited:
                path.unlink(missing_ok=True)


def _is_old(path: Path) -> bool:
    kept_for = _PREVIEW_KEPT_FOR if path.suffix == PREVIEWED else _REFUSED_KEPT_FOR
    with suppress(FileNotFoundError):
        return path.is_file() and path.stat().st_mtime < time.time() - kept_for.total_seconds()
    return False


def save(chunks: Iterable[bytes]) -> Path:
    with new() as (path, file):
        file.writelines(chunks)
    return path
