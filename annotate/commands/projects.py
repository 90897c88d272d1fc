"""Commands that manage projects."""

from typing import Annotated

import typer
from typer import Option

from annotate.commands.common import terminal
from annotate.commands.common.inputs import load_contract
from annotate.commands.common.installation import open_installation
from annotate.commands.common.options import ContractFile, Slug

app = typer.Typer(name="project", help="Manage projects.", no_args_is_help=True)


@app.command("create")
def create_project(
    slug: Slug,
    contract_file: ContractFile,
    name: Annotated[str, Option(help="Defaults to the contract's title.")] = "",
    overlap: Annotated[int, Option(min=1, max=5, help="Annotators for each document.")] = 2,
    settle_together: Annotated[
        bool, Option("--settle-together", help="Let a reviewer settle documents they answered.")
    ] = False,
) -> None:
    """Create a project from a contract."""
    contract = load_contract(contract_file)
    open_installation()
    from annotate.domain.projects import configuration

    configuration.create_project(
        slug, contract, name=name, overlap=overlap, settle_together=settle_together
    )
    terminal.say(f"Created the project {slug}.")
