"""`cotejo agree` at two sizes, and the krippendorff package on the same files."""

import json
import math
import sys

from tests.benchmarks.speed.figures import Baseline, Figure, GrowsAtMost, Under
from tests.benchmarks.speed.measurements import require, run
from tests.benchmarks.speed.payslips import is_disputed
from tests.benchmarks.speed.peers import environments
from tests.benchmarks.speed.plan import announce
from tests.support.installation import COTEJO

_PEER_GIBIBYTES = 4


def measure(plan):
    costs = {}
    for size in plan.size(10_000), plan.size(100_000):
        announce(f"Measuring agreement on {size:,} documents")
        file = plan.files.annotations(range(size))
        costs[size], printed = run(
            *COTEJO, "agree", "--contract", plan.files.contract, file, "--json"
        )
        report = json.loads(printed)
        disputes = sum(row["n"] - row["agreed"] for row in report["fields"].values())
        counted = {"documents": report["documents"], "disputes": disputes}
        expected = {"documents": size, "disputes": sum(map(is_disputed, range(size)))}
        require("Agreement", counted, expected)
        peer = _krippendorff(file, report) if plan.peers else None
        work = f"`agree` on {size:,} documents"
        memory = costs[size].mebibytes
        yield Figure(f"{work}: memory", memory, "MiB", Under(400), peer, counted=counted)

    small, large = costs
    baseline = Baseline(f"At {small:,}", costs[small].seconds)
    yield Figure(work, costs[large].seconds, "s", GrowsAtMost(10), baseline, counted=counted)


def _krippendorff(file, report):
    script = environments.HERE / "with_krippendorff.py"
    cost, printed = run(sys.executable, script, file, _PEER_GIBIBYTES)
    alphas = json.loads(printed)
    if alphas is None:
        return Baseline(f"krippendorff: out of memory at {_PEER_GIBIBYTES} GiB")
    for name, row in report["fields"].items():
        assert math.isclose(row["alpha"], alphas[name], abs_tol=1e-3), (name, row, alphas)
    return Baseline("krippendorff", cost.mebibytes)
