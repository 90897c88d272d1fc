"""Short digests that tell when two outputs, perhaps of different runs, say the same."""

import hashlib
from collections.abc import Hashable
from decimal import Decimal

from extraction.contract.fields import Field
from extraction.equality import normalised
from extraction.jsontext import Json, dumps
from extraction.judging.assessment import Assessment
from extraction.judging.syntax import Reply


def of_output(assessment: Assessment, reply: Reply) -> str:
    """Spacing and the order of keys make no difference to an output that meets the contract."""
    answer = assessment.answer
    return _digest([assessment.verdict.cause, vars(reply)] if answer is None else _sorted(answer))


def of_field(assessment: Assessment, path: str) -> str:
    """A field's value together with its result, so that a new comparison changes it."""
    if wrong := assessment.wrong.get(path):
        return _digest([False, [_sorted([d.expected, d.given]) for d in wrong.differences]])
    return _digest([True, _sorted((assessment.answer or {}).get(path))])


def of_value(field: Field, value: Json) -> str:
    """The same for every spelling that the field's comparison ignores."""
    return _digest(_spelt_out(normalised(field, value)))


def _spelt_out(form: Hashable) -> str:
    if isinstance(form, frozenset):
        return "{" + ",".join(sorted(map(_spelt_out, form))) + "}"
    if isinstance(form, tuple):
        return "(" + ",".join(map(_spelt_out, form)) + ")"
    return str(form.as_integer_ratio()) if isinstance(form, Decimal) else dumps(form)


def _sorted(value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _sorted(value[name]) for name in sorted(value)}
    return list(map(_sorted, value)) if isinstance(value, list) else value


def _digest(value: Json) -> str:
    return hashlib.sha256(dumps(value).encode("utf-8", "surrogatepass")).hexdigest()[:32]
