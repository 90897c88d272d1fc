from annotate.db.chunks import CHUNK_SIZE
from annotate.domain import access
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.projects import configuration
from annotate.jobs import runner
from tests.support import cast
from tests.support.steps import correct, queue_import, set_overlap, stage_of, texts


def overlaps(project):
    return set(project.documents.values_list("overlap", "open_seats"))


def test_raising_it_opens_seats_but_leaves_gold_alone(project, first, second, manager):
    done, waiting = cast.add_documents(project, "One", "Two")
    for member in first, second, first:
        cast.answer(member, meeting_city="Lyon")

    set_overlap(manager, 3)

    assert stage_of(done) == "gold"
    assert cast.record_of(waiting).document.open_seats == 2


def test_lowering_it_to_one_makes_single_gold_and_frees_the_other(document, first, second, manager):
    cast.answer(first, meeting_city="Lyon")
    seat = claim_next(second)

    set_overlap(manager, 1)

    assert cast.record_of(document).document.gold.source == "single"
    assert correct(seat, meeting_city="Paris").kind == "late"


def test_lowering_it_keeps_the_earliest_seats(document, first, second, reviewer, manager):
    set_overlap(manager, 3)
    for member in first, second, reviewer:
        claim_next(member)

    set_overlap(manager, 2)

    states = document.seats.order_by("pk").values_list("state", flat=True)
    assert list(states) == ["held", "held", "released"]


def test_lowering_it_does_not_let_someone_settle_their_own_dispute(document, first, manager):
    set_overlap(manager, 3)
    cast.answer(first, meeting_city="Lyon")
    cast.answer(manager, meeting_city="Paris")

    set_overlap(manager, 1)

    assert stage_of(document) == "disputed"
    assert not access.may_adjudicate(manager, document)


def test_other_settings_start_no_job(project, document, manager):
    project.name = "ACME"

    assert configuration.save_settings(manager, project) is None


def test_a_change_during_an_import_reaches_its_documents(project, manager):
    job = queue_import(project, "documents", texts(3))

    runner.run(job.pk, lambda _phase, done, _total: done == 0 and set_overlap(manager, 3))

    assert overlaps(project) == {(3, 3)}


def test_a_change_that_is_undone_as_its_job_starts_leaves_no_trace(project, manager):
    cast.upload(project, "documents", texts(CHUNK_SIZE + 1))
    project.overlap = 3
    job = configuration.save_settings(manager, project)

    runner.run(job.pk, lambda _phase, done, _total: done == 0 and set_overlap(manager, 2))

    assert overlaps(project) == {(2, 2)}
