"""The history as JSON Lines or CSV. Taking it is an act in it too."""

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
    lines = map(_line, timeline.everything(project, wanted))
    if as_csv:
        write_csv(file, _COLUMNS, lines)
    else:
        write_json_lines(file, lines)


def _line(entry: timeline.TimelineEvent) -> Row:
    at, deed = entry.position.at.isoformat(timespec="seconds"), entry.deed
    cells = at, entry.person, deed.act, deed.subject or None, deed.words
    return dict(zip(_COLUMNS, cells, strict=True))
