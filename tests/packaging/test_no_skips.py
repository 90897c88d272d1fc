import os
import subprocess
import sys

import pytest

TEST = "def test_it(): pytest.skip('no browser')"
FIXTURE = "@pytest.fixture\ndef browser(): pytest.skip('no browser')\ndef test_it(browser): pass"
MODULE = "pytest.skip('no browser', allow_module_level=True)"


@pytest.mark.parametrize("code", [TEST, FIXTURE, MODULE], ids=["test", "fixture", "module"])
def test_a_skip_fails_the_run_and_keeps_its_reason(code, tmp_path, pytestconfig):
    (tmp_path / "test_skipping.py").write_text(f"import pytest\n{code}\n")
    variables = {"PYTHONPATH": str(pytestconfig.rootpath), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.support.no_skips"],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )

    assert done.returncode != 0
    assert "No test may be skipped here. Skipped: no browser" in done.stdout
