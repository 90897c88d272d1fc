import pytest

from extraction import evaluate
from extraction.contract.contract import parse_contract
from extraction.errors import InputError
from extraction.loop.prompt import fault_in
from extraction.revisions.example import contract_from_example
from extraction.verdicts.syntax import Reply
from tests.support.contracts import contract_of

DEEP = '{"a": ' * 300 + "1" + "}" * 300


def nested(levels):
    value = 1
    for _level in range(levels):
        value = {"a": value}
    return value


@pytest.mark.parametrize(
    "read",
    [
        lambda: parse_contract(DEEP, "contract.json"),
        lambda: contract_from_example(DEEP),
        lambda: evaluate(contract_of(a={}), {"d1": nested(220)}, {"d1": {"a": 1}}),
        lambda: evaluate(contract_of(a={}), {"d1": nested(5000)}, {"d1": {"a": 1}}),
    ],
)
def test_input_past_the_depth_limit_is_called_too_deep(read):
    with pytest.raises(InputError, match="is nested too deeply"):
        read()


def test_a_model_is_told_that_its_answer_is_too_deep():
    _cause, feedback = fault_in(contract_of(a={}), Reply(DEEP))

    assert feedback.startswith("Your answer is nested too deeply.")
