"""The demo's made-up people."""

from annotate.models import Role

CAST = {
    "John Doe": Role.ANNOTATOR,
    "Jane Doe": Role.ANNOTATOR,
    "Richard Roe": Role.REVIEWER,
    "Mary Major": Role.MANAGER,
}
