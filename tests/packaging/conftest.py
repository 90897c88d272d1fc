import pytest

from tests.support.installation import temporary_installation


@pytest.fixture
def installation(tmp_path):
    with temporary_installation(tmp_path) as installation:
        yield installation
