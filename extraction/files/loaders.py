"""Read whole files into memory, for the commands that have no database."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from extraction.agreement.report import AgreementReport, measure_agreement
from extraction.agreement.status import Thresholds
from extraction.answers import Entries, as_answer, unlabelled
from extraction.contract.contract import Contract
from extraction.files.duplicates import repeated_id
from extraction.files.labels import read_annotations, read_references
from extraction.files.lines import DocumentLine, OutputLine
from extraction.files.source import Source
from extraction.jsontext import Json
from extraction.verdicts.syntax import Reply

_Content = TypeVar("_Content")


@dataclass(slots=True)
class Text:
    text: str | None
    family: str
    split: str
    group: str = ""


@dataclass(slots=True)
class Reference:
    answer: dict[str, Json]
    unlabelled: list[str]
    document: Text
    task_status: str | None


def load_documents(source: Source) -> dict[str, Text]:
    lines = source.records(DocumentLine)
    return _by_id(
        source,
        ((n, line.id, Text(line.text, line.family, line.split, line.group)) for n, line in lines),
    )


class Replies(dict[str, Reply]):
    name = ""
    is_scripted = False
    has_raw_text = True


def load_outputs(source: Source, contract: Contract | None = None) -> Replies:
    """The contract is needed for outputs that come as fields, and not as raw text."""
    replies = Replies()
    replies.name = source.name

    def read() -> Iterable[tuple[int, str, Reply]]:
        for number, line in source.records(OutputLine, contract):
            replies.is_scripted |= line.is_scripted
            yield number, line.id, line.reply

    replies.update(_by_id(source, read()))
    replies.has_raw_text = source.has_raw_text
    return replies


def load_references(
    source: Source, contract: Contract, renames: Mapping[str, str]
) -> dict[str, Reference]:
    references = (
        (
            read.number,
            read.line.id,
            Reference(
                as_answer(contract, read.entries),
                unlabelled(contract, read.entries),
                Text(
                    read.line.text,
                    read.line.family,
                    "test" if read.line.split == "test" else "dev",
                    read.line.group,
                ),
                read.line.task_status,
            ),
        )
        for read in read_references(source, contract, renames)
        if not read.faults
    )
    return _by_id(source, references)


def agreement_in(source: Source, contract: Contract, renames: Mapping[str, str]) -> AgreementReport:
    documents: dict[str, dict[str, Entries]] = {}
    for read in read_annotations(source, contract, renames):
        answers = documents.setdefault(read.line.id, {})
        if answers.setdefault(read.line.annotator, read.entries) != read.entries:
            source.reject(read.number, repeated_id(read.line.id))
    # Each document is freed once it is counted, to keep memory low.
    return measure_agreement(contract, map(documents.pop, list(documents)), Thresholds())


def _by_id(source: Source, lines: Iterable[tuple[int, str, _Content]]) -> dict[str, _Content]:
    found: dict[str, _Content] = {}
    for number, key, content in lines:
        if found.setdefault(key, content) != content:
            source.reject(number, repeated_id(key))
    return found
