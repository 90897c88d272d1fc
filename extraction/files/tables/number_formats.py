"""Number formats that pad with zeros, as 00000 does for a postcode."""

import re
from typing import IO
from xml.parsers import expat

from extraction.files.tables.sheet_scan import local_name

_MASK = re.compile(r"0[0 -]{0,40}0")


def masks_by_style(styles: IO[bytes]) -> dict[str, str]:
    """Each such format, under the number by which a cell names its style."""
    codes: dict[str, str] = {}
    formats: list[str] = []
    section = ""

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal section
        tag = local_name(name)
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            code = re.sub(r'[\\"]', "", attributes.get("formatCode", ""))
            if _MASK.fullmatch(code):
                codes[attributes["numFmtId"]] = code
        elif (section, tag) == ("cellXfs", "xf"):
            formats.append(attributes.get("numFmtId", ""))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(styles)
    return {str(style): codes[key] for style, key in enumerate(formats) if key in codes}


def as_shown(number: int, mask: str) -> str:
    """Digits fill the mask from the right, and those that are left over go in front."""
    digits = list(str(number).zfill(mask.count("0")))
    filled = [digits.pop() if character == "0" else character for character in reversed(mask)]
    return "".join(digits + filled[::-1])
