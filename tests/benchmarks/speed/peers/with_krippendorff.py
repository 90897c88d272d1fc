"""Print each field's alpha for ANNOTATIONS, or null if that takes more than GIBIBYTES of memory."""

import json
import resource
import sys
from collections import defaultdict
from pathlib import Path

import krippendorff


def _alphas(path):
    # Every annotator has answered every document, in one order.
    codes, rows = defaultdict(dict), defaultdict(lambda: defaultdict(list))
    with Path(path).open(encoding="utf-8") as file:
        for line in map(json.loads, file):
            for name, value in line["answer"].items():
                code = codes[name].setdefault(value, len(codes[name]))
                rows[name][line["annotator"]].append(code)
    return {
        name: krippendorff.alpha([*by_person.values()], level_of_measurement="nominal")
        for name, by_person in rows.items()
    }


def main(path, gibibytes):
    limit = int(gibibytes) << 30
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    try:
        print(json.dumps(_alphas(path)))
    except MemoryError:
        print("null")


if __name__ == "__main__":
    main(*sys.argv[1:])
