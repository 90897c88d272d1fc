import io
import zipfile
from decimal import Decimal

from tests import cast
from tests.extraction.making import object_of
from tests.workflow.versions import archive_of, release


def test_a_release_loads_with_pandas_and_datasets(db, tmp_path, monkeypatch):
    """The two splits differ in every way that trips a guess at their types."""
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets
    import pandas

    project = cast.new_project(object_of(day={}, total={"type": "number"}))
    evidence = {"day": [{"start": 0, "end": 4}]}
    lines = [
        {"id": "007", "text": "Café", "answer": {"day": "2026-09-25", "total": 9}},
        {"id": "008", "text": "Lima", "answer": {"total": Decimal("4302.55")}},
        {"id": "a", "text": "1 May", "answer": {"day": "1 May"}, "unlabelled": ["total"]}
        | {"split": "test", "family": "odd", "evidence": evidence, "page": 3},
    ]
    cast.upload(project, "documents", lines)
    cast.upload(project, "references", lines)
    frozen = release(cast.join(project, "Mary Major", "manager"))
    zipfile.ZipFile(io.BytesIO(archive_of(frozen))).extractall(tmp_path / "v1")

    frame = pandas.read_json(tmp_path / "v1/dev.jsonl", lines=True, dtype=False, precise_float=True)
    loaded = datasets.load_dataset(str(tmp_path / "v1"))
    alone = datasets.load_dataset("json", data_files=str(tmp_path / "v1/test.jsonl"))

    for dev in frame, loaded["dev"]:
        assert list(dev["id"]) == ["007", "008"]
        assert list(dev["answer"]) == [lines[0]["answer"], {"day": None, "total": 4302.55}]
    for [row] in loaded["test"], alone["train"]:
        assert (row["unlabelled"], row["metadata"]) == (["total"], {"page": 3})
        assert row["evidence"]["day"][0]["quote"] == "1 Ma"
