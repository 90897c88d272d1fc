"""Score REFERENCES and OUTPUTS with stickler-eval, and print how many documents are right.

It runs in stickler-eval's own environment, so it imports nothing of Cotejo's.
"""

import json
import sys
from pathlib import Path

from stickler import ComparableField, ExactComparator, NumericComparator, StructuredModel
from stickler.structured_object_evaluator.bulk_structured_model_evaluator import (
    BulkStructuredModelEvaluator,
)


def _field(comparator):
    return ComparableField(comparator=comparator(), threshold=1.0, default=None)


class Payslip(StructuredModel):
    ruc: str | None = _field(ExactComparator)
    worker: str | None = _field(ExactComparator)
    period: str | None = _field(ExactComparator)
    gross: float | None = _field(NumericComparator)
    deductions: float | None = _field(NumericComparator)
    net: float | None = _field(NumericComparator)


def _lines(path):
    with Path(path).open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def _read(output):
    try:
        return Payslip(**json.loads(output))
    except ValueError:
        return Payslip()


def main(references, outputs):
    answers = {line["id"]: line["answer"] for line in _lines(references)}
    evaluator, passed = BulkStructuredModelEvaluator(Payslip, document_non_matches=False), 0
    for line in _lines(outputs):
        reference = Payslip(**answers[line["id"]])
        # The evaluator's own `update` would also describe every field, which takes longer.
        result = reference.compare_with(_read(line["output"]), include_confusion_matrix=True)
        evaluator.update_from_comparison_result(result, line["id"])
        passed += result["confusion_matrix"]["overall"]["tp"] == len(answers[line["id"]])
    totals = evaluator.compute()
    assert not totals.errors, totals.errors[:3]
    print(json.dumps({"of": totals.document_count, "passed": passed}))


if __name__ == "__main__":
    main(*sys.argv[1:])
