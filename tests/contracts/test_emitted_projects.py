"""Projects whose contracts were written by other tools."""

import json

import pytest

from annotate.domain.model_runs import plans
from annotate.domain.model_runs.coverage import Coverage
from annotate.jobs import runner
from annotate.models import ModelServer, Role
from extraction import evaluate
from extraction.loop.settings import Policy, Settings
from tests.support import cast
from tests.support.contracts import NUMBER, TEXT, list_of, object_of, write_lines
from tests.support.pages import client_of, url
from tests.support.stand_in import says
from tests.support.steps import export_bytes, exported, import_bytes

ROWS = list_of(object_of(name=TEXT, price=NUMBER))
ANVIL = [{"name": "Anvil", "price": 2}]
PAGES = "home", "contract", "contract-edit", "contract-source", "agreement", "runs"


def with_references(contract, *answers, slug="acme"):
    project = cast.new_project(contract, slug=slug)
    cast.add_documents(project, *(f"An anvil, number {n}." for n in range(len(answers))))
    lines = [{"id": f"d{n}", "answer": answer} for n, answer in enumerate(answers, 1)]
    cast.upload(project, "references", lines)
    return project


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_bare_lists_are_imported_judged_and_exported(db, file_format):
    project = with_references(ROWS, ANVIL, [])
    copy = cast.new_project(ROWS, slug="copy")
    outputs = [{"id": "d1", "output": ANVIL}, {"id": "d2", "output": json.dumps(ANVIL)}]

    cast.upload(project, "outputs", outputs, run="first")
    import_bytes(copy, "documents", export_bytes(project, "documents"))
    import_bytes(copy, "references", export_bytes(project, "gold", file_format))

    verdicts = project.runs.get().verdicts.order_by("document__key")
    assert [verdict.fidelity for verdict in verdicts] == [True, False]
    assert [line["answer"] for line in exported(copy, "gold")] == [{"items": ANVIL}, {"items": []}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("keyed.json", {"d1": ANVIL, "d2": []}),
        ("beside.json", [{"id": "d1", "items": ANVIL}, {"id": "d2", "items": []}]),
        ("column.csv", 'id,items\nd1,"[{""name"": ""Anvil"", ""price"": 2}]"\nd2,'),
    ],
)
def test_lists_are_read_from_files_of_any_shape(tmp_path, name, content):
    path, lists = write_lines(tmp_path / name, content), {"d1": ANVIL, "d2": []}

    for sides in (path, lists), (lists, path):
        assert evaluate(ROWS, *sides).to_dict()["end_to_end"]["passed"] == 2


@pytest.mark.parametrize(("constrained", "reply"), [(False, ANVIL), (True, {"items": ANVIL})])
def test_a_model_run_gives_the_bare_list(db, stand_in, constrained, reply):
    project = with_references(ROWS, ANVIL)
    ModelServer.objects.create(name="local", url=stand_in.url)
    stand_in.will(says(json.dumps(reply)))
    asked = Settings(instructions="List them.", tools=False, constrained=constrained)
    request = plans.RunRequest("small", "local", "small", asked, Policy(), Coverage())

    plan = plans.start(cast.join(project, "Mary Major", Role.MANAGER), request)
    runner.run(plan.job_id)

    verdict = plan.run.verdicts.get()
    assert (json.loads(verdict.output.reply.text), verdict.fidelity) == (ANVIL, True)


@pytest.mark.parametrize("name", ["pydantic-tree", "pydantic-union", "zod-openapi30"])
def test_the_pages_open_on_an_emitted_contract(db, name):
    project = cast.new_project(name)
    cast.add_documents(project, "An anvil.")
    manager = cast.join(project, "Mary Major", Role.MANAGER)

    for page in (*PAGES, "annotate"):
        assert client_of(manager).get(url(manager, page), follow=True).status_code == 200


@pytest.mark.parametrize("stored", [{}, {"name": "receipt", "schema": object_of(shop=TEXT)}])
def test_a_stored_contract_that_would_now_be_refused_still_opens(db, stored):
    project = cast.new_project()
    cast.add_documents(project, "An anvil.")
    project.versions.update(schema=json.dumps(stored), identities={})
    manager = cast.join(project, "Mary Major", Role.MANAGER)

    for page in PAGES:
        assert client_of(manager).get(url(manager, page), follow=True).status_code == 200
