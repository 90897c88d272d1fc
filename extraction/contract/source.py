"""Parse the text of a contract, in JSON or YAML."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from itertools import count

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from extraction import jsontext
from extraction.errors import Fault, FaultsError
from extraction.jsontext import Json
from extraction.language import _

# YAML aliases can unfold a few lines into gigabytes.
_MOST_VALUES = 200_000


class _ExactConstructor(SafeConstructor):
    """Numbers stay exact and dates stay text, as they would in JSON."""


_ExactConstructor.add_constructor("tag:yaml.org,2002:float", lambda _c, node: Decimal(node.value))
_ExactConstructor.add_constructor("tag:yaml.org,2002:timestamp", lambda _c, node: node.value)


def parse_source(text: str, *, is_yaml: bool) -> Json:
    if not text.strip():
        raise FaultsError(Fault(_("the file is empty")))
    try:
        return jsontext.loads(_yaml_as_json(text) if is_yaml else text)
    except jsontext.JsonError as error:
        line = None if is_yaml or error.offset is None else text.count("\n", 0, error.offset) + 1
        cause = _("is not valid JSON: %(reason)s") % {"reason": error.reason}
        raise FaultsError(Fault(cause, line=line)) from None


def _yaml_as_json(text: str) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _ExactConstructor
    try:
        return jsontext.dumps(_unfolded(yaml.load(text), count()))
    except (YAMLError, InvalidOperation, RecursionError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or _("it holds what JSON cannot, or too much")
        cause = _("is not valid YAML: %(reason)s") % {"reason": reason}
        raise FaultsError(Fault(cause, line=mark.line + 1 if mark else None)) from None


def _unfolded(value: Json, seen: Iterator[int]) -> Json:
    if next(seen) > _MOST_VALUES:
        raise ValueError
    if isinstance(value, dict):
        return {jsontext.display(name): _unfolded(item, seen) for name, item in value.items()}
    return [_unfolded(item, seen) for item in value] if isinstance(value, list) else value
