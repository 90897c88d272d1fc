import struct
import zipfile
import zlib

import pytest

from extraction.files import folders

WRITTEN = "Счёт.txt".encode("cp866")


@pytest.mark.parametrize(
    ("written", "checked", "expected"),
    [
        (WRITTEN, WRITTEN, "Счёт"),
        (b"renamed.txt", WRITTEN, "renamed"),
        ("Coruña.txt".encode(), None, "Coruña"),
        ("Coruña.txt".encode("cp437"), None, "Coruña"),
    ],
)
def test_a_name_in_a_zip_gives_one_id_on_every_python(tmp_path, written, checked, expected):
    member, path = zipfile.ZipInfo("x" * len(written)), tmp_path / "a.zip"
    if checked:
        field = struct.pack("<BI", 1, zlib.crc32(checked)) + "Счёт.txt".encode()
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, "ACME")
    path.write_bytes(path.read_bytes().replace(member.filename.encode(), written))

    with folders.entries(path, path.name) as [entry]:
        assert (entry.id, entry.read()) == (expected, b"ACME")
