"""Digests and release hashes are taken over what `dumps` writes, so its bytes must not change."""

import json
from decimal import Decimal

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from extraction.jsontext import dumps

TEXTS = st.text(st.sampled_from('a"\\\0\n\x7fñ😀\u2028\ud800\udc00'))
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers(-(10**60), 10**60)
    | st.floats(allow_nan=False, allow_infinity=False)
)
VALUES = st.recursive(
    SCALARS | TEXTS,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(TEXTS | SCALARS, inner),
)


@seed(1)
@given(VALUES)
def test_values_without_decimals_are_written_as_the_standard_library_writes_them(value):
    assert dumps(value) == json.dumps(value, ensure_ascii=False)


@pytest.mark.parametrize("number", ["1.50", "-0", "-0.00", "1E+400", "1.5E-7", "9" * 60 + ".1"])
def test_a_decimal_keeps_its_digits(number):
    assert dumps({"a": [Decimal(number), number]}) == f'{{"a": [{number}, "{number}"]}}'


@pytest.mark.parametrize("value", [b"a", {1}, {(1,): 1}, [float("nan")]])
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises((TypeError, ValueError)):
        dumps(value)
