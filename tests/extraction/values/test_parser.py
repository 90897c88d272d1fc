from decimal import Decimal

import pytest

from extraction import InputError
from extraction.conversion import convert, read_text
from extraction.jsontext import dumps
from tests.support.contracts import NUMBER, TEXT, field_of, list_of, object_of


@pytest.mark.parametrize(
    ("schema", "stored", "converted"),
    [
        (NUMBER, "RM7.42", Decimal("7.42")),
        (NUMBER, "many", "many"),
        ({"type": "integer"}, "1,200", 1200),
        ({"type": "boolean"}, "Sí", True),
        ({"type": "boolean"}, 0, False),
        ({"enum": ["yes", "no"]}, " YES", "yes"),
        (TEXT, 20481234567, "20481234567"),
        (TEXT | {"format": "date"}, "5 May 2026", "2026-05-05"),
        (list_of(object_of(n=NUMBER)), [{"n": "2"}], [{"n": 2}]),
    ],
)
def test_a_stored_value_takes_the_fields_type_when_it_has_one_reading(schema, stored, converted):
    assert dumps(convert(field_of(schema), stored)) == dumps(converted)


def test_a_value_with_two_readings_is_refused_with_both():
    with pytest.raises(InputError, match=r"as 1234 or as 1\.234"):
        convert(field_of(NUMBER), "1.234")


def test_a_typed_fraction_is_not_an_integer():
    with pytest.raises(InputError, match="not a whole number"):
        read_text(field_of({"type": "integer"}), "1.5")
