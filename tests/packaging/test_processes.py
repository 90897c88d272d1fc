"""How the long-running commands start and stop."""

import signal
import socket
from urllib.request import urlopen

import pytest


@pytest.fixture
def _interruptible():
    """A shell's background job ignores Ctrl+C, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_interruptible")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=lambda how: how.name)
def test_a_signal_ends_the_server_and_the_worker_cleanly(installation, how):
    with urlopen(installation.serve()) as response:
        assert response.status == 200
    if installation.worker:
        installation.worker.wait_for("waiting for jobs")

    for process in installation.processes:
        assert process.stop(how) == 0, process.output


def test_a_port_in_use_gets_a_message(installation):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = installation.run("serve", "--port", port, status=2)

    assert f"Cannot listen on 127.0.0.1:{port}" in done.stderr
    assert "Traceback" not in done.stderr


def test_commands_that_start_together_share_one_new_database(installation):
    adding = [installation.start("user", "add", name) for name in ("John Doe", "Jane Doe")]

    with urlopen(installation.serve()) as response:
        assert response.status == 200
    assert [command.wait_for(r"(\w+ Doe) has an account") for command in adding] == [
        "John Doe",
        "Jane Doe",
    ]


def test_several_web_processes_need_redis(installation):
    installation.environment.pop("COTEJO_REDIS_URL", None)

    assert "PostgreSQL and Redis" in installation.run("serve", "--processes", 2, status=2).stderr


def test_an_empty_home_is_closed_to_others_and_one_that_is_open_gets_a_warning(installation):
    installation.home.mkdir(exist_ok=True)
    installation.home.chmod(0o755)
    installation.run("user", "add", "John Doe")
    assert installation.home.stat().st_mode & 0o777 == 0o700

    installation.home.chmod(0o755)
    installation.serve()

    assert "Everyone on this machine can open" in installation.server.output
