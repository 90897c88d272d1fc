"""The annotation and adjudication screens, with a count of what the person had to do."""

from playwright.sync_api import expect

from annotate.models import Answer
from tests.support.chromium import PASTE

# The screen position of the first and the last character of some text in the document.
_ENDS = """([wanted, occurrence]) => {
  const walker = document.createTreeWalker(document.querySelector("[data-document]"), 4);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (let at = -1; (at = node.data.indexOf(wanted, at + 1)) >= 0; ) {
      if (occurrence--) continue;
      const point = (offset) => {
        const range = new Range();
        range.setStart(node, offset);
        const box = range.getBoundingClientRect();
        return [box.x, box.y + box.height / 2];
      };
      return [point(at), point(at + wanted.length)];
    }
  }
}"""


class Bench:
    def __init__(self, page):
        self.page = page
        self.actions = 0

    def input(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def field(self, label):
        return self.page.get_by_role("group", name=label, exact=True)

    def keys(self, *names):
        for name in names:
            self.actions += 1
            self.page.keyboard.press(name)

    def type(self, text):
        self.actions += len(text)
        self.page.keyboard.type(text)

    def paste(self, text):
        self.page.evaluate(PASTE, text)

    def click_text(self, text, occurrence=0, click_count=1):
        self.actions += 1
        (left, y), (right, _y) = self.page.evaluate(_ENDS, [text, occurrence])
        self.page.mouse.click((left + right) / 2, y, click_count=click_count)

    def drag_text(self, text):
        self.actions += 1
        start, end = self.page.evaluate(_ENDS, [text, 0])
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def press(self, button):
        self.actions += 1
        self.page.get_by_role("button", name=button, exact=True).click()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def is_saved(self):
        self.sees("Draft saved")

    def is_at(self, heading):
        """And not merely shown it while a submit is on its way."""
        expect(self.page.locator("h1:not([inert] *)")).to_have_text(heading)

    def has_finished(self):
        self.sees("Nothing is left for you to answer")

    def highlighted(self, name):
        return self.page.evaluate("n => [...CSS.highlights.get(n)].map(String)", name)


def stored(member):
    """The entries of the member's latest answer."""
    answer = Answer.objects.filter(author=member).latest("pk")
    return member.project.version.unpack(answer.entries)


def stored_values(member):
    return {name: entry.value for name, entry in stored(member).items()}
