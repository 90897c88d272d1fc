import pytest

from tests.journeys.workbench.bench import Bench


@pytest.fixture
def bench(visit):
    return lambda member, path="annotate/", **options: Bench(visit(member, path, **options))
