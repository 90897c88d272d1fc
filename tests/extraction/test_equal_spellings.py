from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema, create_model

from extraction import judge
from extraction.equality import equal
from tests.support.contracts import TEXT, field_of


@pytest.mark.parametrize(
    ("alias", "given", "matches"),
    [
        ("Lot 55, 57 Jalan", "Lot 55,57 Jalan", True),
        ("Lot 55,57 Jalan", "LOT 55, 57 JALAN", True),
        ("Lot 55, 57 Jalan", "Lot 5557 Jalan", True),
        ("Lot 55,57 Jalan", "Lot 5557 Jalan", False),
    ],
)
def test_a_loose_alias_matches_whatever_equals_it(alias, given, matches):
    field = field_of(TEXT | {"x-compare": "loose", "x-aliases": {"HQ": [alias]}})

    assert equal(field, given, "HQ") is matches


def test_the_loose_alias_with_the_same_marks_wins():
    aliases = {"Small": ["Tank 1.5"], "Both": ["Tank 1, 5"]}
    field = field_of(TEXT | {"x-compare": "loose", "x-aliases": aliases})

    assert (equal(field, "tank 1.5", "Small"), equal(field, "tank 1.5", "Both")) == (True, False)


@pytest.mark.parametrize("kind", [date | datetime, datetime | date | None, datetime | int])
def test_a_time_in_a_union_is_an_instant(kind):
    model = create_model("Event", at=(kind, ...))
    reference = {"at": "2026-01-02T03:04:05Z"}

    assert judge(model, {"at": "2026-01-02T03:04:05+00:00"}, reference).passed
    assert judge(model, {"at": "2026-01-02T03:04:05+01:00"}, reference).fidelity is False


def test_a_date_in_a_union_is_not_its_midnight():
    model = create_model("Event", at=(date | datetime, ...))

    assert judge(model, {"at": "2026-01-02T00:00:00"}, {"at": "2026-01-02"}).fidelity is False


@pytest.mark.parametrize("mode", ["validation", "serialization"])
@pytest.mark.parametrize(
    "kind",
    [
        Decimal,
        Decimal | None,
        Annotated[Decimal, PlainSerializer(str, return_type=str)],
        Annotated[Decimal, WithJsonSchema({"type": "string"})],
    ],
)
def test_a_classs_decimals_are_numbers_in_either_mode(mode, kind):
    class Bill(BaseModel):
        model_config = ConfigDict(json_schema_mode_override=mode)
        prices: list[kind]
        code: str

    reference = Bill(prices=[Decimal("1.459")], code="1.50")

    assert judge(Bill, {"prices": ["1.4590"], "code": "1.50"}, reference).passed
    wrong = judge(Bill, {"prices": ["1459"], "code": "1.5"}, reference)
    assert list(wrong.fields) == ["prices[]", "code"]
