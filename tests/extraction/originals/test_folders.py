import pytest

from extraction import InputError
from extraction.files import limits
from extraction.files.findings import InvalidLinesError
from extraction.files.lines import DocumentLine
from extraction.originals import ocr
from extraction.originals.source import holds_originals, open_originals
from tests.support import original_files
from tests.support.original_files import at, pdf, written, zipped

FILES = {
    "note 10.TXT": b"Ten",
    "note 2.md": b"Two",
    "007.v2.pdf": pdf(at(50, 800, "ACME")),
    "2026/Corun\u0303a.docx": original_files.docx(original_files.paragraph("Lyon")),
    "labels.csv": b"id,city",
    ".DS_Store": b"\0",
    "2026/~$lock.docx": b"\0",
    "__MACOSX/._note 2.md": b"\0",
}


def read(path, **options):
    with open_originals(path, path.name, **options) as source:
        return [(line.id, line.text) for _number, line in source.records(DocumentLine)], source


def refusal(path):
    with pytest.raises(InputError) as refused:
        read(path)
    return str(refused.value)


@pytest.mark.parametrize("packing", ["folder", "zip", "zip of the folder"])
def test_a_folder_and_its_zip_give_the_same_documents(tmp_path, packing):
    prefix = "notes/" if packing == "zip of the folder" else ""
    written(tmp_path, {"a.zip": zipped({prefix + name: data for name, data in FILES.items()})})
    path = written(tmp_path / "notes", FILES) if packing == "folder" else tmp_path / "a.zip"

    documents, source = read(path)

    assert documents == [
        *(("007.v2", "ACME"), ("2026/Coruña", "Lyon"), ("note 2", "Two"), ("note 10", "Ten"))
    ]
    assert source.notices == ["Files of other kinds were left out: labels.csv."]


@pytest.mark.ocr
def test_every_bad_file_is_named_before_any_scan_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "read", lambda image, width: pytest.fail("OCR ran"))
    bad = {"b.pdf": b"", "c.pdf": original_files.locked_pdf(), "d.doc": b"?", "e.zip": b"?"}
    written(
        tmp_path, {"a.png": original_files.saved(original_files.sheet()), "f.txt": b"ACME\0"} | bad
    )
    (tmp_path / "g.txt").symlink_to("nowhere")

    assert refusal(tmp_path).splitlines() == [
        "b.pdf: is empty",
        "c.pdf: is protected by a password; save a copy without it",
        "d.doc: is in a format that cannot be read; save it as PDF or JPEG",
        "e.zip: is a zip among other files; import it on its own",
        "f.txt, field text: has a NUL or half a surrogate pair, which is not text",
        "g.txt: cannot be read: No such file or directory",
        "Files to correct: 6.",
    ]


def test_a_bad_file_on_its_own_does_not_offer_to_take_the_rest(tmp_path):
    written(tmp_path, {"a.pdf": b""})

    with pytest.raises(InputError, match="is empty") as refused:
        read(tmp_path / "a.pdf")

    assert not isinstance(refused.value, InvalidLinesError)


def test_a_damaged_member_of_a_zip_can_be_left_out(tmp_path):
    content = bytearray(zipped({"a.txt": "ACME meets in Lyon.", "b.txt": "Lima"}))
    content[40] ^= 0xFF
    written(tmp_path, {"notes.zip": content})

    documents, source = read(tmp_path / "notes.zip", skip_invalid=True)

    assert (documents, [fault.file for fault in source.faults]) == ([("b", "Lima")], ["a.txt"])


def test_names_in_a_zip_are_never_used_as_places(tmp_path):
    written(tmp_path, {"a.zip": zipped({"../out.txt": "One", "/root.txt": "Two"})})
    (copies := tmp_path / "copies").mkdir()

    documents, _source = read(tmp_path / "a.zip", folder=copies)

    assert documents == [("../out", "One"), ("root", "Two")]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["0", "1", "a.zip", "copies"]


def test_a_zip_that_cannot_be_used_is_named(tmp_path):
    locked = bytearray(zipped({"a.txt": "ACME"}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    written(tmp_path, {"locked.zip": locked, "cut.zip": locked[:40], "none.zip": zipped({})})

    assert refusal(tmp_path / "locked.zip").startswith("locked.zip: is protected by a password")
    assert refusal(tmp_path / "cut.zip").startswith("cut.zip: is damaged")
    assert refusal(tmp_path / "none.zip").startswith("none.zip: holds no text")
    assert refusal(tmp_path / "absent.zip").startswith("absent.zip: cannot be read")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_FILE_BYTES", limits.MEGABYTE, "b.txt: is larger than 1 MB"),
        ("MAX_UNPACKED_BYTES", limits.MEGABYTE, "a.zip: unpacks to more than 1 MB"),
        ("MAX_FILES", 1, "a.zip: has more than 1 files; import them in parts"),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    written(tmp_path, {"a.zip": zipped({"a.txt": "a", "b.txt": "b" * (limits.MEGABYTE + 1)})})

    assert refusal(tmp_path / "a.zip") == message


@pytest.mark.parametrize(
    ("content", "is_a_document"),
    [
        ("The id, and the text, of ACME's notice", True),
        ("{Draft} ACME meets in Lyon.", True),
        ('{"id": "a", "text": "ACME"}', False),
        ("Notes\r\nText\tFamily\tID\r\nACME\t\ta\r\n", False),
    ],
)
def test_a_txt_file_is_one_document_unless_it_holds_data(tmp_path, content, is_a_document):
    written(tmp_path, {"upload": content.encode("utf-16")})

    assert holds_originals(tmp_path / "upload", "notes.txt") is is_a_document
