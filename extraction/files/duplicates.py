"""An id may come twice in a file only with the same content."""

from extraction.errors import Fault
from extraction.language import _


def repeated_id(key: str) -> Fault:
    return Fault(_("“%(id)s” is repeated with different content") % {"id": key}, field="id")
