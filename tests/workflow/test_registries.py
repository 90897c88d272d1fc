import pytest

from annotate.models import Plan
from annotate.reports.coverage import Coverage
from annotate.workflow import planning, registries, running
from annotate.workflow.planning import RunRequest
from extraction import InputError
from extraction.loop.settings import Policy
from tests import cast


def test_a_run_never_goes_on_without_the_registry_it_began_with(project, manager, tmp_path):
    table = tmp_path / "rooms.csv"
    table.write_text("room,city\n007,Porto\n")
    rooms = registries.add(project, "rooms", table, table.name)
    cast.add_documents(project, "In room 007")
    asked = RunRequest("A", coverage=Coverage(only_gold=False), registries=[rooms])
    plan = planning.start(manager, asked)
    with pytest.raises(InputError, match="A run is using"):
        registries.remove(rooms)
    planning.cancel(plan)
    running.run(plan.job_id)

    registries.remove(rooms)
    registries.add(project, "rooms", table, table.name)

    with pytest.raises(InputError, match="has been removed: rooms"):
        planning.resume(manager, plan, Policy())
    assert Plan.objects.get().state == "cancelled"
