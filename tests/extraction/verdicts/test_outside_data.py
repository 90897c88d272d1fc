"""Intervals and bounds on real data, where the truth is the figure on the whole data set."""

import json
import re
from collections import Counter, defaultdict
from random import Random

import pytest

from extraction import evaluate
from extraction.agreement import clusters
from extraction.agreement.status import Figures
from extraction.statistics import Rate
from tests.extraction.verdicts.test_related_documents import sums_of
from tests.support.corpora import corpus


def by_id(path, key):
    return {line["id"]: line[key] for line in map(json.loads, path.read_bytes().splitlines())}


@pytest.fixture(scope="module")
def shops():
    """Each shop's (right, receipts), for a model that takes the first line for the company."""
    folder, found = corpus("sroie"), defaultdict(Rate)
    texts, answers = (
        by_id(folder / "documents.jsonl", "text"),
        by_id(folder / "references.jsonl", "answer"),
    )
    outputs = {key: answers[key] | {"company": text.split("\n")[0]} for key, text in texts.items()}
    report = evaluate(folder / "contract.json", answers, outputs)
    wrong = {value["id"] for value in report.wrong_values}
    for key, answer in answers.items():
        found[answer["company"]] = found[answer["company"]].plus(key not in wrong)
    return [(rate.passed, rate.of) for rate in found.values()]


def rate_intervals(drawn):
    rate = Rate(*map(sum, zip(*drawn, strict=True)))
    return rate.among(sums_of(drawn)).interval, rate.interval


def alpha_intervals(drawn):
    """The model stands for a second annotator. No two values are the same by chance."""
    rate = Rate(*map(sum, zip(*drawn, strict=True)))
    sums, share = Counter(documents=rate.of, disputed_value=rate.failed), rate.failed / rate.of
    for right, size in drawn:
        counts = dict(zip(clusters.labels(0, True), (size, size - right), strict=True))
        sums.update(clusters.cluster_sums(counts).get("0"))
    effects = clusters.design_effect(sums), clusters.DesignEffect()
    return [Figures(rate.of, share, 1, share, 1, 0, effect).interval for effect in effects]


@pytest.mark.parametrize("intervals", [rate_intervals, alpha_intervals])
@pytest.mark.parametrize("size", [10, 30, 100])
def test_an_interval_on_receipts_allows_for_their_shops(shops, size, intervals):
    truth, random = Rate(*map(sum, zip(*shops, strict=True))).share, Random(1)

    covered = [
        [low <= truth <= high for low, high in intervals(random.choices(shops, k=size))]
        for _ in range(1000)
    ]

    clustered, naive = (sum(each) / 1000 for each in zip(*covered, strict=True))
    print(f"Of {len(shops)} shops. Coverage: {clustered:.1%}, and taken as unrelated {naive:.1%}")
    assert naive < 0.7 < 0.85 <= clustered


def test_the_bounds_hold_the_score_that_agreed_gold_flatters():
    folder, given = corpus("pubmedqa"), defaultdict(set)
    for line in map(json.loads, (folder / "annotations.jsonl").read_bytes().splitlines()):
        given[line["id"]].add(line["answer"]["decision"])
    conclusions = {
        key: text.rsplit("\n\n", 1)[1]
        for key, text in by_id(folder / "documents.jsonl", "text").items()
    }
    is_right = {
        key: answer["decision"] == ("no" if re.search(r"\bnot?\b", conclusions[key]) else "yes")
        for key, answer in by_id(folder / "references.jsonl", "answer").items()
    }
    agreed = [key for key, answers in given.items() if len(answers) == 1]

    easy = Rate(sum(map(is_right.get, agreed)), len(agreed))
    truth, (low, high) = sum(is_right.values()) / 1000, easy.pending(1000 - easy.of).bounds

    print(f"Agreed: {easy.to_dict()}. Bounds: {low:.1%} to {high:.1%}. True: {truth:.1%}")
    assert low <= truth < easy.interval[0] < high
