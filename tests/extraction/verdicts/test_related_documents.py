"""Rates of documents and paired tests, when documents share a group or a text."""

from collections import Counter
from itertools import product
from math import sqrt

import numpy as np
import pytest
from scipy import stats

from extraction import Contract, compare, evaluate
from extraction.statistics import ClusterSums, Rate, mcnemar, paired_test, wilson
from tests.extraction.verdicts.test_value_statistics import (
    ERRORS,
    SIZES,
    by_definition,
    right_values,
)

CONTRACT = Contract({"properties": {"total": {"type": "string"}}, "additionalProperties": False})
RIGHT, WRONG = {"total": "5"}, {"total": "6"}


def references(groups):
    return [{"id": n, "answer": RIGHT, "group": g, "family": "memo"} for n, g in enumerate(groups)]


def sums_of(clusters):
    sums = ClusterSums()
    for right, size in clusters:
        sums = sums.with_cluster(right, size)
    return sums


def test_every_rate_of_documents_has_the_interval_that_its_clusters_define():
    outputs = dict(enumerate([RIGHT, RIGHT, WRONG, "{", {"total": 5}, RIGHT, "{", WRONG] * 4))
    groups = [f"{name}{n}" if name != "-" else "" for n in range(4) for name in "aaabb-b-"]

    report = evaluate(CONTRACT, references(groups), outputs)

    figures, run = report.to_dict(), report.run
    assert run.syntax.interval == by_definition([(3, 3), (1, 3), (1, 1), (1, 1)] * 4)
    assert run.schema.interval == by_definition([(3, 3), (0, 1), (1, 1), (1, 1)] * 4)
    assert run.fidelity.interval == by_definition([(2, 3), (1, 1), (0, 1)] * 4)
    assert run.end_to_end.interval == by_definition([(2, 3), (0, 3), (1, 1), (0, 1)] * 4)
    assert run.families["memo"].interval == run.end_to_end.interval
    assert (figures["end_to_end"]["passed"], figures["documents"]) == (12, 32)
    assert "add documents of other groups" in repr(report)


def test_groups_of_one_keep_wilsons_interval():
    report = evaluate(CONTRACT, references("abcd"), dict(enumerate([RIGHT] * 3 + [WRONG])))

    assert report.run.end_to_end.interval == wilson(0.75, 4)
    assert "other groups" not in repr(report)


def test_copies_of_a_text_show_no_more_than_the_text_does():
    texts = {n: f"Text {n % 4}" for n in range(40)}
    runs = dict.fromkeys(texts, WRONG), dict.fromkeys(texts, RIGHT)

    apart = compare(CONTRACT, references([""] * 40), *runs)
    copies = compare(CONTRACT, references([""] * 40), *runs, documents=texts)

    assert apart.to_dict()["p_value"] < 1e-9
    figures = copies.to_dict()
    tests = figures, figures["fields"]["total"], figures["families"]["memo"]
    assert [test["p_value"] for test in tests] == [mcnemar(0, 4)] * 3
    assert "Neither run is shown" in repr(copies)
    assert "McNemar" not in repr(copies)


def test_clusters_that_differ_in_their_gains_are_tested_against_the_normal():
    z = (5 * 3 + 4 - 2 * 2) / sqrt(5 * 9 + 4 + 2 * 4)

    assert paired_test({3: 5, 1: 4, -2: 2, 0: 7}) == pytest.approx(2 * stats.norm.sf(z))
    # Their z is over 2, but five coins fall alike once in sixteen times.
    assert paired_test({3: 4, 2: 1}) == 1 / 16


@pytest.mark.parametrize("groups", [10, 30])
def test_an_interval_covers_the_true_rate_of_grouped_documents(groups):
    random, clustered, naive = np.random.default_rng(1), [], []
    for sizes, errors in product(SIZES, ERRORS):
        m = SIZES[sizes](random, (200, groups))
        x = right_values(random, m, errors, 0.3)
        runs = [sums_of(zip(*run, strict=True)) for run in zip(x.tolist(), m.tolist(), strict=True)]
        rates = list(map(Rate, x.sum(axis=1).tolist(), m.sum(axis=1).tolist()))
        for shares, found in (naive, rates), (clustered, map(Rate.among, rates, runs)):
            shares.append(np.mean([rate.interval[0] <= 0.7 <= rate.interval[1] for rate in found]))

    print(f"Least coverage: {min(clustered):.1%}, and Wilson's {min(naive):.1%}")
    assert min(naive) < 0.7 < 0.93 <= min(clustered)


def test_equally_good_runs_are_seldom_called_different_on_grouped_documents():
    random, clustered, naive = np.random.default_rng(1), [], []
    for groups, errors in product((8, 30), ERRORS):
        m = SIZES["lognormal"](random, (300, groups))
        a, b = (right_values(random, m, errors, 0.3) for _run in "ab")
        fixed = random.hypergeometric(m - a, a, b)
        gains = (b - a).tolist()
        clustered.append(np.mean([paired_test(Counter(run)) < 0.05 for run in gains]))
        pairs = zip((fixed - b + a).sum(axis=1).tolist(), fixed.sum(axis=1).tolist(), strict=True)
        naive.append(np.mean([mcnemar(*pair) < 0.05 for pair in pairs]))

    print(f"Most false calls: {max(clustered):.1%}, and McNemar's {max(naive):.1%}")
    assert max(clustered) <= 0.07 < 0.3 < max(naive)
