"""Filters for verdicts and comparisons, and the size of the held-out split."""

from collections.abc import Iterable, Mapping

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.forms.common.filters import Choices, FilterForm, family_choices, filter_field
from annotate.models import Run
from extraction.verdicts.assessment import Note
from extraction.verdicts.causes import CAUSES, STEPS
from extraction.verdicts.comparison import Change


class HoldOutForm(forms.Form):
    percent = forms.IntegerField(
        label=_("Per cent to hold out"), min_value=1, max_value=100, initial=20
    )


class VerdictFilters(FilterForm):
    result = filter_field(_("Result"))
    step = filter_field(_("Step"))
    cause = filter_field(_("Cause"))
    value_cause = filter_field(_("Cause of any value"))
    field = filter_field(_("Wrong field"))
    missed = filter_field(_("Misses a value of"))
    wrong = filter_field(_("Has a wrong value in"))
    schema_error = filter_field(_("Breaks the schema at"))
    family = filter_field(_("Family"))
    check = filter_field(_("Failed check"))
    note = filter_field(_("Nearly right"))
    sample = filter_field(_("Random sample"))
    review = filter_field(_("Review"))

    def __init__(self, query: QueryDict, run: Run) -> None:
        contract = run.version.contract
        fields = {field.path: field.label for field in contract.fields}
        causes = [(name, cause.label) for name, cause in CAUSES.items()]
        sizes = {size: size for size in ("10", "20", "50", "100")}
        choices: Choices = {
            "result": [
                ("right", _("right")),
                ("right_after_review", _("right after review")),
                ("failed", _("failed")),
                ("syntax", _("passed syntax")),
                ("schema", _("passed schema")),
            ],
            "step": [(name, step.label) for name, step in STEPS.items()],
            "cause": causes,
            "value_cause": causes,
            "field": _including(query.get("field"), fields),
            # Only a report's link sets these, so they are offered only then.
            **{
                name: _including(query.get(name), {})
                for name in ("missed", "wrong", "schema_error")
            },
            "family": family_choices(run.project),
            "check": [(check.name, check.name) for check in contract.checks],
            "note": [
                (Note.RIGHT_INFORMATION, _("right information, wrong form")),
                (Note.RIGHT_WITH_REPAIR, _("right with repair")),
                (Note.FORMAT_ONLY, _("only punctuation or format")),
                ("format", _("a field’s punctuation or format")),
            ],
            "sample": _including(query.get("sample"), sizes),
            "review": [
                ("unreviewed", _("not reviewed")),
                ("reviewed", _("reviewed")),
                ("overruled", _("overruled")),
            ],
        }
        super().__init__(query, choices)


class ValueFilters(FilterForm):
    wrong = filter_field(_("Field"))
    family = filter_field(_("Family"))

    def __init__(self, query: QueryDict, run: Run) -> None:
        fields = {field.path: field.label for field in run.version.contract.fields}
        choices: Choices = {
            "wrong": _including(query.get("wrong"), fields),
            "family": family_choices(run.project),
        }
        super().__init__(query, choices)


class ChangeFilters(FilterForm):
    change = filter_field(_("Result"))
    field = filter_field(_("Field"))
    aspect = filter_field(_("Judged on"))
    family = filter_field(_("Family"))

    def __init__(self, query: QueryDict, run: Run) -> None:
        choices: Choices = {
            "change": [
                (Change.ONLY_B, _("fixed")),
                (Change.ONLY_A, _("broken")),
                ("changed", _("fixed or broken")),
                (Change.BOTH, _("right in both")),
                (Change.NEITHER, _("wrong in both")),
                ("in_a", _("right in the first")),
                ("in_b", _("right in the second")),
            ],
            "field": [(field.name, field.label) for field in run.version.contract.fields],
            "aspect": [("form", _("meeting the contract"))],
            "family": family_choices(run.project),
        }
        super().__init__(query, choices)


def _including(linked: str | None, options: Mapping[str, str]) -> Iterable[tuple[str, str]]:
    """A report can link to a part of a field, which the contract's top level does not list."""
    return ({linked: linked, **options} if linked else options).items()
