"""`judge`, for callers who hold Python values."""

from collections.abc import Mapping, Sequence

from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.jsontext import Json
from extraction.language import _
from extraction.verdicts.assessment import assess
from extraction.verdicts.syntax import Reply
from extraction.verdicts.verdict import Verdict


def judge(
    contract: Contract,
    raw_text: str | None,
    reference: Mapping[str, object] | Sequence[object],
    *,
    document: str | None = None,
    repair: bool = False,
) -> Verdict:
    """Judge a model's raw text against a reference. A bad output never raises.

    `document` is the text that the model read: with it, a wrong value gets a sharper cause.
    `repair` unwraps JSON from a code fence or prose first. A reference that is not a mapping
    of JSON values raises `InputError`.
    """
    reply = Reply(_as_text(raw_text))
    return assess(
        contract, reply, _as_json(contract, reference), document=document, repair=repair
    ).verdict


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


def _as_json(contract: Contract, reference: object) -> dict[str, Json]:
    try:
        value = contract.as_object(jsontext.loads(jsontext.dumps(jsontext.from_python(reference))))
    except (TypeError, ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(_("The reference must be a mapping of JSON values, with no NaN."))
    return value
