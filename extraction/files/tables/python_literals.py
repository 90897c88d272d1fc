"""Lists and objects as pandas writes them to a cell, which is as Python and NumPy print them."""

import ast
import re
import warnings
from contextlib import suppress
from datetime import date, datetime, time

from extraction import jsontext
from extraction.files.tables.cells import NOTHING
from extraction.jsontext import Json
from extraction.verdicts.python_values import NOT_JSON, to_json

_MAX_LENGTH = 100_000
_TEXT = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
# The second is an enum's member, of which only the value is kept.
_TOKEN = re.compile(rf"{_TEXT}|<[\w.]++: ({_TEXT}|[0-9]++)>|<NA>|[\w.+-]+|\S", re.DOTALL)
# Each is printed around a plain value.
_WRAPPER = re.compile(r"np\.(?:float|u?int|str_|bool_?)[0-9]*|array|Decimal|Timestamp")
_MOMENTS = {"datetime.date": date, "datetime.datetime": datetime, "datetime.time": time}


def literal_in(text: str) -> Json:
    """The list or object that the text spells, or None."""
    if text.startswith(("[", "{", "(")) and len(text) <= _MAX_LENGTH:
        with (
            suppress(SyntaxError, MemoryError, OverflowError, *NOT_JSON),
            warnings.catch_warnings(action="ignore"),
        ):
            tree = _Unwrapped().visit(ast.parse(_with_commas(text), mode="eval"))
            value = jsontext.loads(jsontext.dumps(to_json(ast.literal_eval(tree))))
            return value if isinstance(value, list | dict) else None
    return None


def _with_commas(text: str) -> str:
    """NumPy prints ['a' 'b'], which Python would read as one text."""
    tokens: list[str] = []
    for token in (found[1] or found[0] for found in _TOKEN.finditer(text)):
        if tokens and tokens[-1] not in "[{(,:=" and token not in "]}(),:=":
            tokens.append(",")
        tokens.append({"np.True_": "True", "np.False_": "False"}.get(token, token))
    return " ".join("None" if token in NOTHING else token for token in tokens)


class _Unwrapped(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = ast.unparse(node.func)
        if name in _MOMENTS and not node.keywords:
            return ast.Constant(_MOMENTS[name](*map(ast.literal_eval, node.args)).isoformat())
        if len(node.args) == 1 and _WRAPPER.fullmatch(name):
            inner: ast.AST = self.visit(node.args[0])
            return inner
        return node
