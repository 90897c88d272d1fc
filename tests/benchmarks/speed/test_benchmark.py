"""The benchmark still drives Cotejo, and judges figures rightly. Nothing here asserts on time."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.benchmarks.speed.cotejo import has_team_services
from tests.benchmarks.speed.figures import NONE, Baseline, Better, Figure, GrowsAtMost, Under, table
from tests.benchmarks.speed.measurements import run, with_shared_pages_once
from tests.support.chromium import find_chromium

ON_SQLITE = {
    "Submit and get the next document, at 500": {"answers": 3},
    "Submit until the next document is on screen": {"answers": 3},
    "Submit until the next form takes input": {"answers": 3},
    "Import 500 documents": {"documents": 500},
    "Import 50 outputs, which Cotejo judges": {"verdicts": 50},
    "Export 50 doubly annotated documents": {"documents": 50, "answers": 100},
    "`check` on 500 outputs": {"of": 500, "passed": 400},
    "`agree` on 500 documents": {"documents": 500, "disputes": 50},
    "2 annotators during an import of 2,500, on SQLite: p95": {"documents": 2500, "errors": 0},
    "Invoices: Comparison, at 30": {"verdicts": 29},
    "Invoices: List of 10 runs": {"runs": 10},
}
ON_POSTGRESQL = {
    "2 annotators during an import of 2,500, on PostgreSQL: p95": {"documents": 2500, "errors": 0},
    "`import annotations`, at 5,000: memory": {"lines": 1000},
    "`export gold`, at 5,000: memory": {"lines": 450},
    "Adjudicate: open, settle and get the next, at 5,000": {"documents": 5000},
    "`erase` of one document": {"documents": 499, "answers": 998},
    "`restore` into PostgreSQL": {"documents": 500, "answers": 1000},
}


@pytest.mark.extended
def test_a_trial_does_the_work_that_it_names(tmp_path):
    if has_team_services():
        parts, expected = ["crowd-postgresql", "growth", "keeping"], ON_POSTGRESQL
    elif find_chromium():
        parts, expected = ["server", "check", "agree", "crowd-sqlite", "shape"], ON_SQLITE
    else:
        pytest.skip("No Chromium: install one, or name it in COTEJO_CHROMIUM")
    raw = tmp_path / "figures.json"
    options = "--scale", "0.005", "--no-peers", "--json", raw
    command = sys.executable, "-m", "tests.benchmarks.speed", *parts, *options
    root = Path(__file__).parents[3]
    done = subprocess.run(command, capture_output=True, text=True, cwd=root, check=False)

    assert done.returncode == 0, done.stderr
    counted = {each["work"]: each["counted"] for each in json.loads(raw.read_text())["figures"]}
    for work, counts in expected.items():
        assert counts.items() <= counted[work].items()
        assert f"| {work} |" in done.stdout


@pytest.mark.parametrize(
    ("value", "target", "baseline", "cells"),
    [
        (30, Better(10), Baseline("Peer", 300), "Peer: 300 ms | 10.00× | 10× faster | met"),
        (31, Better(10), Baseline("Peer", 300), "Peer: 300 ms | 9.68× | 10× faster | **missed**"),
        (30, Better(10), None, "– | – | 10× faster | not compared"),
        (40, GrowsAtMost(2), Baseline("At 5", 20), "2.00× | at most 2× as much | met"),
        (41, GrowsAtMost(2), Baseline("At 5", 20), "2.05× | at most 2× as much | **missed**"),
        (199, Under(200), Baseline("Peer: gave up"), "Peer: gave up | – | under 200 ms | met"),
        (200, Under(200), None, "under 200 ms | **missed**"),
        (0, NONE, None, "none | met"),
        (1, NONE, None, "none | **missed**"),
    ],
)
def test_a_figure_meets_or_misses_its_target(value, target, baseline, cells):
    assert table([Figure("Work", value, "ms", target, baseline)]).endswith(f"| {cells} |")


def test_memory_is_the_peak_of_a_command_and_its_children():
    holds = "import time; size = 100 << 20; b'x' * size; time.sleep(1)"
    forks = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {holds!r}])"
    assert run(sys.executable, "-c", forks)[0].mebibytes > 100
    assert run(sys.executable, "-S", "-c", "import time; time.sleep(0.2)")[0].mebibytes < 50


@pytest.mark.parametrize(("in_child", "mebibytes"), [("pass", 50), ("held[::999] = ones", 100)])
def test_a_forked_page_counts_twice_only_once_it_is_copied(in_child, mebibytes):
    forks = (
        "import os, time; held = bytearray(b'x') * (50 << 20); ones = held[::999]\n"
        f"if not os.fork(): {in_child}\ntime.sleep(0.7)"
    )
    # -S, or coverage would load itself into the process and add its own memory.
    cost, _printed = run(sys.executable, "-S", "-c", forks, kibibytes=with_shared_pages_once)
    assert mebibytes < cost.mebibytes < mebibytes + 30
