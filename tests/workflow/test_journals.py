import pytest

from annotate import access
from annotate.models import Exposure, Opening
from annotate.reports.coverage import Coverage
from annotate.workflow import journals, planning, running
from annotate.workflow.opening import StillSealedError
from annotate.workflow.planning import RunRequest
from tests import cast


def test_a_journal_that_stays_sealed_ends_nobodys_blindness(project, manager):
    cast.upload(project, "documents", [{"id": "d1", "text": "In Madrid", "split": "test"}])
    plan = planning.start(manager, RunRequest("A", coverage=Coverage(split="all", only_gold=False)))
    running.run(plan.job_id)
    document = project.documents.get()

    with pytest.raises(StillSealedError):
        journals.may_read(manager, plan.run, document, warned=True)

    assert access.may_answer(manager, document)
    assert (Exposure.objects.count(), Opening.objects.count()) == (0, 0)
