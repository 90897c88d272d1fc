"""Commands that report on a project."""

from typing import Annotated

import typer
from typer import Argument

from annotate.commands import printing, terminal
from annotate.commands.installation import open_project
from annotate.commands.options import AsJson, Slug
from extraction.errors import InputError, did_you_mean

app = typer.Typer()
report_app = typer.Typer(help="Print a project's reports.", no_args_is_help=True)
app.add_typer(report_app, name="report")


@report_app.command("agreement")
def report_agreement(slug: Slug, as_json: AsJson = False) -> None:
    """Agreement on each field, and the task's status."""
    project = open_project(slug)
    from annotate.reports.agreement import agreement

    if as_json:
        terminal.print_json(agreement(project).to_dict())
    else:
        printing.print_agreement(agreement(project))


@report_app.command("run")
def report_run(
    slug: Slug, name: Annotated[str, Argument(help="The run's name.")], as_json: AsJson = False
) -> None:
    """A run's four rates and their causes."""
    project = open_project(slug)
    from annotate.reports import runs

    by_name = {run.name: run for run in project.runs.all()}
    if name not in by_name:
        raise InputError(f"{slug} has no run “{name}”.{did_you_mean(name, by_name)}")
    report = runs.report(by_name[name])
    if as_json:
        terminal.print_json(report.to_dict())
        return
    printing.print_run(report.automatic, report.scope_caveats)
    if report.coverage.passed:
        reviewed, coverage = report.reviewed.end_to_end, report.coverage
        terminal.say(
            f"\nAfter review: {reviewed.passed} of {reviewed.of} right, "
            f"with {coverage.passed} of {coverage.of} verdicts reviewed."
        )
