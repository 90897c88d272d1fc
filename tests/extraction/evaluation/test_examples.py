"""The notebook and the gate of docs/examples, run as their readers would."""

import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from extraction import evaluate
from tests.support.contracts import object_of

EXAMPLES = Path(__file__).parents[3] / "docs/examples"


def test_the_notebook_draws_a_report_its_wrong_values_and_a_comparison(tmp_path, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(EXAMPLES / "evaluate.ipynb", as_version=4)

    NotebookClient(notebook, timeout=120).execute()

    report, values, comparison = (
        output["data"] for cell in notebook.cells for output in cell.get("outputs", [])
    )
    assert "17 of 20" in report["text/plain"]
    assert "17 of 20" in report["text/html"]
    assert "items[1].name" in values["text/html"]
    assert "Syntax was not tested: outputs_b" in comparison["text/html"]


def test_the_gate_passes_and_then_fails_a_worse_extractor(tmp_path):
    source = (EXAMPLES / "test_gate.py").read_text()
    (tmp_path / "test_as_it_is.py").write_text(source)
    (tmp_path / "test_worse.py").write_text(source.replace('r"Total ', 'r"Subtotal '))

    command = [sys.executable, "-m", "pytest", "-rA", "--disable-plugin-autoload"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout

    assert (said.count("PASSED test_as_it_is"), said.count("FAILED test_worse")) == (2, 2)
    assert "0 of 20" in said


def test_a_drawn_report_keeps_its_notices_and_shows_text_as_text():
    schema = object_of(shop={"type": "string"}, total={"type": "number"})
    references = {"<a>": {"shop": "ACME", "total": "$3"}}

    report = evaluate(schema, references, {"<a>": {"shop": "<b>\x1b", "total": 3}})

    (notice,) = (text for text in report.notices if "converted" in text)
    html = report._repr_html_()
    assert notice in str(report)
    assert notice.replace("'", "&#x27;") in html
    assert "&lt;b&gt;" in html
    assert "<a>" not in html
