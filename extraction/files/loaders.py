"""Read whole files into memory, for the commands that have no database."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from extraction.agreement import clusters
from extraction.agreement.measuring import measure_in_clusters
from extraction.agreement.report import AgreementReport
from extraction.agreement.status import Thresholds
from extraction.answers import Said, as_answer, entries_in, unlabelled
from extraction.contract.contract import Contract
from extraction.files.duplicates import repeated_id
from extraction.files.labels import LabelReader, Remarks, read_annotations
from extraction.files.lines import DocumentLine, OutputLine, ReferenceLine
from extraction.files.source import Source
from extraction.jsontext import Json
from extraction.parallel import Pipeline
from extraction.verdicts.syntax import Reply

_Content = TypeVar("_Content")
_Lines = list[tuple[int, ReferenceLine]]
# The answer, what is unlabelled, and remarks. None is for a line that stands as it is.
_Read = tuple[dict[str, Json], list[str], Remarks] | None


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
    # See `LabelReader.is_whole`.
    is_whole: bool = field(default=False, compare=False)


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


def load_outputs(
    source: Source, contract: Contract | None = None, *, with_confidence: bool = False
) -> Replies:
    """The contract is needed for outputs that come as fields, and not as raw text."""
    replies = Replies()
    replies.name = source.name

    def read() -> Iterable[tuple[int, str, Reply]]:
        for number, line in source.records(OutputLine, contract):
            replies.is_scripted |= line.is_scripted
            # Confidences can take more memory than the outputs themselves.
            yield number, line.id, line.reply if with_confidence else line.plain_reply

    replies.update(_by_id(source, read()))
    replies.has_raw_text = source.has_raw_text
    return replies


class References(dict[str, Reference]):
    # See `ReferenceLine.waiting`. Of several exports in one file, the most that any says.
    waiting: Counter[str]
    # See `AnswerLine.neighbour`. A line that repeats another does not lift its mark.
    neighbours: dict[str, str]


def load_references(
    source: Source, contract: Contract, renames: Mapping[str, str], processes: int = 1
) -> References:
    reader = LabelReader.of(source, contract, source.plan(ReferenceLine, contract, renames))
    found = References()
    found.waiting, found.neighbours = Counter(), {}

    def read(line: ReferenceLine) -> _Read:
        if reader.is_whole(line):
            return None
        entries, remarks = reader.entries_of(line, {})
        return as_answer(contract, entries), unlabelled(contract, entries), remarks

    def take(lines: _Lines, results: list[_Read]) -> None:
        for (number, line), result in zip(lines, results, strict=True):
            answer, left, remarks = result or (line.answer, [], None)
            if remarks:
                reader.report(number, remarks)
                if remarks.faults:
                    continue
            if line.provenance:
                found.waiting |= Counter(line.waiting)
                if line.neighbour:
                    found.neighbours[line.id] = line.neighbour
            split = "test" if line.split == "test" else "dev"
            document = Text(line.text, line.family, split, line.group)
            reference = Reference(answer, left, document, line.task_status, result is None)
            _keep(source, found, number, line.id, reference)

    with Pipeline(lambda lines: [read(line) for _n, line in lines], take, processes) as pipeline:
        source.before_reject = pipeline.drain
        for record in source.records(ReferenceLine, contract, renames):
            pipeline.put(record)
    source.before_reject = None
    reader.add_notices()
    return found


def agreement_in(
    source: Source,
    contract: Contract,
    renames: Mapping[str, str],
    texts: Mapping[str, Text] | None = None,
    processes: int = 1,
) -> AgreementReport:
    documents: dict[str, dict[str, Said]] = {}
    cluster_by_key: dict[str, str | None] = {}
    for read in read_annotations(source, contract, renames, processes):
        line = read.line
        if line.prefilled:
            continue
        if line.related_by:
            cluster_by_key[line.id] = line.related_by
        first = documents.setdefault(line.id, {}).setdefault(line.annotator, read.said)
        if first is not read.said and entries_in(first) != read.entries:
            source.reject(read.number, repeated_id(line.id))
    for key, each in (texts or {}).items():
        cluster_by_key[key] = clusters.cluster_of(each.group, each.text)
    related = clusters.shared(cluster_by_key.items())
    # Each document is freed once it is counted, to keep memory low.
    counted = ((documents.pop(key), related.get(key)) for key in list(documents))
    return measure_in_clusters(contract, counted, Thresholds())


def _by_id(source: Source, lines: Iterable[tuple[int, str, _Content]]) -> dict[str, _Content]:
    found: dict[str, _Content] = {}
    for number, key, content in lines:
        _keep(source, found, number, key, content)
    return found


def _keep(
    source: Source, found: dict[str, _Content], number: int, key: str, content: _Content
) -> None:
    first = found.setdefault(key, content)
    if first is not content and first != content:
        source.reject(number, repeated_id(key))
