"""The history as JSON Lines or CSV. The export is itself an event in it."""

from typing import IO

from annotate.domain.history import events, timeline
from annotate.models import Membership, Project
from extraction.files.writers import Row, write_csv, write_json_lines

_COLUMNS = "at", "person", "act", "subject", "description"


def export_history(
    project: Project,
    manager: Membership | None,
    wanted: timeline.Filter,
    file: IO[bytes],
    *,
    as_csv: bool,
) -> None:
    events.exported(project, manager, "history")
    lines = map(_line, timeline.of_project(project, wanted))
    if as_csv:
        write_csv(file, _COLUMNS, lines)
    else:
        write_json_lines(file, lines)


def _line(event: timeline.TimelineEvent) -> Row:
    at, what = event.position.at.isoformat(timespec="seconds"), event.description
    cells = at, event.person, what.code, what.subject or None, what.words
    return dict(zip(_COLUMNS, cells, strict=True))
