"""Short digests that tell when two outputs, perhaps of different runs, say the same.

Reviews store those of outputs and fields for good, so what goes into them must never change.
"""

import hashlib
from collections.abc import Hashable
from decimal import Decimal

from extraction.contract.fields import Field, is_within
from extraction.equality import members_of, normalised
from extraction.jsontext import Json, dumps
from extraction.judging.assessment import Assessment
from extraction.judging.syntax import Reply


def of_output(assessment: Assessment, reply: Reply) -> str:
    """Spacing and the order of keys make no difference to an output that meets the contract."""
    if assessment.answer is not None:
        return _digest(_sorted(assessment.answer))
    details = reply.text, reply.finish_reason, reply.refusal, reply.error
    return _digest([assessment.verdict.syntax, *details])


def of_field(root: Field, assessment: Assessment, path: str) -> str:
    """A field's value together with its result, so that a new comparison changes it.

    For a path into a list, the value is the whole list.
    """
    field, value = root, assessment.answer
    while isinstance(value, dict):
        inner = next((f for f in members_of(field, value) if is_within(path, f.path)), None)
        if inner is None:
            break
        field, value = inner, value.get(inner.name)
    return _digest([path in assessment.verdict.fields, _sorted(value)])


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
