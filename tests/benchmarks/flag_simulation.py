"""How often the flag is wrong, on annotators whose true agreement is known.

Run it with `python -m tests.benchmarks.flag_simulation`.

Each of two annotators gives a document's true answer with probability r, and otherwise a fresh
draw from the same distribution. Whatever the distribution, the true alpha is then r squared.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from random import Random

from extraction import Contract
from extraction.agreement.report import AgreementReport, FieldAgreement
from extraction.agreement.status import Status
from extraction.answers import Entries, Entry
from extraction.jsontext import Json
from tests.support.agreement import agreement_among

TRIALS = 200
SIZES = (20, 50, 150)
SOUND, ILL_DEFINED = 0.9, 0.5
HEADINGS = (
    "Answers",
    "Documents",
    "Sound, called `ill_defined`",
    "Sound, called `at_risk`",
    "Ill-defined, not called so",
    "Ill-defined, no warning at all",
    "Ill-defined, called `reliable`",
    "Interval held 0.9",
    "Interval held 0.5",
)


@dataclass(frozen=True)
class Distribution:
    name: str
    schema: Json
    draw: Callable[[Random], Json]


def _unique(random: Random) -> int:
    return random.getrandbits(60)


DISTRIBUTIONS = (
    Distribution("Two options, even", {"enum": [0, 1]}, lambda r: r.randrange(2)),
    Distribution("Two options, 9 to 1", {"enum": [0, 1]}, lambda r: int(r.random() < 0.1)),
    Distribution("Five options, even", {"enum": [0, 1, 2, 3, 4]}, lambda r: r.randrange(5)),
    Distribution("Open values", {"type": "integer"}, _unique),
    Distribution(
        "Open, 80% absent", {"type": "integer"}, lambda r: _unique(r) if r.random() < 0.2 else None
    ),
    # A list is right or wrong as a whole, so its items say no more than one answer would.
    Distribution(
        "Ordered list of three",
        {"type": "array", "items": {"type": "integer"}, "x-ordered": True},
        lambda r: [_unique(r) for _item in range(3)],
    ),
)


def annotate(distribution: Distribution, alpha: float, random: Random) -> dict[str, Entries]:
    truth = distribution.draw(random)
    answers = {}
    for who in ("john", "jane"):
        value = truth if random.random() < sqrt(alpha) else distribution.draw(random)
        answers[who] = {"answer": Entry.of(value)}
    return answers


def simulate(distribution: Distribution, size: int, alpha: float) -> list[FieldAgreement]:
    contract = Contract.from_schema({"properties": {"answer": distribution.schema}})
    random = Random(f"{distribution.name} {size} {alpha}")
    samples = ([annotate(distribution, alpha, random) for _ in range(size)] for _ in range(TRIALS))
    return [agreement_among(contract, sample).fields[0] for sample in samples]


def held(rows: list[FieldAgreement], alpha: float) -> int:
    """A sample with no variation has no interval, which counts as a miss."""
    intervals = (row.figures.interval for row in rows if row.figures)
    return sum(ends[0] <= alpha <= ends[1] for ends in intervals if ends)


def counts(distribution: Distribution, size: int) -> list[int]:
    sound, ill = (simulate(distribution, size, alpha) for alpha in (SOUND, ILL_DEFINED))
    of_sound, of_ill = (Counter(row.status for row in rows) for rows in (sound, ill))
    return [
        of_sound[Status.ILL_DEFINED],
        of_sound[Status.AT_RISK],
        TRIALS - of_ill[Status.ILL_DEFINED],
        of_ill[Status.UNDECIDED] + of_ill[Status.RELIABLE],
        of_ill[Status.RELIABLE],
        held(sound, SOUND),
        held(ill, ILL_DEFINED),
    ]


def wide_task(size: int, alphas: list[float], random: Random) -> AgreementReport:
    """A field of four even options for each alpha."""
    options = Distribution("Four options, even", {"enum": [0, 1, 2, 3]}, lambda r: r.randrange(4))
    names = [f"field_{number}" for number in range(len(alphas))]
    contract = Contract.from_schema({"properties": dict.fromkeys(names, options.schema)})
    sample = []
    for _document in range(size):
        said = [annotate(options, alpha, random) for alpha in alphas]
        by_name = list(zip(names, said, strict=True))
        sample.append({who: {n: s[who]["answer"] for n, s in by_name} for who in said[0]})
    return agreement_among(contract, sample)


def tasks_flagged(size: int, worst: float, trials: int = TRIALS) -> int:
    """Of tasks with 29 sound fields, and one more of the `worst` alpha."""
    random, alphas = Random(f"wide {size} {worst}"), [SOUND] * 29 + [worst]
    statuses = (wide_task(size, alphas, random).status for _ in range(trials))
    return sum(status in (Status.AT_RISK, Status.ILL_DEFINED) for status in statuses)


def main() -> None:
    print(f"Each figure is a count of {TRIALS} samples.\n")
    print("|", " | ".join(HEADINGS), "|")
    print("|---" + "|--:" * (len(HEADINGS) - 1) + "|")
    for distribution in DISTRIBUTIONS:
        for size in SIZES:
            cells = (distribution.name, size, *counts(distribution, size))
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    print("\n| Documents | 30 sound fields | One field of alpha 0.4 |\n|--:|--:|--:|")
    for size in 30, 100:
        print(f"| {size} | {tasks_flagged(size, SOUND)} | {tasks_flagged(size, 0.4)} |", flush=True)


if __name__ == "__main__":
    main()
