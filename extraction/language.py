"""Messages are English until a host application supplies its translations."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def translate_with(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def _(message: str) -> str:
    return _translate(message)


def N_(message: str) -> str:
    """Mark a message in a table, to be translated where it is shown."""
    return message
