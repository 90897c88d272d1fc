"""Why a PDF or an image was not read, through no fault of its own. It must not be skipped."""

from extraction.errors import InputError
from extraction.language import N_

BUSY = N_("Too many PDFs and images are being read at once.")
NOT_STARTED = N_("The program that reads PDFs and images could not start. The log has the details.")


class BusyError(InputError):
    pass


class NotStartedError(InputError):
    pass
