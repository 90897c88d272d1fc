import json

import pytest

from extraction import Contract, InputError
from extraction.files.labels import read_annotations
from extraction.files.loaders import agreement_in, load_documents, load_outputs, load_references
from tests.support.contracts import TEXT, case_contract, contract_of, list_of
from tests.support.corpora import corpus
from tests.support.data_files import read

CONFIG = """<View>
  <Text name="doc" value="$text"/>
  <TextArea name="city" toName="doc"/>
  <Number name="total" toName="doc" min="0"/>
  <Choices name="tags" toName="doc" choice="multiple">
    <Choice value="Paid in full" alias="paid"/><Choice value="late"/>
  </Choices>
  <Labels name="spans" toName="doc"><Label value="city"/><Label value="people"/></Labels>
  <Rectangle name="box" toName="doc"/>
</View>"""


@pytest.fixture
def samples():
    return corpus("label-studio")


@pytest.fixture
def drafted(samples):
    return Contract.load(samples / "label_config.xml")


def annotations(path, contract, **hints):
    found, notices = read(path, lambda s: list(read_annotations(s, contract, {})), **hints)
    return {(read.line.id, read.line.annotator): read.entries for read in found}, " ".join(notices)


def export(tmp_path, *annotated, text="ACME meets in Lyon.", **task):
    task |= {"id": 9, "data": {"body": text}, "annotations": annotated}
    (tmp_path / "export.json").write_text(json.dumps([task]))
    return tmp_path / "export.json"


def typed(name, *texts, **more):
    return {"result": [{"from_name": name, "type": "textarea", "value": {"text": texts}}]} | more


def span(label, start, end, text):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"from_name": "spans", "type": "labels", "value": value}


@pytest.mark.parametrize("name", ["export.json", "export.snapshot.json"])
def test_the_samples_give_an_agreement_report(samples, drafted, name):
    report, notices = read(samples / name, agreement_in, drafted, {})

    fields = report.to_dict()["fields"]
    assert {
        name: (found["n"], round(found["observed"] * found["n"])) for name, found in fields.items()
    } == {
        "ruc": (2, 2),
        "trabajador": (2, 2),
        "periodo": (1, 1),
        "bruto": (2, 2),
        "descuentos": (2, 1),
        "neto": (2, 2),
        "periodo_estado": (2, 1),
    }
    for part in "Cancelled annotations", "ground truth", "left unlabelled", "from a prediction":
        assert part in " ".join(notices)


@pytest.mark.parametrize("name", ["export.min.json", "export.csv"])
def test_the_flat_exports_hold_the_same_answers_and_the_reviewers(samples, drafted, name):
    whole, flat = (annotations(samples / file, drafted)[0] for file in ("export.json", name))

    assert flat.pop(("doc-2", "annotator-3"))
    assert flat == whole
    assert (
        read(samples / name, load_documents)[0] == read(samples / "export.json", load_documents)[0]
    )


def test_an_empty_field_is_absent_only_when_asked(samples, drafted):
    path, ben = samples / "export.snapshot.json", ("doc-2", "ben@example.org")

    assert "periodo" not in annotations(path, drafted)[0][ben]
    assert annotations(path, drafted, empty="absent")[0][ben]["periodo"].state == "absent"


def test_ground_truth_evidence_and_predictions_are_read(samples):
    path, payslip = samples / "export.snapshot.json", case_contract("payslip")

    references, notices = read(path, load_references, payslip, {})
    replies, _notices = read(path, load_outputs, payslip)
    [evidence] = annotations(path, payslip)[0]["doc-2", "ana@example.org"]["trabajador"].evidence

    assert list(references) == ["doc-1", "doc-2"]
    assert "left out: “periodo_estado”" in notices[-1]
    assert references["doc-2"].document.text[evidence.start : evidence.end] == "JOHN DOE"
    assert (len(replies), json.loads(replies["doc-2"].text)["neto"]) == (4, 9033.5)


