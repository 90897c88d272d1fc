"""Which part of the history to show."""

from datetime import UTC, datetime

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.domain import access
from annotate.domain.history.sources import Topic
from annotate.domain.history.timeline import Position
from annotate.forms.common.filters import ANY, FilterForm
from annotate.models import Project

_MOMENT = "%Y%m%dT%H%M%S.%f"


class HistoryFilters(FilterForm):
    topic = forms.ChoiceField(label=_("What"), required=False, choices=[ANY, *Topic.choices])

    def __init__(self, query: QueryDict, project: Project) -> None:
        super().__init__(query)
        names = sorted(access.member_names(project).values())
        self.add("person", _("Who"), [(name, name) for name in names])
        self.order_fields(["person"])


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
