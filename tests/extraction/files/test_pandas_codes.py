"""pandas turns a column of whole numbers into floats once it has an empty cell."""

import pandas as pd
import pytest

from extraction import evaluate


@pytest.mark.parametrize(
    ("keywords", "column", "codes", "notice"),
    [
        ({}, [40150, None, 7], ["40150", None, "7"], "without the “.0”"),
        ({"pattern": "^[0-9]+$"}, [1.0, 2.0], ["1", "2"], "without the “.0”"),
        ({"enum": ["1", "2"]}, [1.0, 2.0], ["1", "2"], "without the “.0”"),
        ({}, [1.0, None, 2.0], ["1", None, "2"], "without the “.0”"),
        ({}, [1.0, 2.0], ["1.0", "2.0"], "as they are"),
        ({}, [40150.0, None, 2.5], ["40150.0", None, "2.5"], "as they are"),
        ({}, [40150.0, 40151.0], ["40150", "40151"], "without the “.0”"),
        ({"enum": ["2020.0", None]}, [2020.0, None], ["2020.0", None], None),
    ],
)
def test_a_code_loses_its_point_only_where_the_column_or_contract_tells(
    tmp_path, keywords, column, codes, notice
):
    schema = {"type": "object", "properties": {"code": {"type": ["string", "null"], **keywords}}}
    ids = [f"d{n}" for n in range(len(codes))]
    pd.DataFrame({"id": ids, "code": column}).to_csv(path := tmp_path / "out.csv", index=False)
    references = {key: {"code": code} for key, code in zip(ids, codes, strict=True)}

    report = evaluate(schema, references, path)

    assert report.to_dict()["end_to_end"]["passed"] == len(codes)
    assert [notice in text for text in report.notices if ".0" in text] == [True] * bool(notice)
