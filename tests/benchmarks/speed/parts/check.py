"""`cotejo check` and stickler-eval, on the same two files."""

import json
import os

from tests.benchmarks.speed.figures import Baseline, Better, Figure, NoTarget, Under
from tests.benchmarks.speed.measurements import require, run, with_shared_pages_once
from tests.benchmarks.speed.payslips import right_among
from tests.benchmarks.speed.peers import environments
from tests.benchmarks.speed.plan import announce
from tests.support.installation import COTEJO

_PEER = "stickler-eval"


def measure(plan):
    numbers, files = range(plan.size(100_000)), plan.files
    references, outputs = files.references(numbers), files.outputs(numbers)
    expected = {"of": len(numbers), "passed": right_among(numbers)}

    announce(f"Cotejo: checking {len(numbers):,} outputs")
    inputs = "--contract", files.contract, "--references", references, "--outputs", outputs
    command = *COTEJO, "check", *inputs, "--json"
    cost, printed = run(*command)
    counted = {key: json.loads(printed)["end_to_end"][key] for key in expected}
    require("Cotejo's verdicts", counted, expected)
    on_one_core, again = run("taskset", "--cpu-list", min(os.sched_getaffinity(0)), *command)
    require("Cotejo's report on one core", again, printed)
    held, again = run(*command, kibibytes=with_shared_pages_once)
    require("Cotejo's report while its memory is watched", again, printed)

    time = memory = None
    if plan.peers:
        python = environments.programs_of(_PEER, plan.peers) / "python"
        announce(f"{_PEER}: checking {len(numbers):,} outputs")
        theirs, printed = run(python, environments.HERE / "with_stickler.py", references, outputs)
        require(f"{_PEER}'s verdicts", json.loads(printed), expected)
        time, memory = Baseline(_PEER, theirs.seconds), Baseline(_PEER, theirs.mebibytes)

    work = f"`check` on {len(numbers):,} outputs"
    yield Figure(work, cost.seconds, "s", Better(3), time, counted=counted)
    yield Figure(f"{work}: one core", on_one_core.seconds, "s", NoTarget(), time, counted=counted)
    yield Figure(f"{work}: memory", held.mebibytes, "MiB", Under(400), memory, counted=counted)
