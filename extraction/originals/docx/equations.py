"""An equation on one line, so that a half does not become 12."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from extraction.originals.docx.markup import value

STRUCTURES = frozenset(["f", "sub", "sup", "d", "rad", "nary", "func", "mr", "eqArr"])


def text_of(element: Element, read: Callable[[Element], str]) -> str:
    """`read` gives the text of all that is inside an element."""

    def parts(*names: str) -> list[str]:
        return [read(child) for child in element if child.tag in names]

    def sign(path: str, usual: str) -> str:
        given = value(element, path)
        return usual if given is None else given

    match element.tag:
        case "f":
            # The space keeps it apart from a whole number before it.
            return " " + "/".join(map(_grouped, parts("num", "den")))
        case "sub" | "sup":
            text = read(element)
            return text and {"sub": "_", "sup": "^"}[element.tag] + _grouped(text)
        case "d":
            inner = sign("dPr/sepChr", "|").join(parts("e"))
            return sign("dPr/begChr", "(") + inner + sign("dPr/endChr", ")")
        case "rad":
            return "√".join(map(_grouped, parts("deg", "e")))
        case "nary":
            ends = [text_of(child, read) for child in element if child.tag in ("sub", "sup")]
            return "".join([sign("naryPr/chr", "∫"), *ends, " ", *parts("e")])
        case _:
            return " ".join(parts("fName", "e")) + "; " * (element.tag == "mr")


def _grouped(text: str) -> str:
    return text if text.isalnum() or len(text) < 2 else f"({text.strip()})"
