"""Commands that judge files of outputs, with no database."""

import shlex
from contextlib import suppress
from math import isnan
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from annotate.commands.common import printer, terminal
from annotate.commands.common.inputs import hints_of
from annotate.commands.common.options import (
    AsJson,
    Columns,
    ContractFile,
    EmptyFields,
    Encoding,
    HtmlFile,
    ModelVersion,
    Renames,
    Repair,
    Sheet,
    SkipInvalid,
)
from extraction import Contract, InputError, Report, Verdict, jsontext
from extraction.evaluation.inputs import Inputs
from extraction.evaluation.scoring import Scorer, Terms
from extraction.language import _
from extraction.revisions.looser_comparisons import declared_only
from extraction.verdicts.report import RunReport

_References = Annotated[Path, Option(help="The right answers, or a gold export.")]
_Documents = Annotated[
    Path | None, Option(help="The texts, for sharper causes: a table, or a folder or zip of files.")
]
_Split = Annotated[Literal["dev", "test"] | None, Option(help="Score this split alone.")]
_Sample = Annotated[
    bool, Option("--sample", help="The run was meant for some documents: score those alone.")
]
_Comparisons = Annotated[
    list[str] | None,
    Option("--compare", metavar="FIELD=HOW", help="Try another x-compare, such as address=loose."),
]

app = typer.Typer()


@app.command()
def check(
    contract_file: ContractFile,
    references: _References,
    outputs: Annotated[Path, Option(help="The model's raw outputs.")],
    documents: _Documents = None,
    repair: Repair = False,
    comparisons: _Comparisons = None,
    split: _Split = None,
    sample: _Sample = False,
    rename: Renames = None,
    skip_invalid: SkipInvalid = False,
    verdicts: Annotated[Path | None, Option(help="Write each document's verdict here.")] = None,
    html: HtmlFile = None,
    fail_under: Annotated[
        float | None,
        Option(metavar="RATE", min=0, max=1, help="Exit 1 below this end-to-end rate (0 to 1)."),
    ] = None,
    as_json: AsJson = False,
    column: Columns = None,
    sheet: Sheet = "",
    encoding: Encoding = "",
    empty: EmptyFields = "unlabelled",
    model_version: ModelVersion = "",
) -> None:
    """Judge a model's outputs against references."""
    if fail_under is not None and isnan(fail_under):
        raise InputError(_("--fail-under takes a fraction from 0 to 1."))
    _refuse_to_overwrite([verdicts, html], contract_file, references, outputs, documents)
    hints = hints_of(column, sheet, encoding, empty, model_version)
    inputs = Inputs(hints, rename or [], skip_invalid, terminal.note)
    terms = Terms(repair, split, sample, _parse_comparisons(comparisons))
    scorer = Scorer(contract_file, references, documents, terms, inputs)
    report = _score(scorer, outputs, verdicts)
    outline = report.outline.adding(_offer(report.run, scorer.contract))
    printer.deliver(report.title, outline, report.to_dict(), html=html, as_json=as_json)
    rate = report.run.end_to_end
    if fail_under is not None and rate.passed / rate.of < fail_under:
        notice = _("%(passed)d of %(of)d is below the gate of %(gate)s.")
        terminal.note(notice % {"passed": rate.passed, "of": rate.of, "gate": fail_under})
        raise typer.Exit(1)


@app.command()
def compare(
    contract_file: ContractFile,
    references: _References,
    first: Annotated[Path, Argument(metavar="OUTPUTS_A", help="The earlier run's outputs.")],
    second: Annotated[Path, Argument(metavar="OUTPUTS_B", help="The later run's outputs.")],
    documents: Annotated[Path | None, Option(help="For families and splits.")] = None,
    repair: Repair = False,
    comparisons: _Comparisons = None,
    split: _Split = None,
    sample: _Sample = False,
    rename: Renames = None,
    skip_invalid: SkipInvalid = False,
    html: HtmlFile = None,
    as_json: AsJson = False,
    column: Columns = None,
    sheet: Sheet = "",
    encoding: Encoding = "",
    empty: EmptyFields = "unlabelled",
    model_version: ModelVersion = "",
) -> None:
    """Say what a second run fixed and broke, and whether that could be chance."""
    _refuse_to_overwrite([html], contract_file, references, first, second, documents)
    hints = hints_of(column, sheet, encoding, empty, model_version)
    inputs = Inputs(hints, rename or [], skip_invalid, terminal.note)
    terms = Terms(repair, split, sample, _parse_comparisons(comparisons))
    scorer = Scorer(contract_file, references, documents, terms, inputs)
    report = scorer.compare(scorer.read(first), scorer.read(second))
    printer.deliver(report.title, report.outline, report.to_dict(), html=html, as_json=as_json)


def _parse_comparisons(comparisons: list[str] | None) -> dict[str, str]:
    pairs = [text.rpartition("=")[::2] for text in comparisons or []]
    if not all(path for path, _how in pairs):
        raise InputError(_("--compare takes FIELD=HOW, such as address=loose."))
    return dict(pairs)


def _score(scorer: Scorer, outputs: Path, verdicts: Path | None) -> Report:
    replies = scorer.read(outputs)
    if verdicts is None:
        return scorer.score(replies)
    with terminal.written_to(verdicts) as out:

        def write(key: str, verdict: Verdict) -> None:
            out.write(jsontext.dumps({"id": key} | verdict.to_dict()).encode() + b"\n")

        return scorer.score(replies, write)


def _offer(report: RunReport, contract: Contract) -> list[str]:
    looser = declared_only(contract, report.looser_comparisons)
    flags = " ".join(f"--compare {shlex.quote(f'{path}={how}')}" for path, how in looser.items())
    sentence = _("To score again with the looser comparison, add: %(flags)s")
    return [sentence % {"flags": flags}] if flags else []


def _refuse_to_overwrite(targets: list[Path | None], *inputs: Path | None) -> None:
    written = [target for target in targets if target]
    if len({target.resolve() for target in written}) < len(written):
        raise InputError(_("%(file)s: is named for two results") % {"file": written[0]})
    for target in written:
        for path in filter(None, inputs):
            # A file that cannot be reached is reported when it is opened.
            with suppress(OSError):
                if target.is_file() and target.samefile(path):
                    cause = _("%(file)s: is one of the inputs; write to another file")
                    raise InputError(cause % {"file": target})
