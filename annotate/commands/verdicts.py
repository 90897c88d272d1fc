"""Commands that judge files of outputs, with no database."""

import shlex
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from math import isnan
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from annotate.commands.common import printer, terminal
from annotate.commands.common.inputs import hints_of, load_contract, open_input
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
from extraction import Contract, InputError, Verdict, jsontext
from extraction.files import loaders
from extraction.files.gold_set import GoldSet, Outputs
from extraction.files.hints import Hints
from extraction.files.labels import parse_renames
from extraction.language import _
from extraction.reports import comparison_report, run_report
from extraction.revisions.looser_comparisons import declared_only, with_comparisons
from extraction.verdicts.report import RunReport

_MAX_FAILURES_LISTED = 1000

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
    contract = _contract(contract_file, comparisons)
    hints = hints_of(column, sheet, encoding, empty, model_version)
    gold = _gold_set(contract, references, documents, rename, skip_invalid, hints)
    replies = _outputs(outputs, contract, skip_invalid, hints)
    gold = _scoped(gold, repair, split, replies if sample else None)
    report, failures = _score(gold, replies, verdicts)
    caveats = [*_scripted({outputs: replies}), *gold.caveats(), *_overrides(comparisons)]
    outline = run_report.outline(report, contract, caveats)
    outline = outline.adding(_offer(report, contract), run_report.failures(failures, report))
    figures = report.to_dict() | {"split": split, "sample": sample, "scripted": replies.is_scripted}
    printer.deliver(outputs.name, outline, figures, html=html, as_json=as_json)
    rate = report.end_to_end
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
    contract = _contract(contract_file, comparisons)
    hints = hints_of(column, sheet, encoding, empty, model_version)
    gold = _gold_set(contract, references, documents, rename, skip_invalid, hints)
    a, b = (_outputs(path, contract, skip_invalid, hints) for path in (first, second))
    gold = _scoped(gold, repair, split, a.keys() & b.keys() if sample else None)
    report = gold.compare(a, b)
    names = (first.stem, second.stem) if first.stem != second.stem else (str(first), str(second))
    caveats = [*_scripted({first: a, second: b}), *gold.caveats(), *_overrides(comparisons)]
    outline = comparison_report.outline(report, contract, names, caveats)
    figures = report.to_dict() | {"repair": repair, "split": split, "sample": sample}
    printer.deliver(" → ".join(names), outline, figures, html=html, as_json=as_json)


def _contract(path: Path, comparisons: list[str] | None) -> Contract:
    pairs = [text.rpartition("=")[::2] for text in comparisons or []]
    if not all(path for path, _how in pairs):
        raise InputError(_("--compare takes FIELD=HOW, such as address=loose."))
    return with_comparisons(load_contract(path), dict(pairs))


def _gold_set(
    contract: Contract,
    references: Path,
    documents: Path | None,
    rename: list[str] | None,
    skip_invalid: bool,
    hints: Hints,
) -> GoldSet:
    with open_input(references, skip_invalid, hints) as source:
        expected = loaders.load_references(source, contract, parse_renames(rename or [], contract))
    if not expected:
        cause = _("%(file)s: has no references, so there is nothing to score")
        raise InputError(cause % {"file": references})
    if documents is None:
        return GoldSet(contract, expected)
    with open_input(documents, skip_invalid, hints, documents=True) as source:
        texts = loaders.load_documents(source)
    if lacking := len(expected.keys() - texts.keys()):
        notice = _("References with no document in %(file)s: %(count)d.")
        terminal.note(notice % {"file": documents, "count": lacking})
    return GoldSet(contract, expected, texts)


def _outputs(path: Path, contract: Contract, skip_invalid: bool, hints: Hints) -> loaders.Replies:
    with open_input(path, skip_invalid, hints) as source:
        return loaders.load_outputs(source, contract)


def _scoped(
    gold: GoldSet, repair: bool, split: str | None, sample: Iterable[str] | None
) -> GoldSet:
    keys = None if sample is None else frozenset(sample)
    scoped = replace(gold, repair=repair, split=split, sample=keys)
    if next(scoped.keys(), None) is None:
        raise InputError(
            _("No reference is in that split or sample, so there is nothing to score.")
        )
    return scoped


def _score(
    gold: GoldSet, replies: Outputs, verdicts: Path | None
) -> tuple[RunReport, dict[str, Verdict]]:
    failures: dict[str, Verdict] = {}
    with ExitStack() as stack:
        out = stack.enter_context(terminal.written_to(verdicts)) if verdicts else None

        def take(key: str, verdict: Verdict) -> None:
            if out:
                out.write(jsontext.dumps({"id": key} | verdict.to_dict()).encode() + b"\n")
            if not verdict.passed and len(failures) < _MAX_FAILURES_LISTED:
                failures[key] = verdict

        return gold.score(replies, take), failures


def _scripted(files: dict[Path, loaders.Replies]) -> list[str]:
    sentence = _("%(file)s is scripted: no model answered, so it measures no model.")
    return [sentence % {"file": path.name} for path, found in files.items() if found.is_scripted]


def _overrides(comparisons: list[str] | None) -> list[str]:
    sentence = _("Compared otherwise than the contract says: %(fields)s.")
    return [sentence % {"fields": ", ".join(comparisons)}] if comparisons else []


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
