"""The model servers that a run can choose from, which an administrator lists."""

from annotate.db.transactions import write_transaction
from annotate.models import ModelServer
from annotate.runtime.environment import KEY_VARIABLE, URL_VARIABLE, Environment


def from_environment() -> ModelServer | None:
    """It has no row, and goes by its variable's name."""
    environment = Environment.read()
    if not environment.model_url:
        return None
    return ModelServer(
        name=URL_VARIABLE,
        url=environment.model_url,
        model=environment.model,
        key_variable=KEY_VARIABLE,
    )


def available_servers() -> dict[str, ModelServer]:
    servers = [from_environment(), *ModelServer.objects.order_by("name")]
    return {server.name: server for server in servers if server}


def save_server(server: ModelServer) -> None:
    with write_transaction():
        server.save()


def remove_server(server: ModelServer) -> None:
    """A run that is under way keeps its connection; a paused one says what it lacks."""
    with write_transaction():
        server.delete()
