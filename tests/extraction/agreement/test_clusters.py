"""Alpha's interval and the flag, when the documents of a group are disputed together."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from extraction import Contract
from extraction.agreement import clusters
from extraction.agreement.measuring import measure_in_clusters
from extraction.agreement.status import Figures, Status, Thresholds
from extraction.answers import Entry
from extraction.statistics import ClusterSums, Rate
from tests.extraction.verdicts.test_value_statistics import ERRORS, SIZES, right_values

CONTRACT = Contract(
    {"properties": {"total": {"type": "string"}, "tags": {"type": "array", "items": {}}}}
)


def measured(disputes, groups):
    def answers(n, is_disputed):
        return {
            who: {"total": Entry.of(value), "tags": Entry.of([value])}
            for who, value in (("a", f"{n}"), ("b", f"{n}" + "0x" * is_disputed))
        }

    documents = zip(map(answers, range(len(groups)), disputes), groups, strict=True)
    return measure_in_clusters(CONTRACT, documents, Thresholds()).fields


def test_a_hundred_documents_of_three_groups_do_not_show_that_a_field_is_reliable():
    apart, _tags = measured([False] * 100, [None] * 100)
    grouped, _tags = measured([False] * 100, [f"shop {n % 3}" for n in range(100)])

    assert (apart.status, grouped.status) == (Status.RELIABLE, Status.UNDECIDED)
    assert "Add documents of other groups" in grouped.reason


def test_disputes_in_one_group_say_less_than_disputes_in_every_group():
    groups = [f"shop {n // 50}" for n in range(200)]

    in_one, tags = measured([n < 50 or n % 5 == 0 for n in range(200)], groups)
    in_all, _tags = measured([n % 5 < 2 for n in range(200)], groups)

    assert in_one.disputed == in_all.disputed
    assert (in_one.status, in_all.status) == (Status.AT_RISK, Status.ILL_DEFINED)
    expected = Rate(120, 200).among(ClusterSums().with_cluster(0, 50).with_cluster(40, 50, 3))
    assert tags.whole_list.interval == pytest.approx(expected.interval)


def test_the_interval_covers_the_true_alpha_of_grouped_documents():
    random, clustered, naive = np.random.default_rng(1), [], []
    for groups, errors, q in product((10, 30), ERRORS, (0.3, 0.05)):
        m = SIZES["lognormal"](random, (1000, groups))
        covered = []
        for run in np.dstack([m - right_values(random, m, errors, q), m]).tolist():
            x, n = map(sum, zip(*run, strict=True))
            sums = Counter(documents=n, disputed_value=x)
            for disputed, size in run:
                counts = dict(zip(clusters.labels(0, True), (size, disputed), strict=True))
                sums.update(clusters.cluster_sums(counts).get("0"))
            effects = clusters.design_effect(sums), clusters.DesignEffect()
            ends = (Figures(n, x / n, 1, x / n, 1, 0, effect).interval for effect in effects)
            covered.append([low <= 1 - q <= high for low, high in ends])
        for shares, share in zip((clustered, naive), np.mean(covered, axis=0), strict=True):
            shares.append(share)

    print(f"Least coverage: {min(clustered):.1%}, and taken as unrelated {min(naive):.1%}")
    assert min(naive) < 0.7 < 0.93 <= min(clustered)
