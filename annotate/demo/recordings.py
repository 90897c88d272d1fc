"""Two runs of a real model on the meeting task, replayed from their journals."""

from pathlib import Path

from annotate.domain.model_runs import execution, plans
from annotate.jobs import queue
from annotate.models import Job, Membership, Plan, Step
from extraction import jsontext
from extraction.jsontext import Json
from extraction.loop import steps
from extraction.loop.journal_file import digest
from extraction.loop.protocol import Request, Response
from extraction.loop.settings import Settings

# SmolLM2-135M-Instruct on llama.cpp. `tests/record_demo.py` writes these.
FOLDER = Path(__file__).parent / "recorded"


class _Silence:
    def send(self, request: Request) -> Response:
        raise LookupError("The recording has no reply to this request; record it again.")


def replay_all(manager: Membership) -> None:
    for path in sorted(FOLDER.glob("*.jsonl")):
        about, *lines = map(jsontext.loads, path.read_text("utf-8").rstrip("\n").split("\n"))
        settings = Settings.model_validate(about["settings"])
        asked = plans.RunRequest(about["name"], about["server"], about["model"], settings)
        _replay(plans.start(manager, asked), lines)


def _replay(plan: Plan, lines: list[Json]) -> None:
    """With its journal already full, the job takes the run up as it would after a crash."""
    lease = queue.claim(plan.job_id)
    assert lease
    execution.list_trials(lease, plan)
    trials = {
        (t.key, digest(t.document.text)): t for t in plan.run.trials.select_related("document")
    }
    Step.objects.bulk_create(
        Step(
            run=plan.run,
            trial=trials[line["id"], line["text"]],
            number=line["step"]["number"],
            **Step.columns_of(steps.Step.from_dict(line["step"])),
        )
        for line in lines
    )
    execution.answer_documents(lease, _Silence())
    lease.update(state=Job.State.DONE)
