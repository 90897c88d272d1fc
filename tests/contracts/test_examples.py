import pytest

from annotate.domain import bulk_actions
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.contracts import examples
from extraction.errors import InputError
from extraction.statistics import Rate
from tests.support import cast
from tests.support.steps import correct, stage_of
from tests.support.versions import TEXT, both, revise, schema


@pytest.fixture
def project(db):
    return cast.new_project(schema(city=TEXT))


@pytest.fixture
def seats(document, first, second):
    return both(first, second, city="Lyon")


def shown(project):
    return [(e.field.name, e.entry.value, e.explanation) for e in examples.for_guidelines(project)]


def test_an_example_follows_a_rename_and_is_never_asked_again(
    project, document, seats, first, manager
):
    examples.add(manager, document, "city", "Not the office")

    revise(manager, schema(town=TEXT, host=TEXT), {"town": "city"})

    assert (shown(project), claim_next(first)) == ([("town", "Lyon", "Not the office")], None)


def test_an_example_lapses_with_its_meaning_and_goes_to_the_reviewer(
    project, document, seats, manager
):
    examples.add(manager, document, "city", "Not the office")

    revise(manager, schema(city=TEXT), again=["city"])

    assert (shown(project), stage_of(document)) == ([], "disputed")


def test_an_example_lapses_when_its_gold_is_corrected(project, document, seats, manager):
    examples.add(manager, document, "city", "Not the office")
    cast.decide(manager, document, city="Paris")

    assert shown(project) == []


def test_nobody_is_blind_to_it_even_once_it_is_removed(project, document, seats, manager):
    examples.add(manager, document, "city", "Not the office")
    examples.remove(manager, examples.for_guidelines(project)[0].pk)

    assert (shown(project), correct(seats[0], city="Paris").is_blind) == ([], False)


def test_a_held_out_document_cannot_be_an_example(project, document, seats, manager):
    bulk_actions.set_split(manager, project.documents.all(), "test")

    with pytest.raises(InputError, match="held-out"):
        examples.add(manager, document, "city", "Not the office")


def test_an_example_cannot_be_held_out(project, document, seats, manager):
    examples.add(manager, document, "city", "Not the office")

    assert bulk_actions.set_split(manager, project.documents.all(), "test") == Rate(0, 1)


def test_a_document_without_gold_cannot_be_an_example(document, first, manager):
    cast.answer(first, city="Lyon")

    with pytest.raises(InputError, match="has gold"):
        examples.add(manager, document, "city", "Not the office")
