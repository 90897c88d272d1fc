from itertools import product
from random import Random

import pytest

from extraction.statistics import ClusterSums, Rate
from extraction.verdicts.review_estimate import Reviewed, estimate


def read(random, count, wrongly_judged, sample):
    """One side of a run, of which a random sample is read."""
    turned = sum(random.random() < wrongly_judged for _ in range(min(count, sample)))
    drawn = min(count, sample)
    return Reviewed(count, drawn, turned, sample=Rate(turned, drawn))


def coverage(documents, judged_right, false_passes, false_failures, sample, times):
    random, held = Random(0), 0
    truth = judged_right * (1 - false_passes) + (1 - judged_right) * false_failures
    for _ in range(times):
        passed = sum(random.random() < judged_right for _ in range(documents))
        passes = read(random, passed, false_passes, sample)
        failures = read(random, documents - passed, false_failures, sample)
        counted = Rate(passed - passes.reversed + failures.reversed, documents)
        low, high = estimate(counted, passes, failures).interval
        held += low <= truth <= high
    return held / times


@pytest.mark.parametrize("times", [300, pytest.param(2000, marks=pytest.mark.extended)])
def test_the_interval_holds_the_rate_that_a_full_review_would_tend_to(times):
    cells = product((50, 300), (0.5, 0.9), (0.01, 0.1), (0.05, 0.4), (20, 60))

    found = [coverage(*cell, times) for cell in cells]

    print(f"Least coverage after review, of {times} runs: {min(found):.1%}")
    assert sum(found) / len(found) >= 0.95
    assert min(found) >= (0.93 if times > 300 else 0.88)


def test_reading_every_failure_and_no_pass_gives_no_estimate():
    assert estimate(Rate(90, 100), Reviewed(70), Reviewed(30, 30, 20)) is None


def test_the_estimate_keeps_to_what_was_found_outside_the_sample():
    failures = Reviewed(100, 60, 40, sample=Rate(0, 20))

    found = estimate(Rate(140, 200), Reviewed(100, 100), failures)

    assert found.share == pytest.approx(0.7)


def test_related_documents_widen_it():
    sides = Reviewed(100, 20, sample=Rate(0, 20)), Reviewed(100, 100)
    alone = Rate(100, 200)

    low, high = estimate(alone, *sides).interval
    clusters = ClusterSums().with_cluster(20, 20, 5).with_cluster(0, 20, 5)
    lower, higher = estimate(alone.among(clusters), *sides).interval

    assert (lower < low - 0.1, higher > high + 0.1) == (True, True)
