"""Commands that judge files of outputs, with no database."""

from contextlib import ExitStack, suppress
from math import isnan
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from annotate.commands import printing, terminal
from annotate.commands.files import load_contract, reading
from annotate.commands.options import AsJson, ContractFile, Renames, Repair, SkipInvalid
from extraction import InputError, Verdict, jsontext
from extraction.files import loading, scoring
from extraction.files.labels import parse_renames
from extraction.language import _

app = typer.Typer()


@app.command()
def check(
    contract_file: ContractFile,
    references: Annotated[Path, Option(help="The right answers, or a gold export.")],
    outputs: Annotated[Path, Option(help="The model's raw outputs.")],
    documents: Annotated[Path | None, Option(help="The texts, for sharper causes.")] = None,
    repair: Repair = False,
    rename: Renames = None,
    skip_invalid: SkipInvalid = False,
    verdicts: Annotated[Path | None, Option(help="Write each document's verdict here.")] = None,
    fail_under: Annotated[
        float | None,
        Option(metavar="RATE", min=0, max=1, help="Exit 1 below this end-to-end rate (0 to 1)."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Judge a model's outputs against references."""
    if fail_under is not None and isnan(fail_under):
        raise InputError(_("--fail-under takes a fraction from 0 to 1."))
    if verdicts:
        _refuse_to_overwrite(verdicts, contract_file, references, outputs, documents)
    contract = load_contract(contract_file)
    with reading(references, skip_invalid) as source:
        expected = loading.load_references(source, contract, parse_renames(rename or [], contract))
    if not expected:
        cause = _("%(file)s: has no references, so there is nothing to score")
        raise InputError(cause % {"file": references})
    with reading(outputs, skip_invalid) as source:
        replies = loading.load_outputs(source)
    texts = {}
    if documents:
        with reading(documents, skip_invalid) as source:
            texts = loading.load_documents(source)
        if lacking := len(expected.keys() - texts.keys()):
            notice = _("References with no document in %(file)s: %(count)d.")
            terminal.note(notice % {"file": documents, "count": lacking})
    with ExitStack() as stack:
        out = stack.enter_context(terminal.written_to(verdicts)) if verdicts else None

        def write(key: str, verdict: Verdict) -> None:
            if out:
                out.write(jsontext.dumps({"id": key} | verdict.to_dict()).encode() + b"\n")

        report = scoring.score(contract, expected, replies, texts, repair=repair, on_verdict=write)
    if as_json:
        terminal.print_json(report.to_dict())
    else:
        printing.print_run(report)
    rate = report.end_to_end
    if fail_under is not None and rate.passed / rate.of < fail_under:
        notice = _("%(passed)d of %(of)d is below the gate of %(gate)s.")
        terminal.note(notice % {"passed": rate.passed, "of": rate.of, "gate": fail_under})
        raise typer.Exit(1)


def _refuse_to_overwrite(target: Path, *inputs: Path | None) -> None:
    for path in filter(None, inputs):
        # A file that cannot be reached is reported when it is opened.
        with suppress(OSError):
            if target.is_file() and target.samefile(path):
                cause = _("%(file)s: is one of the inputs; write the verdicts to another file")
                raise InputError(cause % {"file": target})
