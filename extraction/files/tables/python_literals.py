"""Lists and objects as pandas writes them to a cell, which is as Python and NumPy print them."""

import ast
import re
import warnings
from contextlib import suppress

from extraction import jsontext
from extraction.jsontext import Json
from extraction.verdicts.python_values import NOT_JSON, to_json

_MAX_LENGTH = 100_000
_TEXT = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_TOKEN = re.compile(rf"{_TEXT}|<NA>|[\w.+-]+|\S", re.DOTALL)
_NOTHING = "nan", "NaN", "NaT", "<NA>"
# Each is printed around a plain value.
_WRAPPER = re.compile(r"np\.(?:float|u?int|str_|bool_?)[0-9]*|array|Decimal|Timestamp")


def literal_in(text: str) -> Json:
    """The list or object that the text spells, or None."""
    if text.startswith(("[", "{")) and len(text) <= _MAX_LENGTH:
        with (
            suppress(SyntaxError, MemoryError, *NOT_JSON),
            warnings.catch_warnings(action="ignore"),
        ):
            tree = _Unwrapped().visit(ast.parse(_with_commas(text), mode="eval"))
            return jsontext.loads(jsontext.dumps(to_json(ast.literal_eval(tree))))
    return None


def _with_commas(text: str) -> str:
    """NumPy prints ['a' 'b'], which Python would read as one text."""
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        if tokens and tokens[-1] not in "[{(,:=" and token not in "]}(),:=":
            tokens.append(",")
        tokens.append({"np.True_": "True", "np.False_": "False"}.get(token, token))
    return " ".join("None" if token in _NOTHING else token for token in tokens)


class _Unwrapped(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if len(node.args) == 1 and _WRAPPER.fullmatch(ast.unparse(node.func)):
            inner: ast.AST = self.visit(node.args[0])
            return inner
        return node