def test_what_an_export_lacks_is_said(samples, drafted):
    with pytest.raises(InputError, match="only the ids of some predictions"):
        read(samples / "export.json", load_outputs)
    with pytest.raises(InputError, match="has no ground truth"):
        read(samples / "export.min.json", load_references, drafted, {})


def test_a_contract_is_drafted_from_the_config(tmp_path):
    (tmp_path / "config.xml").write_text(CONFIG)

    contract = Contract.load(tmp_path / "config.xml")

    assert contract.schema["properties"] == {
        "city": {"type": ["string", "null"]},
        "total": {"type": ["number", "null"], "minimum": 0},
        "tags": list_of(TEXT | {"enum": ["paid", "late"]}),
        "people": list_of(TEXT),
    }
    assert "box" in contract.notices[-1]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("<View>", "not valid XML"),
        ("<View/>", "no Label Studio control"),
        ("<!DOCTYPE a>", "DOCTYPE"),
    ],
)
def test_a_config_that_cannot_serve(tmp_path, config, message):
    (tmp_path / "config.xml").write_text(config)

    with pytest.raises(InputError, match=message):
        Contract.load(tmp_path / "config.xml")


def test_spans_alone_are_values_and_offsets_in_utf16_are_corrected(tmp_path):
    result = [span("city", 7, 11, "Lyon"), span("people", 12, 20, "John Doe")]
    path = export(tmp_path, {"result": result}, text="\U0001f600\U0001f600in Lyon John Doe")

    [entries] = annotations(path, contract_of(city=TEXT, people=list_of(TEXT)))[0].values()

    assert [entry.value for entry in entries.values()] == ["Lyon", ["John Doe"]]
    assert [(s.start, s.end) for s in entries["city"].evidence] == [(5, 9)]


def test_a_persons_latest_annotation_counts_and_two_values_are_ambiguous(tmp_path):
    later = typed("city", "Lyon", "Lima", completed_by=1, updated_at="2026-02")
    path = export(tmp_path, later, typed("city", "Paris", completed_by=1, updated_at="2026-01"))

    found, notices = annotations(path, contract_of(city=TEXT))

    entry = found["9", "annotator-1"]["city"]
    assert (entry.state, entry.note) == ("ambiguous", "Lyon | Lima")
    assert "replaced by a later one" in notices


def test_ground_truths_that_differ_make_no_reference(tmp_path):
    path = export(tmp_path, *(typed("city", city, ground_truth=True) for city in ("Lyon", "Lima")))

    references, notices = read(path, load_references, contract_of(city=TEXT), {})

    assert references == {}
    assert "ground truths differ: 1" in notices[0]


def test_one_of_several_models_must_be_chosen(tmp_path):
    path = export(tmp_path, predictions=[typed("city", name, model_version=name) for name in "ab"])

    assert read(path, load_outputs, model_version="b")[0]["9"].text == '{"city": "b"}'
    with pytest.raises(InputError, match="predictions from “a”, “b”"):
        read(path, load_outputs)


def test_a_prediction_listed_by_its_id_is_found_in_the_annotation_that_saw_it(tmp_path):
    path = export(tmp_path, {"prediction": typed("city", "Lyon", id=64)}, predictions=[64])

    assert read(path, load_outputs)[0]["9"].text == '{"city": "Lyon"}'


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/1/0a1b2c3d-007.jpg",
        "/data/local-files/?d=scans%2F007.pdf",
        "https://example.org/scans/007.png?size=2",
    ],
)
def test_the_address_of_a_file_is_not_a_text_and_names_its_document(tmp_path, address):
    path = export(tmp_path, typed("city", "Lyon", ground_truth=True), text=address)

    with pytest.raises(InputError, match="has the addresses of files"):
        read(path, load_documents)
    references, _notices = read(path, load_references, contract_of(city=TEXT), {})
    assert (references["007"].answer, references["007"].document.text) == ({"city": "Lyon"}, None)
