"""Judge one output: syntax, then schema, then fidelity."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.jsontext import Json
from extraction.judging.fidelity import wrong_fields
from extraction.judging.syntax import Parsed, Reply, parse_reply
from extraction.language import _


@dataclass(frozen=True)
class Verdict:
    """A later verdict is `None` when an earlier one failed."""

    syntax: bool
    schema: bool | None = None
    fidelity: bool | None = None
    cause: str | None = None
    # The outcome of each wrong field, by path.
    fields: dict[str, str] = field(default_factory=dict)
    failed_checks: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.fidelity is True

    def to_dict(self) -> dict[str, Json]:
        return {
            "syntax": self.syntax,
            "schema": self.schema,
            "fidelity": self.fidelity,
            "cause": self.cause,
            "fields": dict(self.fields),
            "failed_checks": list(self.failed_checks),
        }


def judge(
    contract: Contract,
    raw_text: str | None,
    reference: Mapping[str, object],
    *,
    document: str | None = None,
    repair: bool = False,
) -> Verdict:
    """Judge a model's raw text against a reference. A bad output never raises."""
    reply = Reply(_as_text(raw_text))
    return judge_reply(contract, reply, _as_json(reference), document=document, repair=repair)


def _as_text(output: object) -> str | None:
    """Untyped callers hand over bytes, or what their client has already parsed."""
    if isinstance(output, str | None):
        return output
    if isinstance(output, bytes):
        return output.decode("utf-8", "surrogateescape")
    try:
        return jsontext.dumps(jsontext.from_python(output))
    except (TypeError, ValueError, RecursionError):
        # Not JSON; any text that is malformed gets the same verdict.
        return "{,}"


def _as_json(reference: Mapping[str, object]) -> dict[str, Json]:
    try:
        value = jsontext.loads(jsontext.dumps(jsontext.from_python(reference)))
    except (TypeError, ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(_("The reference must be a mapping of JSON values, with no NaN."))
    return value


def judge_reply(
    contract: Contract,
    reply: Reply | None,
    reference: dict[str, Json],
    *,
    document: str | None,
    repair: bool,
    unlabelled: Collection[str] = (),
) -> Verdict:
    parsed = read_reply(reply, repair=repair)
    if parsed.cause:
        return Verdict(syntax=False, cause=parsed.cause)
    if not isinstance(parsed.value, dict):
        return Verdict(syntax=True, schema=False, cause="wrong_type")
    if violations := contract.validator.violations(parsed.value):
        return Verdict(syntax=True, schema=False, cause=violations[0].cause)
    fields = wrong_fields(contract.root, reference, parsed.value, document, unlabelled)
    return Verdict(
        syntax=True,
        schema=True,
        fidelity=not fields,
        cause=next(iter(fields.values()), None),
        fields=fields,
        failed_checks=[check.name for check in contract.failed_checks(parsed.value)],
    )


def read_reply(reply: Reply | None, *, repair: bool) -> Parsed:
    parsed = parse_reply(reply)
    return Parsed(None, parsed.value) if repair and parsed.cause == "wrapped" else parsed
