"""Which part of the history to show."""

from datetime import UTC, datetime

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.domain import access
from annotate.domain.history.sources import Topic
from annotate.domain.history.timeline import Position
from annotate.forms.common.filters import FilterForm
from annotate.models import Project
from extraction.files.lines import MAX_NAME_LENGTH

_MOMENT = "%Y%m%dT%H%M%S.%f"


class HistoryFilters(FilterForm):
    person = forms.CharField(label=_("Who"), required=False, max_length=MAX_NAME_LENGTH)
    topic = forms.ChoiceField(label=_("What"), required=False, choices=Topic.choices)

    def __init__(self, query: QueryDict, project: Project) -> None:
        names = sorted(access.member_names(project).values())
        super().__init__(query, {"person": [(n, n) for n in names], "topic": Topic.choices})


def spell_position(position: Position) -> str:
    return f"{position.at:{_MOMENT}}_{position.source}_{position.pk}"


def read_position(spelt: str) -> Position | None:
    """One that cannot be read means the newest page."""
    try:
        moment, source, pk = spelt.split("_")
        at = datetime.strptime(moment, _MOMENT).replace(tzinfo=UTC)
        return Position(at, int(source), int(pk))
    except ValueError:
        return None
