import pytest

from extraction import evaluate
from tests.support.contracts import NUMBER, TEXT, list_of, object_of

TUPLE = {"type": "array", "prefixItems": [TEXT, TEXT, NUMBER]}
ROW = object_of(unit=TEXT, name=TEXT, price=NUMBER)


def as_object(*cells):
    return dict(zip(ROW["properties"], cells, strict=True))


def as_tuple(*cells):
    return list(cells)


def report_of(item, expected, given):
    schema = object_of(rows=list_of(item))
    return evaluate(schema, {"a": {"rows": expected}}, {"a": {"rows": given}}).to_dict()


@pytest.mark.parametrize(
    ("item", "row"),
    [(TUPLE, as_tuple), (ROW, as_object), ({"anyOf": [ROW, object_of(note=TEXT)]}, as_object)],
)
def test_long_lists_pair_by_their_cells(item, row):
    expected = [row("kg", f"item {i}", i) for i in range(600)]
    given = [row("kg", f"item {i}", -1) for i in reversed(range(600))]

    recall = report_of(item, expected, given)["recall"]

    assert (recall["passed"], recall["of"]) == (1200, 1800)


def test_tuples_are_scored_as_whole_rows():
    expected = [["kg", "tea", 1], ["kg", "rice", 2], ["l", "milk", 3]]
    given = [["l", "milk", 3], ["kg", "rice", 9], ["kg", "tea", 1], ["m", "rope", 4]]

    rows = report_of(TUPLE, expected, given)["rows"]["rows"]

    assert [(rows[r]["passed"], rows[r]["of"]) for r in ("precision", "recall")] == [
        (2, 4),
        (2, 3),
    ]


def test_long_lists_of_unordered_lists_pair_by_their_rarest_items():
    expected = [["kg", f"item {i}", "red"] for i in range(600)]
    given = [[f"item {i}", "blue", "kg"] for i in reversed(range(600))]

    assert report_of(list_of(TEXT), expected, given)["recall"]["passed"] == 1200
