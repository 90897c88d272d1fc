import pytest

from extraction.originals.reader import KINDS


@pytest.fixture
def stored(tmp_path):
    def store(content, suffix):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file", KINDS[suffix]

    return store
