"""Judge a model's output against a reference. Only the names below are public."""

from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.evaluation.api import compare, evaluate
from extraction.evaluation.results import Comparison, Report
from extraction.evaluation.single_output import judge
from extraction.verdicts.verdict import Verdict

__all__ = [
    "Comparison",
    "Contract",
    "InputError",
    "Report",
    "Verdict",
    "compare",
    "evaluate",
    "judge",
]
