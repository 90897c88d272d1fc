"""Commands that move data in and out of a project."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from annotate.commands import terminal
from annotate.commands.installation import open_project
from annotate.commands.options import (
    FORMAT_HELP,
    AsJson,
    Columns,
    EmptyFields,
    Encoding,
    ModelVersion,
    Out,
    Renames,
    Repair,
    Sheet,
    SkipInvalid,
    Slug,
    chosen_format,
)
from extraction.errors import InputError

if TYPE_CHECKING:
    from annotate.domain.imports.requests import ImportSummary

app = typer.Typer()


@app.command("import")
def import_file(
    kind: Annotated[Literal["documents", "annotations", "references", "outputs"], Argument()],
    slug: Slug,
    file: Annotated[
        Path,
        Argument(help="JSON Lines, JSON, CSV, TSV or xlsx; for documents, also PDFs and such."),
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
    encoding: Encoding = "",
    empty: EmptyFields = "unlabelled",
    model_version: ModelVersion = "",
) -> None:
    """Import a file: all of it, or nothing."""
    if kind == "outputs" and not run:
        raise InputError("Outputs need --run NAME.")
    if kind != "outputs" and (run or repair or release or scope != "all"):
        raise InputError("--run, --scope, --repair and --release are for outputs only.")
    if rename and kind == "outputs":
        raise InputError("A model's outputs are never renamed. To match a column, use --column.")
    project = open_project(slug, to_change=True)
    from annotate.domain.imports import originals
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
        encoding=encoding,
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
    _print_notes(summary, are_files=originals.is_requested(asked))
    if as_json:
        terminal.print_json(summary.model_dump(exclude={"run_id"}))
    else:
        terminal.say(f"Imported {kind}: {summary.added} new, {summary.unchanged} already there.")


@app.command()
def export(
    kind: Annotated[Literal["documents", "annotations", "gold"], Argument()],
    slug: Slug,
    file_format: Annotated[
        Literal["jsonl", "csv", "xlsx"] | None,
        Option("--format", help=FORMAT_HELP),
    ] = None,
    out: Out = None,
    pseudonyms: Annotated[
        bool, Option("--pseudonyms", help="Replace people's names with person-1 and so on.")
    ] = False,
) -> None:
    """Export documents, annotations or gold."""
    project = open_project(slug)
    from annotate.domain.exports import files
    from annotate.domain.history import events

    chosen = files.Format(chosen_format(file_format, out))
    if chosen is files.Format.XLSX and out is None and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Name a file with --out.")
    events.exported(project, None, kind)
    documents = files.documents_in(project, files.Kind(kind))
    with (
        terminal.written_to(out) as file,
        terminal.counting("Writing", documents.count()) as advance,
    ):
        lines = files.write(
            project,
            files.Kind(kind),
            documents,
            file,
            None,
            advance,
            file_format=chosen,
            pseudonyms=pseudonyms,
        )
    terminal.note(f"Exported {kind}. Lines: {lines}.")


def _print_notes(summary: "ImportSummary", *, are_files: bool) -> None:
    terminal.note(*summary.notices)
    terminal.report_skipped(summary.skipped, summary.faults, are_files=are_files)
    if summary.for_correction:
        terminal.note(f"References sent to the reviewer to correct: {summary.for_correction}.")
    if summary.differing:
        terminal.note(f"References that differ from the gold: {summary.differing}.")
        terminal.note(*summary.differences)
