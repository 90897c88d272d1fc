"""How much is read before a file is refused."""

from extraction.errors import InputError
from extraction.files.lines import MAX_DOCUMENT_CHARACTERS
from extraction.language import _

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_PAGES = 2_000
MAX_PIXELS = 120_000_000
MAX_FILES = 100_000
MAX_UNPACKED_BYTES = 5_000 * MEGABYTE
# A docx is a zip too. Its pictures are never unpacked, so this is about its XML.
MAX_DOCX_XML_BYTES = 100 * MEGABYTE
# Each takes far more memory than the four bytes in which it can be written.
MAX_DOCX_ELEMENTS = 3_000_000


class UnreadableError(InputError):
    """The message is a cause, to follow the file's name."""


def broken() -> UnreadableError:
    return UnreadableError(_("is damaged, or is not the kind of file that its name says"))


def encrypted() -> UnreadableError:
    return UnreadableError(_("is protected by a password; save a copy without it"))


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        cause = _("is larger than %(limit)d MB")
        raise UnreadableError(cause % {"limit": MAX_FILE_BYTES // MEGABYTE})


def check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableError(_("unpacks to more than %(limit)d MB") % {"limit": limit // MEGABYTE})


def check_elements(count: int) -> None:
    if count > MAX_DOCX_ELEMENTS:
        raise UnreadableError(_("is too complex to read; save it as PDF"))


def check_files(count: int) -> None:
    if count > MAX_FILES:
        cause = _("has more than %(limit)d files; import them in parts")
        raise UnreadableError(cause % {"limit": MAX_FILES})


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadableError(_("has more than %(limit)d pages") % {"limit": MAX_PAGES})


def check_pixels(count: int) -> None:
    if count > MAX_PIXELS:
        raise too_many_pixels()


def too_many_pixels() -> UnreadableError:
    cause = _("has more than %(limit)d megapixels; save it at a lower resolution")
    return UnreadableError(cause % {"limit": MAX_PIXELS // 1_000_000})


def check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        cause = _("is longer than %(limit)d characters")
        raise UnreadableError(cause % {"limit": MAX_DOCUMENT_CHARACTERS})
