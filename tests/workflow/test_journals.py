import pytest

from annotate.domain import access
from annotate.domain.blindness.openings import StillSealedError
from annotate.domain.model_runs import journals, plans
from annotate.domain.model_runs.coverage import Coverage
from annotate.domain.model_runs.plans import RunRequest
from annotate.jobs import runner
from annotate.models import Exposure, Opening
from tests import cast


def test_a_journal_that_stays_sealed_ends_nobodys_blindness(project, manager):
    cast.upload(project, "documents", [{"id": "d1", "text": "In Madrid", "split": "test"}])
    plan = plans.start(manager, RunRequest("A", coverage=Coverage(split="all", only_gold=False)))
    runner.run(plan.job_id)
    document = project.documents.get()

    with pytest.raises(StillSealedError):
        journals.may_read(manager, plan.run, document, warned=True)

    assert access.may_answer(manager, document)
    assert (Exposure.objects.count(), Opening.objects.count()) == (0, 0)
