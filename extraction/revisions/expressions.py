"""Rename fields inside a check's expression."""

import ast
from collections.abc import Mapping


def with_names(expression: str, names: Mapping[tuple[str, ...], str]) -> str:
    """`names` maps the old names that lead to a field to that field's new name."""
    try:
        tree = ast.parse(expression.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Loading the contract says what is wrong with it.
        return expression
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    fields = [
        n for n in ast.walk(tree) if isinstance(n, ast.Name | ast.Attribute) and n not in called
    ]
    changes = [(node, names.get(tuple(ast.unparse(node).split(".")))) for node in fields]
    for node, name in changes:
        if name:
            setattr(node, "id" if isinstance(node, ast.Name) else "attr", name)
    return ast.unparse(tree) if any(name for _node, name in changes) else expression
