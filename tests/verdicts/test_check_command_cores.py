import json
import os
import subprocess
import sys

import pytest

from tests.benchmarks.speed.payslips import CONTRACT, Payslip, right_among
from tests.support.contracts import write_lines
from tests.support.installation import COTEJO

NUMBERS = range(7800)
CORES = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []


def checked(folder, cores):
    written = folder / "verdicts.jsonl", folder / "values.csv", folder / "report.html"
    command = (
        *("taskset", "--cpu-list", ",".join(map(str, cores)), *COTEJO, "check", "--json"),
        *("--contract", "contract.json", "--references", "r.jsonl", "--outputs", "o.jsonl"),
        *("--verdicts", written[0], "--values", written[1], "--html", written[2]),
    )
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return done.stdout, done.stderr, *(path.read_bytes() for path in written)


@pytest.mark.skipif(len(CORES) < 2, reason="needs Linux and two cores")
@pytest.mark.extended
def test_a_large_file_gives_the_same_bytes_on_one_core_and_on_several(tmp_path):
    slips = list(map(Payslip, NUMBERS))
    (tmp_path / "contract.json").write_text(json.dumps(CONTRACT))
    # Each group and family has documents in every share of the work.
    references = [
        {"id": s.id, "text": s.text, "answer": s.answer, "group": n % 97, "family": n % 7}
        for n, s in enumerate(slips)
    ]
    write_lines(tmp_path / "r.jsonl", *references)
    write_lines(tmp_path / "o.jsonl", *({"id": s.id, "output": s.output} for s in slips))

    alone, shared = checked(tmp_path, CORES[:1]), checked(tmp_path, CORES)

    assert shared == alone
    assert json.loads(shared[0])["end_to_end"]["passed"] == right_among(NUMBERS)
