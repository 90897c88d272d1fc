from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.domain.documents import search
from annotate.forms.common.filters import Choices, FilterForm, family_choices, filter_field
from annotate.models import Document, Project


class DocumentFilters(FilterForm):
    search = forms.CharField(
        label=_("Id or text"), required=False, max_length=200, widget=forms.SearchInput
    )
    stage = filter_field(_("Stage"))
    family = filter_field(_("Family"))
    split = filter_field(_("Split"))
    annotator = filter_field(_("Annotator"))
    field = filter_field(_("Disagreed on"))
    pilot = filter_field(_("Pilot"))

    def __init__(self, query: QueryDict, project: Project) -> None:
        stages = [*Document.Stage.choices, (search.STRANDED, _("nobody left to answer"))]
        fields = [(field.name, field.label) for field in project.contract.fields]
        splits = Document.Split.choices
        choices: Choices = {
            "stage": stages,
            "family": family_choices(project),
            "split": splits,
            "pilot": [(pilot.number, pilot.number) for pilot in project.pilots.order_by("pk")],
            "annotator": [(name, name) for name in search.annotators(project)],
            "field": fields,
        }
        super().__init__(query, choices)
