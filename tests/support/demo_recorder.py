"""Make a run of the demo's meeting task one of those that it ships.

Start the run from the demo's New run page, then, with the same COTEJO_HOME:

    python -m tests.support.demo_recorder "The run's name" 1-free.jsonl
"""

import os
import sys

from annotate.commands.common.installation import open_installation
from annotate.runtime.environment import Environment
from extraction import jsontext
from extraction.loop.journal_file import digest


def record(name, file_name):
    from annotate.demo.recordings import FOLDER
    from annotate.models import Plan, Step

    columns = "run", "server", "run__model_name", "stored_settings"
    run, server, model, settings = Plan.objects.values_list(*columns).get(run__name=name)
    lines = [{"name": name, "server": server, "model": model, "settings": settings}]
    steps = Step.objects.filter(run=run).order_by("trial", "number")
    for key, text, step in steps.values_list("trial__key", "trial__document__text", "stored"):
        lines.append({"id": key, "text": digest(text), "step": step})
    (FOLDER / file_name).write_text("".join(jsontext.dumps(line) + "\n" for line in lines), "utf-8")


if __name__ == "__main__":
    os.environ["COTEJO_HOME"] = str(Environment.read().home / "demo")
    os.environ.pop("COTEJO_DATABASE_URL", None)
    open_installation("annotate.demo.settings")
    record(*sys.argv[1:])
