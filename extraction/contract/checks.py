"""Deterministic rules over an answer's fields, in exact decimals."""

import ast
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import lru_cache

from simpleeval import InvalidExpression
from stdnum.util import get_cc_module

from extraction.contract.expressions import Term, compiled
from extraction.contract.fields import Field
from extraction.contract.keywords import CheckRule
from extraction.errors import Fault, FaultsError, did_you_mean
from extraction.jsontext import MAX_DIGITS, Json, is_number
from extraction.language import _
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates

_MAX_IDENTIFIER_LENGTH = 200
_MAX_DEPTH = 100
_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Attribute, ast.Call, ast.IfExp),
    *(ast.BoolOp, ast.boolop, ast.Compare, ast.cmpop, ast.UnaryOp, ast.Not, ast.USub),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Mod),
)
_ARITHMETIC = Context(prec=2 * MAX_DIGITS, rounding=ROUND_HALF_UP)


class _AbsentError(Exception):
    """The check needs a value that the answer does not give."""


@lru_cache(maxsize=64)
def identifier_test(kind: str) -> Callable[[str], bool] | None:
    """python-stdnum's test for a kind such as `pe.ruc` or `iban`."""
    if not re.fullmatch(r"[a-z]{2}\.[a-z0-9]+|[a-z0-9]+", kind):
        return None
    country, _dot, name = kind.rpartition(".")
    if country:
        module = get_cc_module(country, name)
    else:
        module = getattr(__import__("stdnum", fromlist=[name]), name, None)
    test = getattr(module, "is_valid", None)
    return (lambda value: len(value) <= _MAX_IDENTIFIER_LENGTH and test(value)) if test else None


def _valid_id(kind: str, value: Json) -> bool:
    test = identifier_test(kind)
    return test is not None and test(str(value))


_FUNCTIONS: dict[str, Callable[..., Json]] = {
    "abs": abs,
    "len": lambda value: Decimal(len(value)),
    "max": max,
    "min": min,
    "round": lambda number, places=0: round(number, int(places)),
    "sum": lambda numbers: sum(numbers, Decimal(0)),
    "valid_id": _valid_id,
}


class Check:
    def __init__(self, rule: CheckRule, root: Field) -> None:
        self.name = rule.name
        self.expression = rule.expression
        self.on_fail = rule.on_fail
        self.message = rule.message
        self._root = root
        try:
            self._tree = ast.parse(rule.expression.strip(), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._error(_("it is not an expression")) from None
        level: list[ast.AST] = [self._tree]
        for _depth in range(_MAX_DEPTH):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise self._error(_("it is nested too deeply"))
        called = [node.func for node in ast.walk(self._tree) if isinstance(node, ast.Call)]
        for node in ast.walk(self._tree):
            if node not in called:
                self._validate(node)
        self._holds = compiled(self._tree.body, _FUNCTIONS, self._leaf)

    def fails(self, answer: dict[str, Json]) -> bool:
        try:
            with localcontext(_ARITHMETIC):
                return not self._holds(answer)
        except _AbsentError:
            return False
        except (ArithmeticError, LookupError, TypeError, ValueError, InvalidExpression):
            # Such as a division by zero: the rule does not hold for this answer.
            return True

    def _leaf(self, node: ast.expr) -> Term:
        if isinstance(node, ast.Constant):
            if isinstance(node.value, float):
                written = ast.get_source_segment(self.expression.strip(), node) or ""
                return lambda _answer: Decimal(written)
            value = _exact(node.value)
            return lambda _answer: value
        field = self._field(node)
        if isinstance(node, ast.Attribute):
            container = self._leaf(node.value)
            return lambda answer: _look_up(field, container(answer))
        return lambda answer: _read(field, answer.get(field.name))

    def _validate(self, node: ast.AST) -> None:
        if not isinstance(node, _SYNTAX):
            raise self._error(_("%(syntax)s is not allowed") % {"syntax": type(node).__name__})
        if isinstance(node, ast.Name | ast.Attribute):
            self._field(node)
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func)
            if name not in _FUNCTIONS:
                cause = _("%(name)s is not a function.") % {"name": name}
                raise self._error(cause + did_you_mean(name, _FUNCTIONS))
            kind = node.args[0] if name == "valid_id" and node.args else None
            if isinstance(kind, ast.Constant) and not identifier_test(str(kind.value)):
                cause = _("%(kind)s is not a known kind of identifier")
                raise self._error(cause % {"kind": ast.unparse(kind)})

    def _field(self, node: ast.expr) -> Field:
        if isinstance(node, ast.Attribute):
            parent, name = self._field(node.value), node.attr
        else:
            parent, name = self._root, ast.unparse(node)
        known = (parent.item or parent).children
        if name not in known:
            cause = _("%(name)s is not a field.") % {"name": name}
            raise self._error(cause + did_you_mean(name, known))
        return known[name]

    def _error(self, cause: str) -> FaultsError:
        return FaultsError(Fault(f"{self.name}: {cause}", field="x-checks"))


def _look_up(field: Field, container: Json) -> Json:
    if isinstance(container, list):
        cells = [_operand(field, row) for row in container]
        # A column of lists is one column, so that orders.items.price can be summed.
        return [part for c in cells for part in (c if isinstance(c, list) else [c])]
    return _operand(field, container)


def _operand(field: Field, container: Json) -> Json:
    return _read(field, container.get(field.name) if isinstance(container, dict) else None)


def _read(field: Field, value: Json) -> Json:
    if isinstance(value, Decimal):
        return value
    if value is None or value == []:
        raise _AbsentError
    if isinstance(value, list) and field.item:
        return [_read(field.item, item) for item in value]
    if isinstance(value, str) and (number := field.number_in(value)) is not None:
        return number
    if isinstance(value, str) and field.compare == "amount":
        return next((amount.number for amount in read_amounts(value, field.conventions)), value)
    if isinstance(value, str) and field.compare == "date":
        return next(iter(read_dates(value, field.conventions)), value)
    return _exact(value)


def _exact(value: Json) -> Json:
    return Decimal(value) if is_number(value) else value
