"""The model servers that a run can choose from."""

from annotate.environment import KEY_VARIABLE, URL_VARIABLE, Environment
from annotate.models import ModelServer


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


def available() -> dict[str, ModelServer]:
    servers = [from_environment(), *ModelServer.objects.order_by("name")]
    return {server.name: server for server in servers if server}
