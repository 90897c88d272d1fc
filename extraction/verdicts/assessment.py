"""Judge one output: syntax, then schema, then fidelity, and note what a report needs beside."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from extraction.contract.contract import Contract
from extraction.defaults import with_defaults
from extraction.jsontext import Json
from extraction.subfields import parts_by_path, without
from extraction.verdicts import explanations
from extraction.verdicts.extra_keys import without_unasked
from extraction.verdicts.fidelity import WrongField, wrong_fields
from extraction.verdicts.near_passes import holds_reference, looser_comparisons
from extraction.verdicts.syntax import Parsed, Reply, parse_reply
from extraction.verdicts.value_counts import ValueCount, count_unusable, count_values
from extraction.verdicts.verdict import Verdict


class Note(StrEnum):
    """Ways in which a failed output was nearly right."""

    RIGHT_INFORMATION = "right_information"
    RIGHT_WITH_REPAIR = "right_with_repair"
    FORMAT_ONLY = "format_only"
    # Also of an output that passed: it has keys that neither the contract nor the reference has.
    UNSCORED_KEYS = "unscored_keys"


@dataclass(slots=True)
class Assessment:
    verdict: Verdict
    values: dict[str, ValueCount] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # See `looser_comparisons`.
    looser: Mapping[str, str | None] = field(default_factory=dict)
    unlabelled: tuple[str, ...] = ()
    # Reports need neither of these, so they are not stored.
    wrong: dict[str, WrongField] = field(default_factory=dict, compare=False)
    answer: dict[str, Json] | None = field(default=None, compare=False)


def assess(
    contract: Contract,
    reply: Reply | None,
    reference: dict[str, Json],
    *,
    document: str | None,
    repair: bool,
    unlabelled: Collection[str] = (),
) -> Assessment:
    reference = with_defaults(contract.root, reference, is_reference=True)
    expected = _labelled(contract, reference, unlabelled)
    parsed = read_reply(contract, reply, repair=repair)
    unusable = _form_fault(contract, parsed)
    if unusable is None:
        return _compared(contract, expected, parsed.value, document, unlabelled)
    notes = []
    if reply and reply.text and holds_reference(contract.root, expected, reply.text):
        notes.append(Note.RIGHT_INFORMATION)
    is_usable_unwrapped = parsed.cause == "wrapped" and contract.validator.accepts(parsed.value)
    if (
        is_usable_unwrapped
        and _compared(contract, expected, parsed.value, None, unlabelled).verdict.passed
    ):
        notes.append(Note.RIGHT_WITH_REPAIR)
    values = count_unusable(contract.root, expected)
    return Assessment(unusable, values, tuple(notes), unlabelled=tuple(unlabelled))


def read_reply(contract: Contract, reply: Reply | None, *, repair: bool) -> Parsed:
    parsed = parse_reply(reply)
    if contract.list_field:
        parsed = replace(parsed, value=contract.read_output(parsed.value))
    return Parsed(None, parsed.value) if repair and parsed.cause == "wrapped" else parsed


def _form_fault(contract: Contract, parsed: Parsed) -> Verdict | None:
    if cause := parsed.cause:
        return Verdict(False, cause=cause, explanation=explanations.explain_syntax(cause, parsed))
    violation = None
    if isinstance(parsed.value, dict):
        if not (violations := contract.validator.violations(parsed.value)):
            return None
        violation = violations[0]
    cause = violation.cause if violation else "wrong_type"
    return Verdict(True, False, cause=cause, explanation=explanations.explain_schema(violation))


def _compared(
    contract: Contract,
    expected: dict[str, Json],
    answer: dict[str, Json],
    document: str | None,
    unlabelled: Collection[str],
) -> Assessment:
    answer = with_defaults(contract.root, answer)
    labelled = _labelled(contract, answer, unlabelled)
    given = without_unasked(contract.root, labelled, expected)
    wrong = wrong_fields(contract.root, expected, given, document)
    outcomes = {path: found.outcome for path, found in wrong.items()}
    verdict = Verdict(
        syntax=True,
        schema=True,
        fidelity=not wrong,
        cause=next(iter(outcomes.values()), None),
        fields=outcomes,
        failed_checks=[check.name for check in contract.failed_checks(answer)],
        explanation=explanations.explain_fidelity(wrong),
    )
    looser = looser_comparisons(wrong)
    notes = [Note.FORMAT_ONLY] if wrong and all(map(looser.get, wrong)) else []
    notes += [Note.UNSCORED_KEYS] if given is not labelled else []
    return Assessment(
        verdict,
        count_values(contract.root, expected, given, wrong.values()),
        tuple(notes),
        looser,
        tuple(unlabelled),
        wrong,
        answer,
    )


def _labelled(contract: Contract, answer: Json, unlabelled: Collection[str]) -> Json:
    if not unlabelled:
        return answer
    parts = parts_by_path(contract.root)
    return without([parts[path] for path in unlabelled], answer)
