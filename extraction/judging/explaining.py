"""Each verdict in a sentence, with the values that decided it."""

from collections.abc import Mapping

from extraction.contract.validation import Violation
from extraction.equality import is_absent
from extraction.errors import shorten
from extraction.jsontext import Json, display
from extraction.judging.causes import CAUSES
from extraction.judging.fidelity import WrongField, confused_with
from extraction.judging.syntax import Parsed
from extraction.language import N_, _

_OUTCOMES = {
    "out_of_catalogue_as_null": N_(
        "%(field)s is absent, but the reference has %(expected)s, which is outside the catalogue"
    ),
    "omitted": N_("%(field)s leaves out %(expected)s"),
    "wrong_field": N_(
        "%(field)s is %(given)s, which belongs to %(other)s; the reference has %(expected)s"
    ),
    "wrong_value": N_("%(field)s is %(given)s; the reference has %(expected)s"),
    "near_miss": N_("%(field)s is %(given)s, a few characters away from %(expected)s"),
    "partial": N_("%(field)s is %(given)s, with more or fewer words than %(expected)s"),
    "wrong_role": N_(
        "%(field)s is %(given)s, which plays another part in the document; "
        "the reference has %(expected)s"
    ),
    "not_in_document": N_(
        "%(field)s is %(given)s, which is nowhere in the document; the reference has %(expected)s"
    ),
}


def explain_syntax(cause: str, parsed: Parsed) -> str:
    if cause == "malformed" and parsed.fault and parsed.fault.offset is not None:
        sentence = _("The text stops being valid JSON at character %(place)d.")
        return sentence % {"place": parsed.fault.offset + 1}
    return CAUSES[cause].sentence


def explain_schema(violation: Violation | None) -> str:
    if violation is None:
        return _("The output is JSON, but not an object.")
    fault = ": ".join(filter(None, (shorten(violation.path), violation.message)))
    return _("The output breaks the contract (%(fault)s).") % {"fault": fault}


def explain_fidelity(wrong: Mapping[str, WrongField]) -> str:
    if not wrong:
        return _("Every scored field equals the reference.")
    clause = explain_field(next(iter(wrong.values())))
    if len(wrong) == 1:
        return f"{clause}."
    return _("%(clause)s (wrong fields: %(count)d).") % {"clause": clause, "count": len(wrong)}


def explain_field(wrong: WrongField) -> str:
    difference = wrong.differences[0]
    name = shorten(difference.field.path)
    if difference.is_order_alone:
        return _("%(field)s has the right items in another order") % {"field": name}
    other = confused_with(difference) if wrong.outcome == "wrong_field" else None
    return _(_OUTCOMES[wrong.outcome]) % {
        "field": name,
        "given": _quoted(difference.given),
        "expected": _quoted(difference.expected),
        "other": shorten(other.path) if other else "",
    }


def _quoted(value: Json) -> str:
    if is_absent(value):
        return _("no value")
    shown = shorten(display(value), 120)
    return f"“{shown}”" if isinstance(value, str) else shown
