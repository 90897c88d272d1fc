"""The hardware and the versions that a run's figures belong to."""

import os
import platform
import re
import sqlite3
import subprocess
from importlib.metadata import version
from pathlib import Path

import psycopg
import redis

from tests.benchmarks.speed import cotejo
from tests.benchmarks.speed.peers.environments import VERSIONS
from tests.support.chromium import find_chromium


def describe(plan):
    facts = {"Hardware": _hardware(), "System": platform.freedesktop_os_release()["PRETTY_NAME"]}
    facts["Load before the run"] = f"{os.getloadavg()[0]:.2f}"
    facts["Scale"] = f"{plan.scale:g}"
    facts["Cotejo"] = f"{version('cotejo')} {_printed('git', 'describe', '--always', '--dirty')}"
    facts |= {"Python": platform.python_version(), "SQLite": sqlite3.sqlite_version}
    if cotejo.has_team_services():
        with psycopg.connect(os.environ["COTEJO_TEST_DATABASE_URL"]) as database:
            facts["PostgreSQL"] = database.info.parameter_status("server_version").split()[0]
        with redis.Redis.from_url(os.environ["COTEJO_TEST_REDIS_URL"]) as broker:
            facts["Redis"] = broker.info()["redis_version"]
    if chromium := find_chromium():
        facts["Browser"] = _printed(chromium, "--version").partition(" built on")[0]
    if plan.peers:
        peers = VERSIONS | {"krippendorff": version("krippendorff")}
        facts["Peers"] = ", ".join(f"{name} {number}" for name, number in peers.items())
    return facts


def _hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}, {gibibytes:.0f} GiB"


def _printed(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
