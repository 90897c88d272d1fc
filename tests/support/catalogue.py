"""The messages that need translating.

`python -m tests.support.catalogue` updates and compiles the files.

Babel does this in place of makemessages, which needs GNU gettext and does not know `N_`.
"""

import io
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[2]
CATALOGUES = sorted(ROOT.glob("annotate/locale/*/LC_MESSAGES/django.po"))
_KEYWORDS = DEFAULT_KEYWORDS | {"ngettext_lazy": (1, 2)}


def messages_in_source():
    """Each message once. One with a plural is a pair."""
    sources = [*sorted(ROOT.glob("annotate/**/*.py")), *sorted(ROOT.glob("extraction/**/*.py"))]
    codes = [path.read_text("utf-8") for path in sources]
    for path in sorted(ROOT.glob("templates/**/*.*")):
        lines = templatize(path.read_text("utf-8")).splitlines()
        codes.append("\n".join(line.strip() for line in lines))
    found = (extract("python", io.BytesIO(code.encode()), _KEYWORDS) for code in codes)
    return list(dict.fromkeys(message[1] for in_file in found for message in in_file))


def read(path):
    with path.open("rb") as file:
        return read_po(file)


def update(path):
    catalogue, template = read(path), Catalog()
    for message in messages_in_source():
        template.add(message)
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        # Babel would take the sign in "95% interval" for a placeholder.
        message.flags.discard("python-format")
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, ignore_obsolete=True)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)


if __name__ == "__main__":
    for each in CATALOGUES:
        update(each)
