"""An administrator's list of model servers."""

from annotate.models import ModelServer
from annotate.workflow.transactions import writing


def save(server: ModelServer) -> None:
    with writing():
        server.save()


def remove(server: ModelServer) -> None:
    """A run that is under way keeps its connection; a paused one says what it lacks."""
    with writing():
        server.delete()
