"""The same work on Cotejo and on Label Studio, one server after the other, both on SQLite."""

from collections import Counter
from dataclasses import dataclass
from itertools import cycle
from statistics import median

from tests.benchmarks.speed import cotejo
from tests.benchmarks.speed.browser import at_the_screen
from tests.benchmarks.speed.figures import Baseline, Better, Figure, NoTarget
from tests.benchmarks.speed.measurements import require
from tests.benchmarks.speed.payslips import FIELDS, Payslip
from tests.benchmarks.speed.peers import label_studio
from tests.benchmarks.speed.plan import announce


@dataclass(frozen=True)
class Taken:
    samples: list[float]
    counted: dict[str, int]


def measure(plan):
    many, some = range(plan.size(100_000)), range(plan.size(10_000))

    def on(serving):
        with serving(plan) as server:
            return _queue(server, many, plan) | _finished_work(server, some)

    ours, theirs = on(cotejo.serving), on(label_studio.serving) if plan.peers else None
    for key, work, unit, target in [
        ("submit", f"Submit and get the next document, at {len(many):,}", "ms", Better(10)),
        ("screen", "Submit until the next document is on screen", "ms", Better(15)),
        ("ready", "Submit until the next form takes input", "ms", NoTarget()),
        ("list", f"A page of the document list, at {len(many):,}", "ms", Better(3)),
        ("import", f"Import {len(many):,} documents", "s", Better(3)),
        ("memory", f"Import {len(many):,} documents: memory", "MiB", Better(4, "smaller")),
        ("outputs", f"Import {len(some):,} outputs, which Cotejo judges", "s", Better(5)),
        ("export", f"Export {len(some):,} doubly annotated documents", "s", Better(15)),
    ]:
        peer = theirs and Baseline.median_of(label_studio.Server.name, theirs[key].samples)
        yield Figure(work, median(ours[key].samples), unit, target, peer, **vars(ours[key]))


def _queue(server, numbers, plan):
    announce(f"{server.name}: importing {len(numbers):,} documents")
    project, documents = server.new_project("queue"), {"documents": len(numbers)}
    imported = project.import_documents(numbers)
    listing = plan.series(lambda: project.list_documents(numbers))

    announce(f"{server.name}: submitting")
    for annotator in project.annotators:
        annotator.begin()
    # Turn by turn, so that half the answers are a document's first and half its second.
    turns = cycle(project.annotators)
    submitting = plan.series(lambda: next(turns).submit())
    over_http = _stored_answers(project)

    announce(f"{server.name}: submitting in a browser")
    with at_the_screen(project.annotators[0]) as submit:
        on_screen, ready = map(list, zip(*plan.series(submit), strict=True))
    in_browser = {"answers": _stored_answers(project) - over_http}
    return {
        "import": Taken([imported.seconds], documents),
        "memory": Taken([imported.mebibytes], documents),
        "list": Taken(listing, documents),
        "submit": Taken(submitting, {"answers": over_http}),
        "screen": Taken(on_screen, in_browser),
        "ready": Taken(ready, in_browser),
    }


def _stored_answers(project):
    stored = project.count_answers()
    require("Stored answers", stored, sum(len(person.answered) for person in project.annotators))
    return stored


def _finished_work(server, numbers):
    announce(f"{server.name}: exporting {len(numbers):,} documents, and importing their outputs")
    project, slips = server.new_project("finished"), [*map(Payslip, numbers)]
    project.import_annotated(numbers)
    exported, texts, answers = project.export()
    assert sorted(texts) == sorted(slip.text for slip in slips), "The export's texts differ"
    given = [slip.answer for slip in slips] * 2
    assert _tally(answers) == _tally(given), "The export's answers differ"
    judged = project.import_outputs(numbers)
    return {
        "export": Taken([exported.seconds], {"documents": len(texts), "answers": len(answers)}),
        "outputs": Taken([judged.seconds], {"verdicts": len(numbers)}),
    }


def _tally(answers):
    return Counter(tuple(answer[name] for name in FIELDS) for answer in answers)
