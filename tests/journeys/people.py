"""People who use Cotejo through a browser alone, finding things by their roles and labels."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.support.cast import PASSWORD

ABSENT, AMBIGUOUS = "Absent", "Ambiguous"


def lines_file(name, *lines):
    """A JSON Lines file for a file input."""
    text = "".join(json.dumps(line) + "\n" for line in lines)
    return {"name": name, "mimeType": "application/jsonl", "buffer": text.encode()}


class Person:
    def __init__(self, page):
        self.page = page
        self.main = page.get_by_role("main")

    def go(self, place):
        """Follow a link of the navigation, opening its menu if it is in one."""
        navigation = self.page.get_by_role("navigation", name="Project")
        label = self.page.get_by_text(place, exact=True)
        link = navigation.locator("a", has=label)
        link.wait_for(state="attached")
        if not link.is_visible():
            navigation.locator("details", has=label).locator("summary").click()
        link.click()

    def follow(self, name):
        self.main.get_by_role("link", name=name, exact=True).click()

    def press(self, name):
        self.main.get_by_role("button", name=name, exact=True).click()

    def sees(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text, use_inner_text=True)

    @property
    def heading(self):
        """Not that of a document that is merely shown while a submit is on its way."""
        return self.main.locator("h1:not([inert] *)")

    def is_at(self, heading):
        expect(self.heading).to_have_text(heading)

    def row(self, name):
        return self.main.get_by_role("row").filter(
            has=self.page.get_by_role("rowheader", name=name, exact=True)
        )

    def sign_up(self, link, name):
        self.page.goto(link)
        self.page.get_by_label("Name").fill(name)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.press("Create account")
        expect(self.page.get_by_role("button", name="Sign out")).to_be_visible()
        return self

    def create_project(self, name, *, template=None, contract=None, overlap=2, together=False):
        self.follow("New project")
        self.page.get_by_label("Name").fill(name)
        if template:
            self.page.get_by_label("Or start from a template").select_option(template)
        else:
            self.page.get_by_label("Contract file").set_input_files(contract)
        self.page.get_by_label("Annotators for each document").fill(str(overlap))
        self.page.get_by_label("Settle together").set_checked(together)
        self.press("Create project")
        self.is_at(name)

    def invite(self, role):
        self.go("Team")
        self.page.get_by_label("Invite as").select_option(role)
        self.press("Make a link")
        return self.page.get_by_label("Send this link").input_value()

    def choose_file(self, file):
        self.page.get_by_label("File of data").set_input_files(file)
        expect(self.main.get_by_role("heading", name="Preview")).to_be_visible()

    def upload(self, kind, file):
        self.go("Import data")
        self.follow(f"Upload {kind}")
        self.choose_file(file)
        self.press("Upload")

    def upload_run(self, name, file, scope="all"):
        self.go("Runs")
        self.follow("Upload a run")
        self.choose_file(file)
        self.page.get_by_label("Name of the run").fill(name)
        self.page.get_by_label("The run was meant to cover").select_option(scope)
        self.press("Upload")
        self.follow("See the report")

    def export_gold(self):
        """The downloaded lines, by id."""
        self.go("Export data")
        self.press("Export gold")
        with self.page.expect_download() as download:
            self.follow("Download")
        lines = Path(download.value.path()).read_bytes().splitlines()
        return {line["id"]: line for line in map(json.loads, lines)}

    def field(self, label):
        return self.main.get_by_role("group", name=label, exact=True)

    def write(self, label, text):
        self.field(label).get_by_label(label, exact=True).fill(text)

    def write_setting(self, field, label, text):
        """In the contract editor, where a field goes by the name that it had on loading."""
        self.field(field).get_by_label(label).first.fill(text)

    def answer(self, document, values):
        self.is_at(document)
        for label, value in values.items():
            if value in (ABSENT, AMBIGUOUS):
                self.field(label).get_by_role("checkbox", name=value).check()
            else:
                self.write(label, value)
        self.press("Submit")

    def choose(self, label, choice):
        self.field(label).get_by_role("radio", name=choice).check()

    def choose_another(self, label, text):
        if not self.field(label).is_visible():
            self.main.get_by_text("not in dispute").click()
        self.choose(label, "another value")
        self.field(label).get_by_label(label, exact=True).last.fill(text)

    def explain(self, action, reason, confirmation):
        """Take an action that asks for a reason in a dialog."""
        self.press(action)
        dialog = self.page.get_by_role("dialog")
        dialog.get_by_role("textbox").fill(reason)
        dialog.get_by_role("button", name=confirmation).click()

    def sees_rate(self, name, automatic, reviewed=None):
        """On a run's report: one row's counts, before and after review."""
        expect(self.row(name).get_by_role("link", name=automatic, exact=True)).to_be_visible()
        if reviewed:
            self.sees(f"After review, {reviewed} are right.")
