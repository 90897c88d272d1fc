"""The words of each language in Unicode's CLDR, which Babel ships. Each is read when needed."""

import pickle
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

# Read before the others, so that no rarer language can take a word away from them.
USUAL_LANGUAGES = ("en", "es")
# A month's name in one of these is not put in doubt by a language that no country has as its own.
WIDELY_WRITTEN = frozenset(["de", "fr", "id", "it", "ms", "nl", "pl", "pt", "ru", "tr"])


def languages() -> list[str]:
    return list(_locales())


@cache
def national_languages() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(
        language.partition("_")[0]
        for spoken in get_global("territory_languages").values()
        for language, use in spoken.items()
        if use["official_status"] in ("official", "de_facto_official")
    )


def locale_data(language: str) -> Iterator[dict[str, Any]]:
    """What a language and each of its regional variants add to the locale `root`.

    `Locale` would merge and keep every zone and unit name too, which is too much for all languages.
    """
    from babel import localedata
    from babel.core import get_global

    parent = get_global("parent_exceptions").get(language)
    for name in (*_locales().get(parent or "", ()), *_locales().get(language, [language])):
        yield pickle.loads(Path(localedata.resolve_locale_filename(name)).read_bytes())


@cache
def _locales() -> dict[str, list[str]]:
    from babel import localedata

    found: dict[str, list[str]] = {}
    for name in sorted(localedata.locale_identifiers()):
        found.setdefault(name.partition("_")[0], []).append(name)
    return found
