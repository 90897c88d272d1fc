"""The tutorial's project: two annotators, and a manager who reviews."""

from pathlib import Path

from playwright.sync_api import expect

from tests.journeys.people import ABSENT, AMBIGUOUS
from tests.support import cast

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
CITY = "Meeting city"
ANSWERS = {
    "note-1": ("Lyon", "Lyon"),
    "note-2": ("Madrid", "Paris"),
    "note-3": (ABSENT, ABSENT),
    "note-4": ("Porto", "Porto"),
    "note-5": ("Lima", AMBIGUOUS),
    "note-6": ("Paris", AMBIGUOUS),
}


def test_a_team_of_three_goes_from_a_template_to_reviewed_verdicts(administrator, newcomer):
    mary = administrator
    mary.create_project("Meetings", template="meeting")
    mary.upload("documents", EXAMPLES / "documents.jsonl")
    mary.sees("6 new, 0 already there")
    john = newcomer(mary.invite("annotator"), "John Doe")
    jane = newcomer(mary.invite("annotator"), "Jane Doe")

    annotate(john, jane)
    read_the_agreement(mary)
    adjudicate(mary)
    export(mary)
    judge_and_review(mary)
    change_a_reference(mary, john, jane)


def annotate(john, jane):
    # In turn, since a claim passes over a document that another request has locked.
    for person in john, jane:
        person.follow("Annotate")
        person.is_at(next(iter(ANSWERS)))
    for document, cities in ANSWERS.items():
        for person, city in zip((john, jane), cities, strict=True):
            expect(person.field(CITY).get_by_label(CITY, exact=True)).to_be_empty()
            person.answer(document, {CITY: city})
            expect(person.heading).not_to_have_text(document)
    john.sees("Nothing is left for you to answer")
    jane.sees("Nothing is left for you to answer")


def read_the_agreement(mary):
    mary.go("Overview")
    mary.sees("This task is ill-defined.", "3 for the reviewer", "3 gold")
    mary.follow("See why")
    mary.sees("Disagreed on 3 of 6 documents", "ill-defined")


def adjudicate(mary):
    mary.go("Adjudicate")
    mary.is_at("note-2")
    expect(mary.main).not_to_contain_text("Jane Doe")
    expect(mary.main.get_by_role("radio", checked=True)).to_have_count(0)
    mary.choose(CITY, "Madrid")
    mary.press("Settle")
    for document in "note-5", "note-6":
        mary.is_at(document)
        mary.choose(CITY, "the contract is at fault")
        mary.press("Settle")
    mary.sees("Nothing is waiting for your decision")


def export(mary):
    gold = mary.export_gold()

    cities = {key: line["answer"]["meeting_city"] for key, line in gold.items()}
    assert cities == {"note-1": "Lyon", "note-2": "Madrid", "note-3": None, "note-4": "Porto"}
    agreed, settled = gold["note-1"]["provenance"], gold["note-2"]["provenance"]
    assert (agreed["source"], agreed["reviewer"]) == ("agreed", None)
    assert (settled["source"], settled["reviewer"]) == ("adjudicated", "Mary Major")
    assert sorted(settled["annotators"]) == ["Jane Doe", "John Doe"]
    assert not settled["settled_together"]


def judge_and_review(mary):
    mary.upload_run("first", EXAMPLES / "outputs.jsonl")
    mary.sees_rate("Syntax", "3 of 4")
    mary.sees_rate("Schema", "3 of 3")
    mary.sees_rate("Fidelity", "1 of 3")
    mary.sees_rate("End to end", "1 of 4")

    mary.follow("Review outputs")
    for document, cause in ("note-1", "Right."), ("note-2", "Wrong role."), ("note-3", "Wrapped"):
        mary.is_at(document)
        mary.sees(cause)
        mary.press("Confirm")
    mary.is_at("note-4")
    expect(mary.row(CITY)).to_contain_text("Oporto")
    mary.explain("Overrule", "Oporto is another name for Porto.", "Save")

    mary.sees("overruled: 1", "After review, 2 of 4 are right.")
    mary.sees_rate("End to end", "1 of 4", reviewed="2 of 4")


def change_a_reference(mary, john, jane):
    mary.row("Judged wrong").get_by_role("link", name="2 of 2").click()
    mary.follow("note-2")
    mary.explain("The reference is wrong", "It may be Paris.", "Save")
    mary.is_at("note-4")
    mary.follow("← first")
    mary.sees_rate("End to end", "1 of 3", reviewed="2 of 3")

    mary.go("Adjudicate")
    mary.sees("It may be Paris.")
    mary.explain("Send back", "Where is the meeting held?", "Send it back")
    mary.sees("note-2 went back to its annotators.")
    for annotator in john, jane:
        annotator.go("Annotate")
        annotator.sees("Where is the meeting held?")
        annotator.answer("note-2", {CITY: "Paris"})
        annotator.sees("Nothing is left for you to answer")
    # They now agree, but against a reviewer's decision, so a reviewer has the last word.
    mary.go("Adjudicate")
    mary.choose(CITY, "Paris")
    mary.press("Settle")
    mary.sees("note-2 is gold.")

    mary.go("Runs")
    mary.follow("first")
    mary.sees_rate("End to end", "2 of 4", reviewed="3 of 4")
    mary.sees_rate("Judged right", "1 of 2")


def test_a_reviewer_filters_ticks_and_sends_back(visit, project, first, second, reviewer):
    cast.add_documents(
        project, "ACME meets in Lyon.", "ACME meets in Lima.", "ACME meets in Paris."
    )
    for ours, theirs in ("Lyon", "Lyon"), ("Lima", "Paris"), ("Paris", None):
        cast.answer(first, meeting_city=ours)
        cast.answer(second, meeting_city=theirs)
    page = visit(reviewer, "documents/")

    page.get_by_label("Disagreed on").select_option("meeting_city")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("rowheader")).to_have_text(["d2", "d3"])
    page.get_by_label("Tick every document on this page").check()
    page.get_by_label("Action").select_option("send_back")
    page.get_by_label("What should they look at again?").fill("Read the last word.")
    page.get_by_role("button", name="Apply").click()

    expect(page.get_by_role("status")).to_have_text("Done for 2 of 2 documents.")
    expect(page.get_by_role("cell", name="sent back")).to_have_count(2)
    expect(visit(first, "annotate/").get_by_text("Read the last word.")).to_be_visible()
    page.get_by_role("link", name="d2").click()
    expect(page.get_by_role("region", name="History")).to_contain_text("sent it back")
