"""Validate a large file's answers on another core, a little ahead of whoever reads its lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from extraction.contract.contract import Contract
from extraction.equality import is_identical
from extraction.files.findings import Findings
from extraction.files.json_files.reader import JsonFile
from extraction.files.source import Source
from extraction.files.targets import ReadPlan
from extraction.parallel import streamed

# Below this, a second process saves too little time for its memory.
_MIN_BYTES = 8 << 20


@contextmanager
def prevalidated(
    source: Source, contract: Contract, plan: ReadPlan, processes: int
) -> Iterator[Callable[[int], bool]]:
    """Gives a function to ask, in order, whether a line's answer is known to meet the contract."""
    # The child parses the file for itself. Only for JSON is that cheaper than being sent it.
    is_json = isinstance(source.format, JsonFile)
    if processes == 1 or not is_json or source.path.stat().st_size < _MIN_BYTES:
        yield lambda _number: False
        return
    with streamed(partial(_validated, source, contract, plan)) as found:

        def is_valid(number: int) -> bool:
            for its_number, is_accepted in found:
                if its_number >= number:
                    return is_accepted and its_number == number
            return False

        yield is_valid


def _validated(source: Source, contract: Contract, plan: ReadPlan) -> Iterator[tuple[int, bool]]:
    last, is_accepted = None, False
    for number, line in source.lines(plan, Findings.silent()):
        if not is_identical(answer := line.get("answer"), last):
            last, is_accepted = answer, contract.validator.accepts(answer)
        yield number, is_accepted
