"""What a schema fault costs: the values that it touches, and no others."""

from collections.abc import Iterable, Sequence

from extraction.contract.fields import Field
from extraction.contract.paths import without_keys
from extraction.contract.validation import Violation
from extraction.jsontext import Json
from extraction.verdicts.fidelity import WrongValue

WHOLE_OUTPUT = "$"
# An output can have any number of keys that the contract forbids.
_MAX_PATHS = 1000


class _Invalid(str):
    """Stands for a value that breaks the schema, which a comparison might otherwise forgive."""

    __slots__ = ("cause", "value")
    cause: str
    value: Json

    def __new__(cls, value: Json, cause: str) -> "_Invalid":
        made = super().__new__(cls, "\0 breaks the schema \0")
        made.value, made.cause = value, cause
        return made


def broken_paths(root: Field, violations: Iterable[Violation]) -> dict[str, str]:
    """Each path with no row numbers or keys of maps, and its first cause."""
    found: dict[str, str] = {}
    for violation in violations:
        field = root
        for step in violation.location:
            field = field.at(step) if isinstance(step, int) else field.child(step)
        found.setdefault(without_keys(root, field.path) or WHOLE_OUTPUT, violation.cause)
        if len(found) == _MAX_PATHS:
            break
    return found


def with_faults_marked(output: Json, violations: Sequence[Violation], depth: int = 0) -> Json:
    """A copy in which each plain value that breaks the schema equals no reference."""
    if not isinstance(output, dict | list):
        # A forbidden key is a fault of the key, and a null is no value.
        own = (v.cause for v in violations if v.cause in ("wrong_type", "constraint"))
        cause = next(own, None)
        return _Invalid(output, cause) if cause and output is not None else output
    by_step: dict[Json, list[Violation]] = {}
    for violation in violations:
        if len(violation.location) > depth:
            by_step.setdefault(violation.location[depth], []).append(violation)
    marked = output.copy()
    for step, inner in by_step.items():
        if step in (output if isinstance(output, dict) else range(len(output))):
            marked[step] = with_faults_marked(output[step], inner, depth + 1)
    return marked


def unmarked(wrong: WrongValue, broken: dict[str, str]) -> WrongValue:
    """With what the model really gave, and the schema's cause where that is the fault."""
    cause = wrong.cause
    if isinstance(wrong.got, _Invalid):
        cause = wrong.got.cause
    elif isinstance(wrong.got, dict | list):
        cause = broken.get(wrong.field, cause)
    return wrong._replace(got=_as_given(wrong.got), cause=cause)


def _as_given(value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _as_given(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(_as_given, value))
    return value.value if isinstance(value, _Invalid) else value
