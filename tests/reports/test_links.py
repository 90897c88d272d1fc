"""Every figure of a report leads to as many documents as it counts."""

import pytest

from annotate.domain.runs import comparisons, reports
from annotate.domain.verdicts import runs
from extraction import Contract
from extraction.files import loaders
from extraction.files.gold_set import GoldSet
from extraction.files.source import open_source
from tests import cast
from tests.workflow.acting import add_run

EXAMPLE = cast.CASES / "worked-example"


def lines(name):
    return (EXAMPLE / f"{name}.jsonl").read_bytes().splitlines()


def figures(*tables):
    cells = (cell for table in tables for row in table.rows for cell in row.cells)
    return [(cell.filters, int(cell.text.split()[0])) for cell in cells if cell.filters]


@pytest.fixture
def both(project):
    cast.upload(project, "documents", lines("documents"))
    cast.upload(project, "references", lines("references"))
    later = lines("outputs")[10:]
    return add_run(project, lines("outputs"), "a"), add_run(project, later, "b", repair=True)


def test_figures_match_their_documents_and_the_score_from_files(both):
    a, b = both
    outline, comparison = reports.report(a).outline, comparisons.compare(a, b)

    causes = figures(outline.tables[0])
    assert [(f, runs.verdicts(a, **f).count()) for f, _count in causes] == causes
    assert [runs.verdicts(a, **text.filters).count() for text in outline.advice] == [30, 13, 3, 21]
    assert runs.verdicts(a, missed="meeting_city").count() == 75 - 37
    changes = figures(comparison.outline.summary, *comparison.outline.tables)
    assert len(changes) == 4 * 7
    assert [(f, comparisons.documents(a, b, **f).count()) for f, _count in changes] == changes

    contract = Contract.load(cast.CASES / "contracts/meeting.json")
    with open_source(EXAMPLE / "references.jsonl") as source:
        references = loaders.load_references(source, contract, {})
    with open_source(EXAMPLE / "documents.jsonl") as source:
        gold = GoldSet(contract, references, loaders.load_documents(source))
    with open_source(EXAMPLE / "outputs.jsonl") as source:
        from_files = gold.score(loaders.load_outputs(source), lambda *_: None)
    assert from_files.to_dict() == reports.report(a).automatic.to_dict()
