"""An installation with rows in every table and a file in every folder, made through the workflow.

One document carries MARKER wherever a document can leave a trace. A new table needs a step here.
"""

import hashlib
from contextlib import suppress

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.test import override_settings

from annotate.domain import bulk_actions
from annotate.domain.accounts import (
    idempotency_keys,
    identities,
    invitations,
    mail,
    passwords,
    recovery,
    roles,
    throttle,
    tokens,
    two_step,
    users,
)
from annotate.domain.adjudication import decisions
from annotate.domain.adjudication import drafts as decision_drafts
from annotate.domain.annotation import answers, drafts, pilots
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.contracts import drafts as contract_drafts
from annotate.domain.contracts import examples, tabs
from annotate.domain.exports import files
from annotate.domain.imports import originals, requests, uploads
from annotate.domain.imports.previews import PendingUpload
from annotate.domain.imports.requests import ImportRequest
from annotate.domain.model_runs import execution, plans, registries
from annotate.domain.model_runs.coverage import Coverage
from annotate.domain.model_runs.servers import save_server
from annotate.domain.projects.archive import archive_project
from annotate.domain.runs import held_out_scores, order_tests, reviews
from annotate.jobs import queue, runner
from annotate.jobs.leases import Lease
from annotate.models import Mail, ModelServer, Role
from extraction import Contract
from extraction.answers import Entry, State
from extraction.errors import InputError
from extraction.loop import Call, Script
from extraction.loop.settings import Settings
from extraction.originals.reader import Reading
from tests.support import cast
from tests.support.original_files import at, pdf
from tests.support.sign_in import code_from
from tests.support.steps import add_run, city, queue_import, reply
from tests.support.versions import TEXT, release, revise, schema

MARKER = "zqmarker"
KEY = f"{MARKER}-minutes"
_TEXT = f"ACME meets {MARKER} in Lyon.\nIts head office is in Paris."
_OTHERS = {
    "agreed": "ACME meets in Lima. Its head office is in Paris.",
    "imported": "ACME se reúne en A Coruña. La sede está en Madrid.",
    "held": "ACME meets in Quito.",
}


def tables():
    """Cotejo's own, and those of allauth's that it fills."""
    own = apps.get_app_config("annotate").get_models(include_auto_created=True)
    return [*own, Authenticator, SocialAccount]


def build():
    """Returns the project `acme`'s manager, who is an administrator too."""
    users.add_user("Mary Major", is_administrator=True)
    project = cast.new_project(schema(meeting_city=TEXT), name="Meetings")
    manager = cast.join(project, "Mary Major", Role.MANAGER)
    reviewer = cast.join(project, "Richard Roe", Role.REVIEWER)
    marked = _add_documents(manager)
    _annotate(manager, reviewer, marked)
    _score(manager, reviewer, marked)
    _extract(manager)
    _leave_files(manager)
    _leave_work_open(manager, reviewer)
    shelved = cast.new_project("payslip", slug="payslips")
    cast.add_documents(shelved, cast.PAYSLIP_TEXT)
    cast.upload(shelved, "references", [{"id": "d1", "answer": cast.PAYSLIP}])
    archive_project(shelved.members.get())
    return manager


def _add_documents(manager):
    project = manager.project
    line = {"id": KEY, "text": _TEXT, "family": MARKER, "group": MARKER, "source": MARKER}
    cast.upload(project, "documents", [line], manager)
    cast.upload(project, "documents", [{"id": k, "text": t} for k, t in _OTHERS.items()], manager)
    lines = "\n".join(at(50, 800 - 12 * n, line) for n, line in enumerate(_TEXT.split("\n")))
    for name, content in {f"{KEY}.pdf": lines, "scan.pdf": at(50, 800, "ACME meets.")}.items():
        path = uploads.save([pdf(content)])
        asked = ImportRequest(kind="documents", path=path, file_name=name)
        runner.run(requests.queue_import(project, manager, asked).pk)
    return project.documents.get(key=KEY)


def _annotate(manager, reviewer, marked):
    project = manager.project
    john, jane, leaver = (cast.join(project, f"{n} Doe") for n in ("John", "Jane", "Jack"))
    skipped = claim_next(leaver)
    drafts.save(skipped, drafts.Tab("tab", 0, 1), {"f1": [f"{MARKER} typed"]})
    answers.skip(skipped, f"{MARKER} is torn")
    seat = cast.answer(john, meeting_city=f"{MARKER} slip")
    unsure = Entry(State.AMBIGUOUS, note=f"{MARKER} or not")
    answers.submit(seat, cast.entries(meeting_city=unsure), f"{MARKER} corrected")
    cast.answer(jane, meeting_city=f"{MARKER} second")
    for member in john, leaver:
        cast.answer(member, meeting_city="Lima")
    roles.remove_member(manager, leaver)
    for said in "first", "final":
        ruled, etag = cast.entries(meeting_city=f"{MARKER} {said}"), cast.record_of(marked).etag
        decisions.settle(reviewer, marked, etag, ruled, note=f"{MARKER} ruling")
    half_made = {"note": [f"{MARKER} undecided"]}
    decision_drafts.save(reviewer, marked, drafts.Tab("tab", 0, 1), half_made)
    cast.upload(project, "annotations", [city(KEY, MARKER, annotator="Baby Doe")], manager)
    for said in f"{MARKER} reference", f"{MARKER} another":
        lines = [city(KEY, said), city("imported", "A Coruña"), city("held", "Quito")]
        cast.upload(project, "references", lines, manager)
    examples.add(reviewer, marked, "meeting_city", f"{MARKER} lesson")
    bulk_actions.set_split(manager, project.documents.filter(key="held"), "test")


