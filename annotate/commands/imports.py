"""The command that imports a file into a project."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from annotate.commands.common import terminal
from annotate.commands.common.inputs import hints_of
from annotate.commands.common.installation import open_up_to_date_project
from annotate.commands.common.options import (
    AsJson,
    Columns,
    EmptyFields,
    Encodings,
    HeaderRow,
    ModelVersion,
    Renames,
    Repair,
    Sheet,
    SkipInvalid,
    Slug,
)
from extraction.errors import InputError
from extraction.files.findings import skipped_notices

if TYPE_CHECKING:
    from annotate.domain.imports.requests import ImportSummary

app = typer.Typer()


@app.command("import")
def import_file(
    kind: Annotated[
        Literal["documents", "annotations", "references", "outputs", "label-studio"],
        Argument(help="label-studio brings all four from one export."),
    ],
    slug: Slug,
    file: Annotated[
        Path,
        Argument(help="A file of data, or a folder or zip of JSON files; for documents, PDFs too."),
    ],
    run: Annotated[str, Option(metavar="NAME", help="For outputs: the run's name.")] = "",
    scope: Annotated[
        Literal["all", "dev", "test", "listed"],
        Option(help="For outputs: the documents that the run was meant to cover."),
    ] = "all",
    repair: Repair = False,
    release: Annotated[
        str, Option(metavar="NAME", help="For outputs: pin the run to a release.")
    ] = "",
    rename: Renames = None,
    skip_invalid: SkipInvalid = False,
    as_json: AsJson = False,
    column: Columns = None,
    sheet: Sheet = "",
    header_row: HeaderRow = 0,
    encoding: Encodings = None,
    empty: EmptyFields = "unlabelled",
    model_version: ModelVersion = "",
) -> None:
    """Import a file: all of it, or nothing."""
    if kind == "outputs" and not run:
        raise InputError("Outputs need --run NAME.")
    if kind not in ("outputs", "label-studio") and (run or repair or release or scope != "all"):
        raise InputError("--run, --scope, --repair and --release are for outputs only.")
    if rename and kind == "outputs":
        raise InputError("A model's outputs are never renamed. To match a column, use --column.")
    project = open_up_to_date_project(slug, to_change=True)
    from annotate.domain.imports.requests import ImportRequest, ImportSummary, queue_import
    from annotate.jobs import runner

    asked = ImportRequest(
        kind=kind,
        path=file.absolute(),
        file_name=terminal.printable(file),
        renames=rename or [],
        skip_invalid=skip_invalid,
        columns=column or [],
        sheet=sheet,
        header_row=header_row,
        encoding=hints_of(column, sheet, header_row, encoding).for_file(file).encoding,
        empty=empty,
        model_version=model_version,
        run=run,
        scope=scope,
        repair=repair,
        release=release,
    )
    with terminal.progress_bar() as show:
        job = runner.run(queue_import(project, None, asked).pk, show)
    if job is None:
        raise InputError("The import stalled and was given up. Run it again.")
    summary = ImportSummary.model_validate(job.result)
    _print_notes(summary, are_files="are_files" in job.result)
    if as_json:
        hidden: dict[str, Any] = {"run_id": True, "parts": {"__all__": {"run_id"}}}
        terminal.print_json(summary.model_dump(mode="json", exclude=hidden))
    elif summary.parts:
        for part in summary.parts:
            name = f"{part.kind} into “{part.run}”" if part.run else part.kind
            terminal.say(f"Imported {name}: {part.added} new, {part.unchanged} already there.")
    else:
        terminal.say(f"Imported {kind}: {summary.added} new, {summary.unchanged} already there.")


def _print_notes(summary: "ImportSummary", *, are_files: bool) -> None:
    terminal.note(*summary.notices)
    terminal.note(*skipped_notices(summary.skipped, summary.faults, are_files=are_files))
    if summary.for_correction:
        terminal.note(f"References sent to the reviewer to correct: {summary.for_correction}.")
    if summary.differing:
        terminal.note(f"References that differ from the gold: {summary.differing}.")
        terminal.note(*summary.differences)
