"""Cotejo as it is shipped: a wheel built from the source archive, run outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from urllib.request import urlopen

import pytest

pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def target(tmp_path_factory, pytestconfig):
    """The folder that the wheel is installed in. Its dependencies are the tests' own."""
    checkout, folder = pytestconfig.rootpath, tmp_path_factory.mktemp("wheel")
    uv = shutil.which("uv", path=checkout / ".tools/bin") or shutil.which("uv")
    if not uv:
        pytest.skip("needs uv to build the wheel: `make test` installs it")
    options = ["--quiet", "--python", sys.executable]
    build = [uv, "build", *options, "--out-dir", folder, checkout]
    # Installing the checkout left the build backend in uv's cache, unless that was since emptied.
    if subprocess.run([*build, "--offline"]).returncode:
        subprocess.run(build, check=True)
    (wheel,) = folder.glob("*.whl")
    install = [uv, "pip", "install", *options, "--offline", "--no-deps", wheel]
    subprocess.run([*install, "--target", folder / "target"], check=True)
    return folder / "target"


def test_the_installed_demo_serves_a_page_with_its_style_sheet(target, installation):
    # The checkout is importable too, so mark the copy that must be the one served.
    with (target / "annotate/static/cotejo.css").open("a") as sheet:
        sheet.write("/* from the wheel */")
    installation.environment["PYTHONPATH"] = os.fspath(target)

    demo = installation.start("demo", "--no-browser", "--port", 0, program=[target / "bin/cotejo"])
    url = demo.wait_for_url()

    with urlopen(url) as response:
        page = response.read().decode()
    assert "made-up samples" in page
    with urlopen(url + re.search(r'rel="stylesheet" href="(.+?)"', page)[1]) as response:
        assert response.headers.get_content_type() == "text/css"
        assert response.read().endswith(b"/* from the wheel */")


def test_the_wheel_holds_every_file_of_the_source(target, pytestconfig):
    def files(folder):
        found = (path for path in folder.rglob("[!.]*") if path.is_file())
        return {path.relative_to(folder) for path in found if path.suffix != ".pyc"}

    places = {
        "annotate": "annotate",
        "extraction": "extraction",
        "templates": "annotate/templates",
        "static": "annotate/static",
    }
    for source, installed in places.items():
        expected = files(pytestconfig.rootpath / source)
        assert expected, source
        assert expected - files(target / installed) == set()
