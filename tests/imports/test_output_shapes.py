"""Outputs come into a project in any shape, with what they took."""

import io
import json
import zipfile
from decimal import Decimal

import pandas as pd
import pytest

from annotate.domain.derived import rebuild
from annotate.domain.retention.erasure.documents import erase_documents
from annotate.domain.runs import reports
from annotate.models import Run
from extraction import InputError
from extraction.files.spend import Total
from tests.support import cast
from tests.support.pages import client_of, file, run_jobs_at_once, url
from tests.support.steps import add_run, city, import_bytes, reply

ANSWERS = {"a": {"meeting_city": "Lyon"}, "b": {"meeting_city": "Oslo"}}
FRAME = pd.DataFrame({"id": key} | answer for key, answer in ANSWERS.items())


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for key, answer in ANSWERS.items():
            archive.writestr(f"{key}.json", json.dumps(answer))
    return content.getvalue()


@pytest.fixture
def documents(project):
    cast.upload(project, "documents", [{"id": key, "text": key} for key in "abc"])


@pytest.mark.parametrize(
    ("content", "described", "has_raw_text"),
    [
        (zipped(), "a JSON file for each id", True),
        (json.dumps(ANSWERS).encode(), "keyed by id", True),
        (FRAME.to_csv(index=False).encode(), "separated by commas", False),
        (FRAME.to_json(orient="records", lines=True).encode(), "JSON Lines", False),
        (FRAME.to_parquet(), "a Parquet file", False),
    ],
    ids=["zip", "keyed", "csv", "flat", "parquet"],
)
def test_each_shape_is_previewed_and_imported(
    content, described, has_raw_text, project, manager, documents, monkeypatch
):
    run_jobs_at_once(monkeypatch)
    client, address = client_of(manager), url(manager, "upload", "outputs")
    import_bytes(project, "references", content)

    preview = client.post(address, {"file": file(content, "upload")}, HTTP_HX_REQUEST="true").text
    client.post(address, {"file": file(content, "upload"), "run": "a", "scope": "all"})

    assert described in preview
    assert "Not matched" not in preview
    report = reports.report(project.runs.get())
    assert (report.automatic.end_to_end.passed, report.to_dict()["syntax_tested"]) == (
        2,
        has_raw_text,
    )
    assert ("Syntax was not tested" in " ".join(report.outline.caveats)) is not has_raw_text


def test_outputs_that_share_no_id_make_no_run(project, documents):
    with pytest.raises(InputError, match=r"“a\.pdf”, and the documents such as “a”"):
        add_run(project, [reply("a.pdf", "Lyon")])
    assert not project.runs.exists()


def test_outputs_may_still_come_before_any_document(project):
    add_run(project, [reply("a", "Lyon")])
    assert project.runs.get().output_count == 1


def test_a_figure_that_every_output_has_needs_no_count(project, manager, documents):
    add_run(project, [reply("a", "Lyon") | {"cost": 0.25}])
    page = client_of(manager).get(url(manager, "runs")).text
    assert "0.2500" in page
    assert "1 of 1 outputs" not in page


def test_what_outputs_took_is_added_up_shown_and_erased(project, manager, documents, home):
    cast.upload(project, "references", [city("a", "Lyon")])
    cached = {"input_tokens": 5, "cache_read_input_tokens": 1000, "output_tokens": 1}
    lines = [
        reply("a", "Lyon") | {"usage": cached, "cost": 0.25, "seconds": 1},
        reply("b", "Oslo") | {"usage": {"prompt_tokens": 10, "completion_tokens": 2}},
        reply("c", "Oslo") | {"cost": "unknown", "seconds": "2.5"},
    ]
    add_run(project, lines[:2])
    add_run(project, lines)

    page = client_of(manager).get(url(manager, "runs")).text
    for shown in "1,015 in<br>3 out", "0.2500", "1.75", "2 of 3 outputs", "1 of 3 outputs":
        assert shown in page
    assert "whose cost could not be read" in str(project.jobs.latest("pk").result["notices"])

    erase_documents(project, manager, [project.documents.get(key="a")])
    left = {
        "input_tokens": Total(Decimal(10), 1),
        "output_tokens": Total(Decimal(2), 1),
        "seconds": Total(Decimal("2.5"), 1),
    }
    assert project.runs.get().spend_totals.totals == left
    Run.objects.update(spend={})
    rebuild.request()
    rebuild.finish()
    assert project.runs.get().spend_totals.totals == left