def _score(manager, reviewer, marked):
    project = manager.project
    bulk_actions.vary_order(manager, project.documents.filter(key__in=[KEY, "agreed"]))
    marked.refresh_from_db()
    variant = marked.variants.earliest("pk")
    order_tests.confirm_or_reject(reviewer, variant, holds=True, shown=marked.gold.digest)
    release(manager, accepts_ill_defined=True)
    lines = [
        *(reply(KEY, f"{MARKER} output"), reply(variant.key, f"{MARKER} flipped")),
        *(reply("agreed", "Lima") | {"confidence": {"meeting_city": 0.9}}, reply("held", "Quito")),
        rb'{"id": "imported", "output": "Half a pair and a NUL: \ud800\u0000"}',
    ]
    run = add_run(project, lines, "uploaded", requester=manager)
    pinned = [reply(KEY, f"{MARKER} final") | {"confidence": {MARKER: 0.5}}, *lines[1:3]]
    add_run(project, pinned, "pinned", release="v1", requester=manager)
    for kind in "confirmed", "overruled":
        shown = run.verdicts.get(document=marked).etag
        reviews.review(reviewer, run, marked, kind, shown=shown, reason=f"{MARKER} reason")
    held_out_scores.score(manager, run)


class _Echo:
    """Reads the page, is wrong in form once, and then answers with the document's own words."""

    def send(self, request):
        asked = [m["content"] for m in request.body["messages"] if m["role"] == "tool"]
        answer = cast.as_json({"meeting_city": MARKER if MARKER in str(asked) else "Lima"})
        return Script(Call("read_page", {"page": 1}), f"Here: {answer}", answer).send(request)


def _extract(manager):
    project = manager.project
    save_server(ModelServer(name="Example", url="https://models.example.org/v1"))
    table = uploads.save([b"city,country\nLima,PE\n"])
    registry = registries.add(project, "cities", table, "cities.csv")
    table.unlink()
    asked = plans.RunRequest(
        "made",
        settings=Settings(examples=2),
        coverage=Coverage(split="all"),
        registries=[registry],
    )
    another = plans.RunRequest("next", settings=asked.settings)
    for begin in (
        lambda: plans.start(manager, asked),
        lambda: plans.try_first(manager, another, KEY),
    ):
        lease = queue.claim(begin().job_id)
        execution.answer_documents(lease, _Echo())
        lease.update(state="done")


def _leave_files(manager):
    project = manager.project
    runner.run(files.request(manager, files.Kind.GOLD, give_up_blindness=True).pk)
    frozen = project.runs.get(name="pinned").release
    consent = {"give_up_blindness": True, "include_held_out": True}
    runner.run(files.request_release(manager, frozen, **consent).pk)
    lines = [{"id": KEY, "text": f"{MARKER} changed"}, {"id": "late", "text": "ACME meets late."}]
    refused = queue_import(project, "documents", lines, manager)
    with suppress(InputError):
        runner.run(refused.pk)
    PendingUpload.keep(manager, [cast.as_json(lines[0]).encode()], "previewed.jsonl")
    digest = hashlib.sha256(b"scan").hexdigest()
    originals._Job(Lease(refused)).remember(digest, Reading(_TEXT, [], scanned=1))


def _leave_work_open(manager, reviewer):
    project = manager.project
    revise(manager, project.contract.schema | {"description": "Name the city."}, note="Guidelines")
    release(manager, "v2", accepts_ill_defined=True)
    contract_drafts.save(project, Contract(project.contract.schema | {"title": "Cities"}))
    tabs.drop(tabs.opened(manager, ""))
    cast.add_documents(project, "ACME may meet in Cusco.")
    pilots.start(project, 2, manager)
    john, jane = (project.members.get(user__name=f"{name} Doe") for name in ("John", "Jane"))
    cast.answer(john, meeting_city="Cusco")
    cast.answer(jane, meeting_city="Lima")
    drafts.save(claim_next(john), drafts.Tab("tab", 0, 1), {"f1": ["Half typed"]})
    # A real draw takes a dozen more documents. This one's were never reached.
    runs = {"first": project.runs.get(name="uploaded"), "second": project.runs.get(name="made")}
    project.duels.create(**runs, compared=20, differing=12, labels=12, last_output=0, is_open=False)
    mail.invitation(invitations.invite(manager, Role.ANNOTATOR), "baby@example.org")
    Mail.objects.update(state=Mail.State.FAILED, error="451 Try later")
    with override_settings(OIDC_ISSUER="https://login.example.org"):
        identities.link(reviewer.user, identities.Identity("1", "richard@example.org"))
    users.set_address(reviewer.user, "richard@example.org", None)
    secret = two_step.new_secret()
    two_step.turn_on(reviewer.user, secret, code_from(secret))
    passwords.lock(users.add_user("Joe Bloggs", password=cast.PASSWORD), manager.user)
    with suppress(InputError), throttle.attempt("John Doe", "192.0.2.1"):
        raise InputError("A wrong password")
    recovery.reset_token(jane.user, manager.user)
    tokens.create(reviewer.user, "script")
    idempotency_keys.once(manager.user, "once", "fingerprint", lambda: project.jobs.earliest("pk"))
