"""Each peer has a virtual environment of its own: Label Studio needs another Django."""

import os
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.speed.plan import announce

HERE = Path(__file__).parent
VERSIONS = {"label-studio": "1.23.2", "stickler-eval": "1.0.0"}


def programs_of(package, cache):
    """The folder of the package's commands and its Python. The first call installs it."""
    environment = cache / f"{package}-{VERSIONS[package]}"
    finished = environment / "installed"
    if not finished.exists():
        announce(f"Installing {package} into {environment}")
        uv, pinned = os.environ.get("UV", ".tools/bin/uv"), f"{package}=={VERSIONS[package]}"
        for arguments in (
            ["venv", "--allow-existing", "--python", sys.executable, environment],
            ["pip", "install", "--compile-bytecode", "--python", environment, pinned],
        ):
            subprocess.run([uv, "--quiet", *arguments], check=True)
        finished.touch()
    return environment / "bin"
