import json

import pytest

from annotate.commands.common import terminal
from annotate.commands.common.inputs import open_input
from extraction import InputError
from tests.support.command_line import cotejo_without_django
from tests.support.contracts import CASES, read_lines
from tests.support.original_files import at, pdf, written, zipped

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


def test_a_refusal_of_files_speaks_of_files(tmp_path, capsys):
    written(tmp_path, {"a.txt": b"ACME", "b.txt": b""})

    def read(*, skip_invalid):
        with open_input(tmp_path, skip_invalid, documents=True) as source:
            list(source.records())

    with pytest.raises(InputError) as refused:
        read(skip_invalid=False)
    terminal.refuse(refused.value)
    read(skip_invalid=True)

    said = capsys.readouterr().err
    assert "Fix those files" in said
    assert "Files left out: 1." in said
