import json

from tests.extraction.making import CASES, read_lines
from tests.extraction.originals.making import at, pdf, written, zipped
from tests.extraction.running import cotejo_without_django

EXAMPLE = CASES / "worked-example"


def test_check_finds_the_same_causes_in_a_zip_of_pdfs_as_in_a_file_of_texts(tmp_path):
    documents = read_lines(EXAMPLE / "documents.jsonl")
    files = {f"{line['id']}.pdf": pdf(at(10, 800, line["text"])) for line in documents}
    written(tmp_path, {"notices.zip": zipped(files)})

    result = cotejo_without_django(
        *("check", "--contract", CASES / "contracts/meeting.json", "--json"),
        *("--references", EXAMPLE / "references.jsonl", "--outputs", EXAMPLE / "outputs.jsonl"),
        *("--documents", tmp_path / "notices.zip"),
    )

    expected = json.loads((EXAMPLE / "expected.json").read_text())
    assert (result.stderr, json.loads(result.stdout)["errors"]) == ("", expected["errors"])
