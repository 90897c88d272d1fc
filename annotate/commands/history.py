"""The command that exports a project's history."""

from typing import Annotated

import typer
from typer import Option

from annotate.commands.common import terminal
from annotate.commands.common.installation import open_project
from annotate.commands.common.options import Out, Slug, TextFormat, is_csv

app = typer.Typer()


@app.command()
def history(
    slug: Slug,
    file_format: TextFormat = None,
    out: Out = None,
    looks: Annotated[
        bool, Option("--looks", help="Include each first look at answers or a verdict.")
    ] = False,
) -> None:
    """Export who did what in a project, newest first."""
    as_csv = is_csv(file_format, out)
    project = open_project(slug)
    from annotate.domain.history.export import export_history
    from annotate.domain.history.timeline import Filter

    with terminal.written_to(out) as file:
        export_history(project, None, Filter(looks=looks), file, as_csv=as_csv)
