"""A person who uses the pages through Django's test client, by their links, labels and buttons."""

from collections import defaultdict
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from django.test import Client


def _words(element):
    """As a screen reader would say it."""
    shown = (text for text in element.strings if not text.find_parent(attrs={"aria-hidden": True}))
    return " ".join("".join(shown).split())


class Visitor:
    """Posts only what a page's own form holds, its CSRF token included."""

    def __init__(self, address):
        self._client = Client(enforce_csrf_checks=True)
        self._show(self._client.get(address, follow=True))

    @property
    def heading(self):
        return _words(self._page.h1)

    @property
    def text(self):
        return _words(self._page.main)

    def row(self, name):
        return _words(self._named("tr > th[scope=row]", name).parent)

    def follow(self, link):
        self._show(self._get(link))

    def download(self, link):
        return self._get(link).getvalue()

    def field(self, label):
        if control := self._page.select_one(f':is(input, textarea)[aria-label="{label}"]'):
            return control
        found = self._named("label", label)
        return found.input or self._page.find(id=found["for"])

    def fill(self, label, value):
        """Text, the value of an option, or a file."""
        self._entered[self.field(label)["name"]] = [value]

    def choose(self, label):
        """A radio button or a checkbox."""
        self.fill(label, self.field(label).get("value", "on"))

    def press(self, name):
        button = self._named("button:not([type=button], [disabled])", name)
        owner = button.get("form")
        form = self._page.find("form", id=owner) if owner else button.find_parent("form")
        values = _values(form) | self._entered
        if button.has_attr("name"):
            values[button["name"]] = [button.get("value", "")]
        address = urljoin(self._address, button.get("formaction", form.get("action", "")))
        self._show(self._client.post(address, values, follow=True))

    def _get(self, link):
        return self._client.get(urljoin(self._address, self._named("a", link)["href"]), follow=True)

    def _named(self, selector, name):
        """The element with these words, or else the first that starts with them."""
        said = [(_words(element), element) for element in self._page.select(selector)]
        found = [pair for pair in said if pair[0].startswith(name)]
        assert found, f"No {name!r} among {[words for words, _element in said]}"
        return min(found, key=lambda pair: pair[0] != name)[1]

    def _show(self, response):
        assert response.status_code == 200, response.text
        self._address = response.wsgi_request.get_full_path()
        self._page, self._entered = BeautifulSoup(response.text, "html.parser"), {}


def _values(form):
    """What a browser would post if nothing were touched."""
    values = defaultdict(list)
    for control in form.select(":is(input, textarea, select)[name]:not([disabled], [type=file])"):
        if control.name == "textarea":
            values[control["name"]].append(control.text.removeprefix("\n"))
        elif control.name == "select":
            option = control.find("option", selected=True) or control.option
            values[control["name"]].append(option.get("value", option.text))
        elif control.get("type") not in ("checkbox", "radio"):
            values[control["name"]].append(control.get("value", ""))
        elif control.has_attr("checked"):
            values[control["name"]].append(control.get("value", "on"))
    return dict(values)
