"""Word's XML, without the namespaces in which its two editions differ."""

from functools import lru_cache
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from extraction.files import limits


class _Builder(ElementTree.TreeBuilder):
    def doctype(self, *_declared: str | None) -> None:
        """Word writes none, and its entities could expand without end."""
        raise limits.broken()


def parse(xml: bytes) -> Element:
    root = ElementTree.fromstring(xml, ElementTree.XMLParser(target=_Builder()))
    for element in root.iter():
        element.tag = _local(element.tag)
        if attributes := element.items():
            element.attrib = {_local(name): text for name, text in attributes}
    return root


@lru_cache(maxsize=1000)
def _local(name: str) -> str:
    return name.rpartition("}")[2]


def value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "")


def number(element: Element | None, path: str, default: int = 0) -> int:
    text = value(element, path) or ""
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 10 else default


def is_on(switch: str | None) -> bool:
    """A switch with no value is on."""
    return switch not in (None, "0", "false", "off")
