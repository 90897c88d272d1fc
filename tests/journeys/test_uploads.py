from playwright.sync_api import expect

from tests.corpora import corpus
from tests.journeys.people import lines_file


def test_a_refused_upload_names_its_faults_and_offers_the_valid_lines(administrator):
    mary = administrator
    mary.create_project("Meetings", template="meeting")
    notes = lines_file(
        "notes.jsonl",
        {"id": "note-1", "text": "ACME meets in Lyon."},
        {"id": "note-2"},
        {"id": "note-3", "text": "ACME meets in Lima."},
    )

    mary.upload("documents", notes)
    mary.sees("Nothing was imported")
    fault = mary.main.get_by_role("listitem")
    for part in "notes.jsonl", "line 2", "text", "missing":
        expect(fault).to_contain_text(part)
    mary.go("Documents")
    mary.sees("There are no documents yet.")

    mary.page.go_back()
    mary.press("Import the valid lines only")
    mary.sees("2 new, 0 already there", "Invalid lines left out: 1.")
    mary.go("Documents")
    expect(mary.main.get_by_role("link", name="note-")).to_have_text(["note-1", "note-3"])


def test_real_receipts_and_two_recorded_runs_are_imported_and_reviewed(administrator):
    mary, sroie = administrator, corpus("sroie")
    mary.create_project("Receipts", contract=sroie / "contract.json")
    mary.upload("documents", sroie / "documents.jsonl")
    mary.sees("626 new")
    mary.upload("references", sroie / "references.jsonl")
    mary.sees("626 new")

    for name, syntax, schema in ("free", 28, 26), ("constrained", 59, 59):
        mary.upload_run(name, sroie / f"outputs-smollm2-{name}.jsonl", scope="listed")
        mary.sees_rate("Syntax", f"{syntax} of 60")
        mary.sees_rate("Schema", f"{schema} of {syntax}")
        mary.sees_rate("End to end", "0 of 60")

        mary.follow("Review outputs")
        for document in "000", "001":
            mary.is_at(document)
            expect(mary.main.get_by_role("rowheader")).to_contain_text(
                ["company", "date", "address", "total"], ignore_case=True
            )
            mary.press("Confirm")
        mary.is_at("002")
        mary.follow(f"← {name}")
        mary.sees("Verdicts reviewed: 2 of 60")
