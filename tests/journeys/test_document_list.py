from playwright.sync_api import expect

from tests import cast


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
