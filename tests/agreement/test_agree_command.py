import json

import pytest

from tests.support.command_line import cotejo_without_django
from tests.support.contracts import CASES, write_lines


def said(document, annotator, city, field="meeting_city"):
    return {"id": document, "annotator": annotator, "answer": {field: city}}


def half_disputed(field="meeting_city"):
    for n in range(40):
        yield said(n, "ana", f"City {n}", field)
        yield said(n, "ben", f"city {n}" if n % 2 else f"Town {n}", field)


@pytest.fixture
def agree(tmp_path):
    def run(lines, *options):
        annotations = write_lines(tmp_path / "annotations.jsonl", *lines)
        contract = CASES / "contracts" / "meeting.json"
        return cotejo_without_django("agree", "--contract", contract, annotations, *options)

    return run


def test_the_figures_are_one_json_object(agree):
    result = agree(half_disputed("city"), "--rename", "city=meeting_city", "--json")

    report = json.loads(result.stdout)
    expected = {"n": 40, "observed": 0.5, "alpha": 0.4968, "interval": [0.3479, 0.6458]}
    assert (result.returncode, report["documents"], report["status"]) == (0, 40, "ill_defined")
    assert report["fields"]["meeting_city"].items() >= expected.items()


def test_the_flag_is_explained_with_the_plain_count(agree):
    result = agree(half_disputed())

    assert "The task is ill-defined" in result.stdout
    assert "disagreed on 20 of 40" in result.stdout


def test_single_answers_are_not_measured(agree):
    result = agree([said(1, "ana", "Lyon")])

    assert result.returncode == 0
    assert "The task is not measured" in result.stdout


def test_each_bad_line_is_named_with_its_field_and_cause(agree):
    result = agree([said(1, "ana", "Lyon"), said(1, "ana", "Lima"), {"id": 2, "answer": {}}, "{"])

    assert (result.returncode, result.stdout) == (2, "")
    assert "annotations.jsonl, line 2, field id: “1” is repeated" in result.stderr
    assert "annotations.jsonl, line 3, field annotator: is missing" in result.stderr
    assert "annotations.jsonl, line 4: is not valid JSON" in result.stderr


def test_a_lists_rows_are_printed_with_their_counts(tmp_path):
    nut, bolt = {"name": "nut", "price": 1}, {"name": "bolt", "price": 2}
    annotations = write_lines(
        tmp_path / "annotations.jsonl",
        said(1, "ana", [nut, bolt], "items"),
        said(1, "ben", [bolt | {"price": 3}, nut], "items"),
    )
    contract = CASES / "contracts" / "order.json"

    result = cotejo_without_django("agree", "--contract", contract, annotations)

    assert "items[].price 1 of 2 0 of 1 0.5000 (2 of 4)" in " ".join(result.stdout.split())
