import pytest

from annotate.domain.model_runs import plans, registries
from annotate.domain.model_runs.coverage import Coverage
from annotate.domain.model_runs.plans import RunRequest
from annotate.jobs import runner
from annotate.models import Plan
from extraction import InputError
from extraction.loop.settings import Policy
from tests import cast


def test_a_run_never_goes_on_without_the_registry_it_began_with(project, manager, tmp_path):
    table = tmp_path / "rooms.csv"
    table.write_text("room,city\n007,Porto\n")
    rooms = registries.add(project, "rooms", table, table.name)
    cast.add_documents(project, "In room 007")
    asked = RunRequest("A", coverage=Coverage(only_gold=False), registries=[rooms])
    plan = plans.start(manager, asked)
    with pytest.raises(InputError, match="A run is using"):
        registries.remove(rooms)
    plans.cancel(plan)
    runner.run(plan.job_id)

    registries.remove(rooms)
    registries.add(project, "rooms", table, table.name)

    with pytest.raises(InputError, match="has been removed: rooms"):
        plans.resume(manager, plan, Policy())
    assert Plan.objects.get().state == "cancelled"
