import pytest

from extraction import Contract
from extraction.revisions.traps import traps_in

SAFE = {"type": ["string", "null"], "description": "As printed."}


def closed(**properties):
    required = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties} | required


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (closed(a=SAFE), {}),
        (closed(a=SAFE | {"type": "string"}), {"no_absence": ["a"]}),
        (closed(a=SAFE | {"type": "string"}) | {"required": []}, {}),
        (closed(a=SAFE | {"enum": ["x", None]}), {"closed_list": ["a"]}),
        (closed(a=SAFE | {"enum": ["x", "Other", None]}), {}),
        (closed(a=SAFE | {"type": "array", "items": {"enum": ["x"]}}), {"closed_list": ["a"]}),
        ({"properties": {"a": SAFE}}, {"extra_fields": ["the answer"]}),
        (closed(a=SAFE | {"description": " "}), {"no_guidance": ["a"]}),
        (closed(a=SAFE, b={"type": "string", "x-score": False}), {}),
        (
            closed(
                a={"type": "array", "items": {"properties": {"b": {}}}},
            ),
            {"extra_fields": ["a[]"], "no_guidance": ["a[].b"]},
        ),
    ],
)
def test_a_trap_names_the_fields_that_have_it(schema, expected):
    assert {trap.kind: trap.paths for trap in traps_in(Contract(schema))} == expected
