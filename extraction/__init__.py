"""Judge a model's output against a reference. Only the names below are public."""

from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.judging.library import judge
from extraction.judging.verdict import Verdict

__all__ = ["Contract", "InputError", "Verdict", "judge"]
