"""Run the real command in its own process."""

import os
import subprocess
import sys

# Blocking the import turns any use of Django by a command on files into a failure.
_PROGRAM = "import sys; sys.modules['django'] = None; from annotate.commands import main; main()"


def cotejo_without_django(*arguments, **environment):
    result = subprocess.run(
        [sys.executable, "-c", _PROGRAM, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONIOENCODING": "utf-8", "COLUMNS": "120"} | environment,
        timeout=120,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result
