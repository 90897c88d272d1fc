import json

import pytest

from extraction import Contract, InputError, judge
from tests.support.contracts import NUMBER, TEXT, list_of, object_of

AMOUNT, DATE = TEXT | {"x-compare": "amount"}, TEXT | {"x-compare": "date"}
FIELDS = object_of(
    a=NUMBER,
    b=NUMBER,
    code=TEXT,
    start=DATE,
    end=DATE,
    fees=list_of(AMOUNT),
    rows=list_of(object_of(price=AMOUNT, parts=list_of(object_of(n=NUMBER)))),
)


def with_check(expression):
    return Contract.from_schema(FIELDS | {"x-checks": [{"name": "rule", "assert": expression}]})


@pytest.mark.parametrize(
    ("expression", "answer", "fails"),
    [
        ("a + b == 0.3", {"a": 0.1, "b": 0.2}, False),
        ("a < 0.10000000000000000001", {"a": 0.1}, False),
        ("round(a, 2) == 0.13", {"a": 0.125}, False),
        ("a > b", {"a": 1, "b": 2}, True),
        ("a > b", {"a": 1}, False),
        ("0 < a < b", {"a": 2, "b": 1}, True),
        ("0 < a < b", {"a": 0}, True),
        ("a == 0 or b / a > 1", {"a": 0}, False),
        ("a and b", {"a": 0}, True),
        ("(a or b) == 2 and not -a", {"a": 0, "b": 2}, False),
        ("(a if a > 1 else b) % 2 == 0", {"a": 3}, True),
        ("max(a, b, 7) * 2 == 14", {"a": 1, "b": 2}, False),
        ("'x' not in code", {"code": "axe"}, True),
        ("a / b > 0", {"a": 1, "b": 0}, True),
        ("sum(rows.price) == a", {"a": 3, "rows": [{"price": "$1"}, {"price": "2.00"}]}, False),
        ("sum(rows.price) == a", {"a": 4, "rows": [{"price": "$1"}, {"price": "2.00"}]}, True),
        ("sum(rows.price) == a", {"a": 4, "rows": [{"price": "$1"}, {}]}, False),
        ("sum(rows.parts.n) == 9", {"rows": [{"parts": [{"n": 1}]}]}, True),
        ("sum(fees) == 3", {"fees": ["$1", "$2"]}, False),
        ("start < end", {"start": "9 May 2026", "end": "10 May 2026"}, False),
        ("valid_id('luhn', code)", {"code": "18"}, False),
        ("valid_id('pe.ruc', code)", {"code": "20481234567"}, True),
    ],
)
def test_a_check_is_reported_and_never_changes_the_verdict(expression, answer, fails):
    verdict = judge(with_check(expression), json.dumps(answer), answer)

    assert verdict.passed
    assert verdict.failed_checks == ["rule"] * fails


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("a >", "not an expression"),
        ("cod == 'x'", "Did you mean “code”"),
        ("summ(fees) > 0", "Did you mean “sum”"),
        ("a ** b > 0", "Pow is not allowed"),
        ("code.upper() == 'X'", "is not a function"),
        ("code.__class__", "is not a field"),
        ("valid_id('pe.nothing', code)", "not a known kind"),
        pytest.param("-" * 900 + "a", "nested too deeply", id="deep"),
    ],
)
def test_a_faulty_check_is_refused_when_the_contract_loads(expression, message):
    with pytest.raises(InputError, match=f"x-checks: rule: .*{message}"):
        with_check(expression)
