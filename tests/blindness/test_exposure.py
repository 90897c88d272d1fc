import pytest

from annotate.domain import access
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.blindness import exposure
from annotate.domain.blindness.openings import StillSealedError
from annotate.domain.model_runs import journals, plans
from annotate.domain.model_runs.coverage import Coverage
from annotate.domain.model_runs.plans import RunRequest
from annotate.jobs import runner
from annotate.models import Exposure, Opening
from tests.support import cast
from tests.support.steps import correct


def test_a_journal_that_stays_sealed_ends_nobodys_blindness(project, manager):
    cast.upload(project, "documents", [{"id": "d1", "text": "In Madrid", "split": "test"}])
    plan = plans.start(manager, RunRequest("A", coverage=Coverage(split="all", only_gold=False)))
    runner.run(plan.job_id)
    document = project.documents.get()

    with pytest.raises(StillSealedError):
        journals.may_read(manager, plan.run, document, warned=True)

    assert access.may_answer(manager, document)
    assert (Exposure.objects.count(), Opening.objects.count()) == (0, 0)


def test_looking_at_answers_needs_a_warning_and_gives_up_the_seat(document, first, reviewer):
    cast.answer(first, meeting_city="Lyon")
    seat = claim_next(reviewer)
    with pytest.raises(exposure.StillBlindError):
        exposure.look(reviewer, document)

    exposure.look(reviewer, document, warned=True)

    assert claim_next(reviewer) is None
    assert correct(seat, meeting_city="Lyon").kind == "late"
    assert cast.record_of(document).document.open_seats == 1


def test_reading_an_untouched_document_costs_nothing(document, reviewer):
    exposure.look(reviewer, document)

    assert claim_next(reviewer).document == document
