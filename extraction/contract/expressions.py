"""Turn a check's expression into a function once, so that no answer has to walk its tree."""

import ast
from collections.abc import Callable, Mapping

from simpleeval import DEFAULT_OPERATORS

from extraction.jsontext import Json

# Takes an answer.
Term = Callable[[Json], Json]


def compiled(
    node: ast.expr, functions: Mapping[str, Callable[..., Json]], leaf: Callable[[ast.expr], Term]
) -> Term:
    """The syntax must have been validated. `leaf` gives the term of a constant or a field."""

    def terms(*nodes: ast.expr) -> list[Term]:
        return [compiled(inner, functions, leaf) for inner in nodes]

    match node:
        case ast.UnaryOp():
            return _applied(DEFAULT_OPERATORS[type(node.op)], terms(node.operand))
        case ast.BinOp():
            return _applied(DEFAULT_OPERATORS[type(node.op)], terms(node.left, node.right))
        case ast.Call():
            return _applied(functions[ast.unparse(node.func)], terms(*node.args))
        case ast.Compare():
            operators = [DEFAULT_OPERATORS[type(operator)] for operator in node.ops]
            return _chained(operators, *terms(node.left, *node.comparators))
        case ast.BoolOp():
            return _first_that_is(isinstance(node.op, ast.Or), terms(*node.values))
        case ast.IfExp():
            test, body, otherwise = terms(node.test, node.body, node.orelse)
            return lambda answer: body(answer) if test(answer) else otherwise(answer)
    return leaf(node)


def _applied(function: Callable[..., Json], arguments: list[Term]) -> Term:
    match arguments:
        case [only]:
            return lambda answer: function(only(answer))
        case [first, second]:
            return lambda answer: function(first(answer), second(answer))
    return lambda answer: function(*(argument(answer) for argument in arguments))


def _chained(operators: list[Callable[[Json, Json], Json]], first: Term, *others: Term) -> Term:
    links = list(zip(operators, others, strict=True))

    def holds(answer: Json) -> bool:
        right = first(answer)
        for operator, term in links:
            left, right = right, term(answer)
            if not operator(left, right):
                return False
        return True

    return holds


def _first_that_is(truth: bool, terms: list[Term]) -> Term:
    """Or else the last value, as `and` and `or` give."""

    def chosen(answer: Json) -> Json:
        for term in terms:
            if bool(value := term(answer)) is truth:
                break
        return value

    return chosen
