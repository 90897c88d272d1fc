"""The intervals and the paired test over values, against their definitions and by simulation."""

import pickle
from itertools import product
from random import Random

import numpy as np
import pytest
from scipy import stats

from extraction import Contract
from extraction.statistics import ClusteredRate, student_t
from extraction.verdicts import value_tally
from extraction.verdicts.clusters import find_clusters
from extraction.verdicts.paired_values import PairedValues
from extraction.verdicts.value_counts import ValueCount
from extraction.verdicts.value_tally import ValueTally

ROOT = Contract({"properties": {"rows": {"type": "array"}}}).root
SIZES = {
    "ten": lambda random, shape: np.full(shape, 10),
    "lognormal": lambda random, shape: np.ceil(random.lognormal(2, 1, shape)).astype(int),
}
# A document's own error rate, around a mean of q.
ERRORS = {
    "even": lambda random, q, shape: np.full(shape, q),
    "beta": lambda random, q, shape: random.beta(7 * q / 3, 7 * (1 - q) / 3, shape),
    "ruined": lambda random, q, shape: np.where(random.random(shape) < q / 2, 1, q / (2 - q)),
}


def right_values(random, sizes, errors, q):
    return random.binomial(sizes, 1 - ERRORS[errors](random, q, sizes.shape))


def intervals(documents, sizes, errors, q):
    random = np.random.default_rng(1)
    m = SIZES[sizes](random, (1000, documents))
    x = right_values(random, m, errors, q)
    sums = np.array([terms.sum(axis=1) for terms in (x, m, x * x, x * m, m * m)]).T.tolist()
    return np.array([ClusteredRate.of_sums(documents, *run).interval for run in sums]).T


@pytest.mark.extended
def test_an_interval_covers_the_true_rate_however_the_errors_bunch():
    coverage = {}
    for cell in product((30, 100, 300), SIZES, ERRORS, (0.3, 0.1, 0.03)):
        low, high = intervals(*cell)
        coverage[cell] = np.mean((low <= 1 - cell[-1]) & (1 - cell[-1] <= high))

    print(f"Least coverage: {min(coverage.values()):.1%}")
    assert {cell: share for cell, share in coverage.items() if share < 0.93} == {}


@pytest.mark.parametrize(("documents", "most"), [(30, 0.18), (100, 0.08), (300, 0.045)])
def test_an_interval_is_narrow_enough_to_use(documents, most):
    low, high = intervals(documents, "ten", "beta", 0.1)

    print(f"Width: {np.mean(high - low):.3f}")
    assert np.mean(high - low) <= most


def paired(pairs):
    found = PairedValues()
    found.add_many((a, b, None) for a, b in pairs)
    return found


@pytest.mark.extended
def test_runs_that_are_made_alike_are_seldom_called_different():
    random, calls = np.random.default_rng(1), []
    for sizes, errors, _repeat in product(SIZES, ERRORS, range(50)):
        m = SIZES[sizes](random, 30)
        a, b = (right_values(random, m, errors, 0.1).tolist() for _run in "ab")
        documents = zip(a, b, m.tolist(), strict=True)
        calls.append(paired(((x, n, n), (y, n, n)) for x, y, n in documents).is_significant)

    print(f"False calls: {np.mean(calls):.1%}")
    assert 0.01 <= np.mean(calls) <= 0.07


def test_the_paired_test_is_near_the_exact_one_in_any_order():
    random = Random(3)
    pairs = [
        ((random.randint(2, 6), random.randint(6, 9), 8), (random.randint(2, 7), 7, 8))
        for _document in range(10)
    ]
    swaps = product(*(((a, b), (b, a)) for a, b in pairs))
    exact = np.mean([abs(paired(swapped).gain) >= abs(paired(pairs).gain) for swapped in swaps])

    assert 0.05 < exact < 0.95
    assert paired(pairs).p_value == pytest.approx(exact, abs=0.06)
    assert paired((b, a) for a, b in reversed(pairs)).p_value == paired(pairs).p_value


@pytest.mark.parametrize("degrees", [*range(1, 13), 29, 1000])
def test_students_t_agrees_with_scipy(degrees):
    assert student_t(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), abs=2e-5)


def by_definition(pairs):
    x, m = np.array([pair for pair in pairs if pair[1]], float).T
    real, size = len(m), (m * m).sum() / m.sum()
    x, m = np.append(x, [size, 0]), np.append(m, [size, size])
    share = x.sum() / m.sum()
    error = np.sqrt((real + 2) / (real + 1) * ((x - share * m) ** 2).sum()) / m.sum()
    return pytest.approx(np.clip(stats.t.interval(0.95, real - 1, share, error), 0, 1), abs=1e-5)


def test_tallies_merge_into_the_intervals_that_their_clusters_define(monkeypatch):
    monkeypatch.setattr(value_tally, "_MAX_WAITING_COUNTS", 20)
    random, halves, clusters = Random(1), (ValueTally(ROOT), ValueTally(ROOT)), {}
    for number in range(90):
        counts = {}
        for path in random.sample(["total", "items", "items[].name", "items[].price"], 2):
            right = random.randint(0, 4)
            counts[path] = ValueCount(right, *(right + random.randint(0, 2) for _side in "ab"))
        cluster = random.choice([None, None, "a", "b", "c"])
        halves[number % 2].add(counts, cluster=cluster)
        clusters.setdefault(cluster or number, []).extend(counts.items())

    tally = halves[0]
    tally.update(pickle.loads(pickle.dumps(halves[1])))

    for scores, start in [
        (tally.total, ""),
        (tally.fields["total"], "total"),
        (tally.parents["items"], "items"),
    ]:
        inside = ([c for path, c in found if path.startswith(start)] for found in clusters.values())
        sums = [np.sum(counts, axis=0) for counts in inside if counts]
        assert scores.precision.interval == by_definition((r, g) for r, g, _e in sums)
        assert scores.recall.interval == by_definition((r, e) for r, _g, e in sums)
        assert scores.f1.interval == by_definition((2 * r, g + e) for r, g, e in sums)


def test_documents_are_related_through_others_but_not_by_having_no_text():
    texts_and_groups = ["A", ""], ["B", "g"], ["A", "g"], ["g", "h"], ["", ""], ["", ""], [None, ""]

    found = find_clusters((n, *labels) for n, labels in enumerate(texts_and_groups))

    assert (sorted(found), len(set(found.values()))) == ([0, 1, 2], 1)
