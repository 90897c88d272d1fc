import pytest

from extraction import InputError, jsontext
from extraction.revisions.example import contract_from_example
from extraction.revisions.settings import FieldSettings, Type, members


@pytest.mark.parametrize(
    ("value", "expected", "several"),
    [
        ('"ACME"', Type.TEXT, False),
        ("null", Type.TEXT, False),
        ('"2026-05-05"', Type.DATE, False),
        ('"2026-13-45"', Type.TEXT, False),
        ("9", Type.NUMBER, False),
        ("true", Type.BOOLEAN, False),
        ("[1, 2.5]", Type.NUMBER, True),
        ('["a", null]', Type.TEXT, True),
        ("[]", Type.TEXT, True),
        ('[1, "a"]', Type.OTHER, True),
        ("{}", Type.OTHER, False),
        ('{"a": 1}', Type.GROUP, False),
    ],
)
def test_the_contract_accepts_its_own_example(value, expected, several):
    example = f'{{"f": {value}}}'

    contract = contract_from_example(example)

    settings = FieldSettings.of(contract.fields[0])
    assert (settings.type, settings.several, settings.may_be_absent) == (expected, several, True)
    assert contract.validator.accepts(jsontext.loads(example))


def test_rows_pool_their_columns():
    contract = contract_from_example('{"items": [{"name": "Pen"}, {"name": "Ink", "price": 2}]}')

    assert list(members(contract.fields[0])) == ["name", "price"]


@pytest.mark.parametrize(
    ("text", "cause"), [("{,", "not valid JSON"), ("[1]", "JSON object"), ("{}", "one field")]
)
def test_a_bad_example_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        contract_from_example(text)
