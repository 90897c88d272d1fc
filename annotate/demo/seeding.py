"""Build the demo through the real workflow, and stop part-way so that every page has work."""

from collections.abc import Iterable
from random import Random

from annotate.demo import samples
from annotate.demo.cast import CAST
from annotate.demo.samples import Sample
from annotate.models import Batch, Document, Membership, Project, Review, Role
from annotate.reports import records
from annotate.starters import starter
from annotate.workflow import (
    accounts,
    adjudication,
    answering,
    assignment,
    projects,
    reviewing,
    running,
)
from annotate.workflow.importing import request as importing
from annotate.workflow.transactions import writing
from extraction import jsontext
from extraction.answers import Entries, Entry, State
from extraction.jsontext import Json


def seed() -> None:
    """Only an empty demo is filled, so what a visitor did is still there next time."""
    draw = Random(2026)
    with writing():
        if Project.objects.exists():
            return
        for name, role in CAST.items():
            accounts.add_user(name, is_administrator=role == Role.MANAGER)
        _build("meetings", "meeting", list(samples.meetings(draw)), draw)
        _build("payslips", "payslip", list(samples.payslips(draw)), draw)


def _build(slug: str, template: str, cases: list[Sample], draw: Random) -> None:
    project = projects.create(slug, starter(template))
    first, second, reviewer, manager = (
        accounts.set_role(project, accounts.account(name), role) for name, role in CAST.items()
    )
    documents = ({"id": case.key, "text": case.text, "family": case.family} for case in cases)
    _upload(manager, Batch.Kind.DOCUMENTS, documents)
    doubly_answered = len(cases) * 3 // 4
    for number, case in enumerate(cases[: doubly_answered + 3]):
        _answer(first, _entries(case.answer))
        if number < doubly_answered:
            _answer(second, _second_opinion(case, number))
    _settle_some(reviewer, {case.key: case for case in cases})
    for name, sloppiness in (
        ("Made-up outputs, first prompt", 0.5),
        ("Made-up outputs, second prompt", 0.2),
    ):
        outputs = [{"id": case.key, "output": _output(case, sloppiness, draw)} for case in cases]
        _upload(manager, Batch.Kind.OUTPUTS, outputs, run=name)
    run = project.runs.earliest("pk")
    for verdict in run.verdicts.order_by("document")[:6]:
        reviewing.review(reviewer, run, verdict.document, Review.Kind.CONFIRMED, shown=verdict.mark)


def _second_opinion(case: Sample, number: int) -> Entries:
    if case.is_ambiguous and number % 5 != 0:
        doubt = Entry(State.AMBIGUOUS, note="There are two meetings, in two cities.")
        return dict.fromkeys(case.answer, doubt)
    slips = not case.family and number % 9 == 4
    return _entries(case.misreading if case.is_ambiguous or slips else case.answer)


def _settle_some(reviewer: Membership, cases: dict[str, Sample]) -> None:
    disputed = reviewer.project.documents.filter(stage=Document.Stage.DISPUTED).order_by("pk")
    for record in records.load(reviewer.project, list(disputed[:2])):
        case = cases[record.document.key]
        if case.is_ambiguous:
            note = "The guidelines do not say which meeting is meant."
            adjudication.settle(
                reviewer, record.document, record.mark, {}, at_fault=case.answer, note=note
            )
        else:
            adjudication.settle(reviewer, record.document, record.mark, _entries(case.answer))


def _output(case: Sample, sloppiness: float, draw: Random) -> str:
    right = jsontext.dumps(case.answer)
    if draw.random() > sloppiness:
        return right
    faults = [
        *[jsontext.dumps(case.misreading)] * 4,
        f"```json\n{right}\n```",
        right[: len(right) * 2 // 3],
        jsontext.dumps(case.answer | {"confidence": "high"}),
        "I found this: " + ", ".join(map(jsontext.display, case.answer.values())),
    ]
    return draw.choice(faults)


def _entries(answer: dict[str, Json]) -> Entries:
    return {name: Entry.of(value) for name, value in answer.items()}


def _answer(annotator: Membership, entries: Entries) -> None:
    if seat := assignment.claim_next(annotator):
        answering.submit(seat, entries)


def _upload(manager: Membership, kind: Batch.Kind, lines: Iterable[Json], run: str = "") -> None:
    path = importing.keep_upload(jsontext.dumps(line).encode() + b"\n" for line in lines)
    asked = importing.ImportRequest(kind=kind, path=path, file_name=f"sample-{kind}.jsonl", run=run)
    running.run(importing.queue(manager.project, manager, asked).pk)
