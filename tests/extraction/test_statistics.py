import pytest

from extraction.statistics import Rate
from tests.support.contracts import CASES, read_lines

TABLES = read_lines(CASES / "agreement" / "published.jsonl")


@pytest.mark.parametrize(
    "case", [t for t in TABLES if t["kind"] == "proportion"], ids=lambda case: case["name"]
)
def test_wilson_intervals_are_the_published_ones(case):
    ends = [float(case["results"][end]["computed"]) for end in ("wilson_low", "wilson_high")]

    rate = Rate(case["data"]["successes"], case["data"]["n"])

    assert rate.interval == pytest.approx(ends, abs=1e-6)


def test_none_of_none_is_not_measured():
    assert Rate().to_dict() == {"passed": 0, "of": 0, "interval": None}
