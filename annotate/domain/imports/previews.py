"""An upload that is being previewed, so that it need not be sent a second time."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from django.core import signing

from annotate.domain.imports import uploads
from annotate.domain.imports.requests import ImportRequest, queue_import
from annotate.domain.imports.uploads import save
from annotate.models import Job, Membership
from extraction.errors import InputError


@dataclass(frozen=True)
class PendingUpload:
    member: Membership
    stem: str
    file_name: str

    @classmethod
    def keep(cls, member: Membership, chunks: Iterable[bytes], file_name: str) -> "PendingUpload":
        path = save(chunks)
        waiting = cls(member, path.name, file_name)
        path.rename(waiting.path)
        return waiting

    @classmethod
    def find(cls, member: Membership, token: str) -> "PendingUpload | None":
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
        return uploads.folder() / f"{self.stem}.{self.member.project_id}{uploads.PREVIEWED}"

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def queue(self, request: ImportRequest) -> Job:
        """The file becomes the job's. Of two presses, only one finds it."""
        try:
            request.path = self.path.rename(uploads.folder() / self.stem)
        except FileNotFoundError:
            raise uploads.gone() from None
        try:
            return queue_import(self.member.project, self.member, request)
        except InputError:
            request.path.rename(self.path)
            raise


def discard_all(project_id: int) -> None:
    for path in uploads.folder().glob(f"*.{project_id}{uploads.PREVIEWED}"):
        path.unlink(missing_ok=True)


def _salt(member: Membership) -> str:
    return f"upload {member.pk}"
