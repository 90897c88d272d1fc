"""An upload that is being previewed, so that it need not be sent a second time."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from django.core import signing
from django.core.files.uploadedfile import UploadedFile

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
        upload = cls(member, path.name, file_name)
        path.rename(upload.path)
        return upload

    @classmethod
    def find(cls, member: Membership, token: str) -> "PendingUpload | None":
        try:
            upload = cls(member, *signing.loads(token, salt=_salt(member)))
        except signing.BadSignature:
            return None
        return upload if upload.path.exists() else None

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


def receive(member: Membership, token: str, file: UploadedFile | None) -> PendingUpload | None:
    """The upload that a request is about. A new file replaces the one that the token names."""
    earlier = PendingUpload.find(member, token)
    if file is None:
        return earlier
    if earlier:
        earlier.discard()
    return PendingUpload.keep(member, file.chunks(), file.name or "")


def discard_all(project_id: int) -> None:
    for path in uploads.folder().glob(f"*.{project_id}{uploads.PREVIEWED}"):
        path.unlink(missing_ok=True)


def _salt(member: Membership) -> str:
    return f"upload {member.pk}"
