"""Published data sets give their known figures."""

import json

import pytest

from extraction import Contract, jsontext
from extraction.files import gold_set, loaders
from extraction.files.source import open_source
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates
from extraction.verdicts.syntax import Reply
from tests.support.contracts import read_lines
from tests.support.corpora import corpus


def labelled(folder):
    contract = Contract.load(folder / "contract.json")
    with open_source(folder / "references.jsonl") as source:
        return contract, loaders.load_references(source, contract, {})


def score(contract, references, outputs):
    return gold_set.GoldSet(contract, references).score(outputs, lambda *_: None)


def test_pubmedqa_is_ill_defined():
    folder = corpus("pubmedqa")

    with open_source(folder / "annotations.jsonl") as source:
        report = loaders.agreement_in(source, Contract.load(folder / "contract.json"), {})

    expected = {"n": 1000, "agreed": 701, "kappa": 0.4567, "alpha": 0.4555}
    assert report.to_dict()["fields"]["decision"].items() >= expected.items()
    assert report.status == "ill_defined"


def test_pubmedqas_second_annotator_gets_the_published_score():
    folder = corpus("pubmedqa")
    contract, references = labelled(folder)
    held_out = json.loads((folder / "test_ids.json").read_text())
    outputs = {
        line["id"]: Reply(jsontext.dumps(line["answer"]))
        for line in read_lines(folder / "annotations.jsonl")
        if line["annotator"] == "a2"
    }

    report = score(contract, {key: references[key] for key in held_out}, outputs)

    assert (report.end_to_end.passed, report.end_to_end.of, report.unreferenced) == (390, 500, 500)


def test_every_sroie_date_and_total_has_one_reading():
    contract, references = labelled(corpus("sroie"))
    answers = [reference.answer for reference in references.values()]
    conventions = contract.root.conventions

    assert len(answers) == 626
    assert [a["date"] for a in answers if len(read_dates(a["date"], conventions)) != 1] == []
    assert [a["total"] for a in answers if len(read_amounts(a["total"], conventions)) != 1] == [""]


@pytest.mark.parametrize(("run", "syntax", "schema"), [("free", 28, 26), ("constrained", 59, 59)])
def test_the_recorded_sroie_runs_get_their_rates(run, syntax, schema):
    folder = corpus("sroie")
    with open_source(folder / f"outputs-smollm2-{run}.jsonl") as source:
        outputs = loaders.load_outputs(source)

    report = score(*labelled(folder), outputs)

    assert (report.syntax.passed, report.schema.passed) == (syntax, schema)
    assert (report.end_to_end.passed, report.errors["no_output"]) == (0, 566)


def test_documents_without_a_family_keep_the_references():
    reference = loaders.Reference({}, [], loaders.Text(None, "scans", "dev"), None)
    documents = {"1": loaders.Text("ACME", "", "dev")}

    gold = gold_set.GoldSet(Contract.from_schema({"required": ["a"]}), {"1": reference}, documents)

    assert list(gold.score({}, lambda *_: None).families) == ["scans"]
