import pytest

from extraction import InputError, evaluate
from extraction.evaluation.inputs import Inputs
from extraction.files.hints import Hints
from extraction.files.loaders import load_documents, load_outputs
from extraction.files.source import open_source
from tests.support.contracts import write_lines

LINE = '{"id": "1", "text": "A Coruña"}\r\n'


def load(path, loader=load_documents, **options):
    with open_source(path, path.name, **options) as source:
        return loader(source), source


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lines.jsonl"


@pytest.mark.parametrize("given", ["", "cp1251"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_decides_the_encoding(path, encoding, given):
    path.write_bytes(LINE.encode(encoding))

    assert load(path, hints=Hints(encoding=given))[0]["1"].text == "A Coruña"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Coruña"),
        ("cp1251", "Счёт"),
        ("cp1250", "Łódź"),
        ("cp932", "請求書"),
        ("utf-16-le", "a"),
    ],
)
@pytest.mark.parametrize("name", ["lines.jsonl", "folder/1.json", "folder/1.txt"])
def test_another_encoding_is_read_only_when_it_is_named(tmp_path, name, encoding, text):
    content = text + "." if name.endswith("txt") else LINE.replace("A Coruña", text + ".")
    (tmp_path / "folder").mkdir()
    (tmp_path / name).write_bytes(content.encode(encoding))

    def read(given):
        inputs, path = Inputs(Hints(encoding=given)), tmp_path / name.split("/")[0]
        with inputs.open(path, "", may_be_originals=name.endswith("txt")) as source:
            return load_documents(source)

    with pytest.raises(InputError, match=r"is not UTF-8 text.*--encoding"):
        read("")
    assert text in read(encoding)["1"].text


def test_an_encoding_for_one_file_does_not_garble_another(tmp_path):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}}
    files = tmp_path / "references.csv", tmp_path / "outputs.csv"
    for file, encoding in zip(files, ["cp1252", "utf-8"], strict=True):
        file.write_text("id,city\n1,A Coruña\n", encoding)

    with pytest.raises(InputError, match=r"outputs.csv: is UTF-8 text, not cp1252"):
        evaluate(schema, *files, encoding="cp1252")
    report = evaluate(schema, *files, encoding={"references.csv": "cp1252"})

    assert report.to_dict()["end_to_end"]["passed"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINE.encode() + LINE.encode("cp1252"), "line 2: is not UTF-8 text"),
        (LINE.encode("utf-16")[:-1], "has bytes that are not text"),
        (b"\0\1\2\3", "is not UTF-8 text"),
        (b"PK\3\4", "is a damaged workbook"),
        (b"\xd0\xcf\x11\xe0", "save it as xlsx with no password"),
        (b"[1, 2]", "item 1: the array must hold objects"),
        (b'[{"id": "1", "text": "a"}, {"id"', "item 2: the file ends before its array does"),
        (b"[]\n[]", "more text after the end of its array"),
        (b'{\n  "id": "1"\n}', "over several lines"),
        (LINE.replace("\n", "").encode() * 2, "carriage return alone"),
    ],
)
def test_another_kind_of_file_gets_one_refusal(path, content, message):
    path.write_bytes(content)

    with pytest.raises(InputError, match=message) as refusal:
        load(path, skip_invalid=True)

    assert len(refusal.value.faults) == 1


def test_only_a_line_feed_ends_a_line(path):
    write_lines(path, '{"id": "1", "text": "a\u2029b\x85c"}', "")

    assert load(path)[0]["1"].text == "a\u2029b\x85c"


def test_an_empty_file_gets_a_notice(path):
    assert load(write_lines(path, ""))[1].notices == ["lines.jsonl is empty."]


def test_ids_are_text(path):
    write_lines(path, *({"id": key, "text": "a"} for key in ("007", 7, 2**70)))

    assert list(load(path)[0]) == ["007", "7", str(2**70)]


def test_an_id_may_be_repeated_only_with_the_same_content(path):
    write_lines(path, *({"id": "1", "text": text} for text in "aab"))

    with pytest.raises(InputError, match=r"^lines.jsonl, line 3, field id: “1” is repeated"):
        load(path)


def test_a_refusal_lists_the_first_twenty_faults_in_order(path):
    write_lines(path, {"id": "1", "text": "a"}, *[{"id": "1", "text": "b"}, {"id": "2"}, "{"] * 10)

    with pytest.raises(InputError) as refusal:
        load(path)

    assert [fault.line for fault in refusal.value.faults] == list(range(2, 22))
    assert str(refusal.value).endswith("Lines to correct: 30. Only the first 20 faults are listed.")


def test_faulty_lines_are_counted_only_so_far(path, monkeypatch):
    monkeypatch.setattr("extraction.files.findings.MAX_COUNTED", 25)

    with pytest.raises(InputError, match=r"Lines to correct: 25\+"):
        load(write_lines(path, *[{"id": "1"}] * 30))


def test_invalid_lines_can_be_skipped(path):
    write_lines(path, *[{"id": "1"}] * 30, {"id": "2", "text": "a"})

    documents, source = load(path, skip_invalid=True)

    assert (list(documents), len(source.skipped_lines)) == (["2"], 30)


@pytest.mark.parametrize(
    "written",
    ['{"a": 1.50}', '{"a": 1, "a": 2}', '{"a": NaN}', "1e999999", "[" * 5000 + "]" * 5000],
    ids=["object", "repeated key", "NaN", "huge", "deep"],
)
def test_an_output_that_is_not_text_is_kept_as_written(path, written):
    write_lines(path, f'{{"id": 1, "output": {written}, "finish_reason": "stop"}}')

    reply = load(path, load_outputs)[0]["1"]

    assert (reply.text, reply.finish_reason) == (written, "stop")


@pytest.mark.parametrize(
    "line",
    [
        '{"id": 1, "output": {"a": 1}',
        '{"id": 1, "id": 2, "output": ""}',
        '{"id": 1, "output": ""} 2',
    ],
)
def test_a_line_broken_outside_its_output_is_a_fault(path, line):
    with pytest.raises(InputError, match="line 1: is not valid JSON"):
        load(write_lines(path, line), load_outputs)
