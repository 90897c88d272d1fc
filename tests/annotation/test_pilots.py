import pytest

from annotate.domain.agreement.figures import pilot_agreement
from annotate.domain.annotation import pilots
from annotate.domain.annotation.assignment import claim_next
from extraction.errors import InputError
from tests.support import cast
from tests.support.steps import correct, set_overlap, texts
from tests.support.versions import TEXT, revise, schema


@pytest.fixture
def project(db):
    return cast.new_project(schema(city=TEXT))


@pytest.fixture(autouse=True)
def _documents(project):
    families = "aaaaaabbc"
    lines = [line | {"family": f} for line, f in zip(texts(9), families, strict=True)]
    cast.upload(
        project, "documents", [*lines, {"id": "t", "text": "Held", "family": "d", "split": "test"}]
    )


def answer_all(member):
    answered = set()
    while seat := claim_next(member):
        correct(seat, city="Lyon")
        answered.add(seat.document)
    return answered


def test_a_pilot_is_spread_over_families_and_leaves_held_out_documents(project):
    pilot = pilots.start(project, 5)

    assert sorted(document.family for document in pilot.documents.all()) == list("aabbc")


def test_nothing_else_is_offered_until_it_ends(project, first):
    pilot = pilots.start(project, 3)
    assert answer_all(first) == set(pilot.documents.all())

    pilots.end(project)
    assert len(answer_all(first)) == 7


def test_a_new_pilot_takes_fresh_documents_and_has_its_own_figures(project, first, second, manager):
    cast.answer(first, city="Lyon")
    earlier = pilots.start(project, 3)
    answer_all(first)
    answer_all(second)
    revise(manager, schema(city=TEXT), again=["city"])

    later = pilots.start(project, 50)

    assert len(answer_all(first)) == later.documents.count() == 5
    assert [pilot_agreement(pilot).fields[0].n for pilot in (earlier, later)] == [3, 0]
    with pytest.raises(InputError, match="No unanswered document is left"):
        pilots.start(project, 1)


def test_a_pilot_needs_two_annotators(project, manager):
    set_overlap(manager, 1)

    with pytest.raises(InputError, match="two annotators"):
        pilots.start(project, 3)
