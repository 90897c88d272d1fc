"""Parse the text of a contract, in JSON or YAML."""

from decimal import Decimal, InvalidOperation
from itertools import chain

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from extraction import jsontext
from extraction.errors import Fault, FaultsError
from extraction.jsontext import Json
from extraction.language import _

# YAML aliases can unfold a few lines into gigabytes.
_MAX_EXPANDED_SIZE = 2_000_000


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
        raise FaultsError(Fault(error.cause, line=line)) from None


def _yaml_as_json(text: str) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _ExactConstructor
    try:
        if _expanded_size(yaml.compose(text), {}) > _MAX_EXPANDED_SIZE:
            cause = _("unfolds, through its aliases, to more than %(limit)d characters")
            raise FaultsError(Fault(cause % {"limit": _MAX_EXPANDED_SIZE}))
        return jsontext.dumps(_with_text_keys(yaml.load(text)))
    except FaultsError:
        raise
    except (YAMLError, InvalidOperation, RecursionError, TypeError, ValueError) as error:
        position = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or _("it holds what JSON cannot, or too much")
        cause = _("is not valid YAML: %(reason)s") % {"reason": reason}
        raise FaultsError(Fault(cause, line=position.line + 1 if position else None)) from None


def _expanded_size(node: Node | None, sizes: dict[int, int]) -> int:
    """The size with aliases expanded. Each node is measured once, and nothing is built."""
    if node is None:
        return 0
    if id(node) not in sizes:
        if isinstance(node, ScalarNode):
            size = len(node.value)
        else:
            parts = chain(*node.value) if isinstance(node, MappingNode) else node.value
            size = sum(_expanded_size(part, sizes) for part in parts)
        sizes[id(node)] = size + 2
    return sizes[id(node)]


def _with_text_keys(value: Json) -> Json:
    if isinstance(value, dict):
        return {jsontext.display(name): _with_text_keys(item) for name, item in value.items()}
    return list(map(_with_text_keys, value)) if isinstance(value, list) else value
