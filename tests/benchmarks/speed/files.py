"""The payslips as the files that Cotejo reads. Each is written once in a run."""

import json

from tests.benchmarks.speed.payslips import ANNOTATORS, CONTRACT, Payslip


class Files:
    """Each method takes a range of payslips' numbers, and returns a path."""

    def __init__(self, folder):
        self._folder = folder
        self.contract = folder / "contract.json"
        self.contract.write_text(json.dumps(CONTRACT))

    def documents(self, numbers):
        return self._written("documents", numbers, lambda slip: [{"text": slip.text}])

    def references(self, numbers):
        return self._written(
            "references", numbers, lambda slip: [{"text": slip.text, "answer": slip.answer}]
        )

    def outputs(self, numbers):
        return self._written("outputs", numbers, lambda slip: [{"output": slip.output}])

    def agreeing_annotations(self, numbers):
        return self._written("agreeing", numbers, lambda slip: _pair(slip.answer, slip.answer))

    def annotations(self, numbers):
        """Some are disputed."""
        return self._written(
            "annotations", numbers, lambda slip: _pair(slip.answer, slip.second_answer)
        )

    def _written(self, name, numbers, lines_of):
        path = self._folder / f"{name}-{numbers.start}-{numbers.stop}.jsonl"
        if not path.exists():
            with path.open("w", encoding="utf-8") as file:
                for slip in map(Payslip, numbers):
                    for line in lines_of(slip):
                        print(json.dumps({"id": slip.id} | line, ensure_ascii=False), file=file)
        return path


def _pair(*answers):
    pairs = zip(ANNOTATORS, answers, strict=True)
    return [{"annotator": name, "answer": answer} for name, answer in pairs]
