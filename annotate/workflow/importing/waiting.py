"""An upload that is being previewed, so that it need not be sent a second time."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core import signing
from django.utils.translation import gettext as _

from annotate.models import Job, Membership
from annotate.workflow.importing.request import ImportRequest, keep_upload, queue
from extraction.errors import InputError

_KEPT_FOR = timedelta(days=1)


@dataclass(frozen=True)
class Waiting:
    member: Membership
    stem: str
    file_name: str

    @classmethod
    def keep(cls, member: Membership, chunks: Iterable[bytes], file_name: str) -> "Waiting":
        _discard_abandoned()
        path = keep_upload(chunks)
        waiting = cls(member, path.name, file_name)
        path.rename(waiting.path)
        return waiting

    @classmethod
    def find(cls, member: Membership, token: str) -> "Waiting | None":
        try:
            waiting = cls(member, *signing.loads(token, salt=_salt(member)))
        except signing.BadSignature:
            return None
        return waiting if waiting.path.exists() else None

    @property
    def token(self) -> str:
        return signing.dumps([self.stem, self.file_name], salt=_salt(self.member))

    @property
    def path(self) -> Path:
        return _folder() / f"{self.stem}.{self.member.project_id}.waiting"

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def queue(self, request: ImportRequest) -> Job:
        """The file becomes the job's. Of two presses, only one finds it."""
        try:
            request.path = self.path.rename(_folder() / self.stem)
        except FileNotFoundError:
            raise InputError(_("The file is no longer here. Choose it again.")) from None
        try:
            return queue(self.member.project, self.member, request)
        except InputError:
            request.path.rename(self.path)
            raise


def discard_all(project_id: int) -> None:
    for path in _folder().glob(f"*.{project_id}.waiting"):
        path.unlink(missing_ok=True)


def _discard_abandoned() -> None:
    for path in _folder().glob("*.waiting"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _KEPT_FOR.total_seconds():
                path.unlink()


def _folder() -> Path:
    return Path(settings.HOME) / "uploads"


def _salt(member: Membership) -> str:
    return f"upload {member.pk}"
