"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ContractFile = Annotated[Path, Option("--contract", help="A JSON Schema, in JSON or YAML.")]
Slug = Annotated[str, Argument(help="The project's short name.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Repair = Annotated[bool, Option("--repair", help="Unwrap JSON from code fences and prose first.")]
Renames = Annotated[
    list[str] | None,
    Option("--rename", metavar="OLD=NEW", help="Give a field of the file the contract's name."),
]
SkipInvalid = Annotated[
    bool, Option("--skip-invalid", help="Take the valid lines, and list the others.")
]
