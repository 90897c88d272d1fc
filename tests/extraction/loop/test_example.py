import runpy
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"


def test_the_docs_show_the_payslip_example_and_what_it_prints(capsys):
    example, page = DOCS / "examples/payslip.py", (DOCS / "extracting.md").read_text("utf-8")

    runpy.run_path(str(example))

    printed = capsys.readouterr().out
    assert f"```python\n{example.read_text('utf-8')}```" in page
    assert f"```text\n{printed}```" in page
    assert printed.endswith("4,302.50 - 548.55 = 3,753.95\n")
