"""Fail a test suite when extraction gets worse. Run it with `pytest docs/examples/test_gate.py`."""

import re

import pytest
from pydantic import BaseModel

from extraction import compare, evaluate


class Receipt(BaseModel):
    shop: str
    total: float


# Made up. Yours would be paths, such as "gold.jsonl" and the outputs of the last release.
DOCUMENTS = {f"r-{n}": f"ACME\nSubtotal {n}.00\nTotal {n}.50" for n in range(1, 21)}
REFERENCES = {f"r-{n}": Receipt(shop="ACME", total=n + 0.5) for n in range(1, 21)}
LAST_RELEASE = REFERENCES | {"r-1": "I cannot read this receipt."}


def extract(text: str) -> Receipt:
    """Call your model here. Return its raw text, its response or the object that you parsed."""
    return Receipt(shop=text.split()[0], total=re.search(r"Total (\S+)", text)[1])


@pytest.fixture(scope="module")
def outputs():
    return {key: extract(text) for key, text in DOCUMENTS.items()}


def test_it_is_good_enough(outputs):
    report = evaluate(Receipt, REFERENCES, outputs, DOCUMENTS)
    assert not report.failed_gates("f1=0.95", "total.recall=0.99"), str(report)


def test_it_is_no_worse_than_the_last_release(outputs):
    comparison = compare(Receipt, REFERENCES, LAST_RELEASE, outputs)
    assert not comparison.regressions, str(comparison)
