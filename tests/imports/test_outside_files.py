"""The commands on files alone take files that were made for something else."""

import json
import re

from tests.support.command_line import cotejo_without_django
from tests.support.contracts import CASES, object_of, read_lines, write_lines
from tests.support.corpora import corpus


def test_sroie_scores_a_model_with_other_names_numbers_and_one_more_field(tmp_path):
    references, contract = corpus("sroie") / "references.jsonl", tmp_path / "contract.json"
    text, number = {"type": ["string", "null"]}, {"type": ["number", "null"]}
    schema = object_of(vendor=text, date=text, total=number, tax=number)
    contract.write_text(json.dumps(schema | {"required": [*schema["properties"]]}))
    results = []
    for position, line in enumerate(read_lines(references)):
        known = line["answer"]
        total = float(re.sub(r"[^0-9.-]", "", known["total"]) or 0) + (position >= 600)
        answer = {"vendor": known["company"], "date": known["date"], "total": total, "tax": 0.5}
        message = {"content": [{"type": "text", "text": json.dumps(answer)}]}
        result = {"type": "succeeded", "message": message} if position else {"type": "expired"}
        results.append({"custom_id": line["id"], "result": result})
    outputs = write_lines(tmp_path / "batch.jsonl", *reversed(results[:-1]))

    done = cotejo_without_django(
        *("check", "--contract", contract, "--references", references, "--outputs", outputs),
        *("--rename", "company=vendor", "--rename", "address=", "--json"),
    )

    report = json.loads(done.stdout)
    assert (report["end_to_end"]["passed"], report["end_to_end"]["of"]) == (598, 626)
    # One receipt's total is an empty text, so the 0 that was given for it is wrong.
    assert report["errors"] == {"wrong_value": 26, "error": 1, "no_output": 1}
    for notice in "tax: left unlabelled", "total converted":
        assert notice in done.stderr


def test_agree_takes_a_label_studio_export_and_its_config():
    samples = corpus("label-studio")

    done = cotejo_without_django(
        *("agree", "--contract", samples / "label_config.xml", samples / "export.json"),
        *("--empty", "absent", "--json"),
    )

    assert json.loads(done.stdout)["fields"]["periodo"]["n"] == 2
    assert "Empty fields taken as absent: 1." in done.stderr


def test_compare_reads_tables_whose_columns_have_other_names(tmp_path):
    files = {
        "gold.csv": "Note;Town\n007;Lyon\n008;Lima\n",
        "a.tsv": 'note\treply\n007\t{"meeting_city": "Lyon"}\n008\t\n',
        "b.json": '[{"note": "008", "reply": {"meeting_city": "Lima"}}]',
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)

    done = cotejo_without_django(
        *("compare", "--contract", CASES / "contracts/meeting.json", "--references"),
        *(tmp_path / name for name in files),
        *("--column", "note=id", "--column", "reply=output", "--rename", "town=meeting_city"),
        "--json",
    )

    assert [json.loads(done.stdout)[key] for key in ("both", "only_a", "only_b")] == [0, 1, 1]
