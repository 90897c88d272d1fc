"""The promise, simulated. docs/internals/thresholds.md quotes these figures."""

from math import comb
from random import Random
from statistics import mean

import pytest

from extraction.statistics import binomial_at_most
from extraction.thresholds.calibration import calibration_of
from extraction.thresholds.certificate import certify


def drawn(draw, size, error_at):
    """The sorted confidences of every value and of the wrong ones, at uniform doubt."""
    every = sorted(draw.random() for _ in range(size))
    return every, [sure for sure in every if draw.random() < error_at(1 - sure)]


def certified(draw, size, error_at):
    return certify(*drawn(draw, size, error_at), size, 0.05)


@pytest.mark.parametrize(("seen", "n", "rate"), [(0, 59, 0.05), (18, 700, 0.05), (3, 9, 0.5)])
def test_the_tail_is_the_binomial_s(seen, n, rate):
    exact = sum(comb(n, k) * rate**k * (1 - rate) ** (n - k) for k in range(seen + 1))

    assert binomial_at_most(seen, n, rate) == pytest.approx(exact)


@pytest.mark.parametrize("size", [100, 300, 1000])
@pytest.mark.extended
def test_an_error_just_over_the_limit_seldom_gets_a_threshold(size):
    draw = Random(1)

    promised = [certified(draw, size, lambda _doubt: 0.0501).chosen for _ in range(1000)]

    assert mean(map(bool, promised)) <= 0.05


def test_most_values_of_a_good_model_are_accepted_and_the_promise_is_kept():
    draw = Random(2)

    chosen = [certified(draw, 1000, lambda u: 0.005 + 0.4 * u**4).chosen for _ in range(300)]

    shares = [1 - each.threshold if each else 0 for each in chosen]
    assert mean(shares) >= 0.7
    assert mean(0.005 + 0.08 * share**4 > 0.05 for share in shares) <= 0.05


@pytest.mark.parametrize(("max_error", "needed"), [(0.05, 59), (0.01, 299)])
def test_faultless_values_still_take_so_many_labels(max_error, needed):
    assert certify([1.0] * needed, [], needed, max_error).chosen == (1.0, needed, 0)
    short = certify([1.0] * (needed - 1), [], needed - 1, max_error)
    assert (short.chosen, short.obstacle) == (None, "too_few_labels")
    assert 0 <= certify([1.0] * 20, [], 20, max_error).more_labels + 20 - needed <= 3


def test_the_labels_that_are_asked_for_are_enough():
    more = certify([1.0] * 100, [1.0] * 3, 100, 0.05).more_labels

    size = 100 + more
    assert certify([1.0] * size, [1.0] * round(0.03 * size), size, 0.05).chosen
    assert not certify([1.0] * 200, [1.0] * 6, 200, 0.05).chosen


def test_no_labels_are_asked_for_where_they_cannot_help():
    found = certify([0.9] * 500, [0.9] * 50, 500, 0.05)

    assert (found.obstacle, found.more_labels) == ("too_many_errors", None)


def test_testing_stops_at_the_first_failure():
    every = [n / 2000 for n in range(2000)]

    assert certify(every, every[-20:], 2000, 0.05).chosen is None


def test_a_threshold_accepts_exactly_the_values_that_it_counts():
    draw = Random(3)
    every = sorted(1 - round(draw.random(), 2) ** 6 / 1000 for _ in range(500))
    wrong = every[:40]

    for threshold, accepted, errors in certify(every, wrong, 500, 0.05).candidates:
        assert accepted == sum(sure >= threshold for sure in every)
        assert errors == sum(sure >= threshold for sure in wrong)


@pytest.mark.parametrize(
    ("error_at", "status"),
    [
        (lambda doubt: doubt, "calibrated"),
        (lambda doubt: doubt**0.5, "overconfident"),
        (lambda doubt: doubt**2, "underconfident"),
    ],
)
def test_calibration_is_told_apart(error_at, status):
    draw = Random(4)

    found = [calibration_of(*drawn(draw, 500, error_at)).status for _ in range(200)]

    assert found.count(status) >= 190
