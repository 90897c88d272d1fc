"""Draft the next version of a contract, and publish it."""

from collections.abc import Collection, Mapping

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.models import ContractVersion, Job, Membership, Project, Proposal
from annotate.reports import counts
from annotate.reports.records import id_chunks
from annotate.reports.revision import Revision
from annotate.workflow import jobs
from annotate.workflow.transactions import editing_many, lock_project, writing
from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.jsontext import Json
from extraction.revising.changes import FieldChange, likely_origins


def proposal(project: Project) -> Proposal:
    """The draft. Until something is edited, that is the version that holds now."""
    unedited = {field.name: field.name for field in project.contract.fields}
    stored = Proposal.objects.filter(project=project).first()
    return stored or Proposal(project=project, schema=project.version.schema, origins=unedited)


def propose(
    project: Project,
    contract: Contract,
    origins: Mapping[str, str] | None = None,
    *,
    opened_under: str = "",
) -> None:
    """Without `origins`, which fields were renamed is guessed; publishing asks to confirm that.

    `opened_under` is the number of the version that the editor was opened on.
    """
    require_fields(contract)
    with writing():
        lock_project(project)
        if opened_under not in ("", str(project.versions.latest("number").number)):
            raise InputError(_("Another version was published meanwhile. Look again."))
        draft = proposal(project)
        if origins is None:
            steps = likely_origins(draft.contract.root, contract.root)
            origins = {
                new: draft.origins[old] for new, old in steps.items() if old in draft.origins
            }
        kept = {field.name: field.name for field in project.contract.fields}
        returning = {name: name for name in kept if name not in origins.values()}
        known = {new: old for new, old in (returning | dict(origins)).items() if old in kept}
        draft.origins = {f.name: known[f.name] for f in contract.fields if f.name in known}
        draft.schema = jsontext.dumps(contract.schema)
        draft.save()


def discard(project: Project) -> None:
    with writing():
        Proposal.objects.filter(project=project).delete()


def require_fields(contract: Contract) -> None:
    if not contract.fields:
        raise InputError(_("The contract has no field to annotate: give it some “properties”."))


def publish(manager: Membership, revision: Revision, note: str = "") -> Job:
    """Returns the job that brings every document up to the new version."""
    project = manager.project
    require_fields(revision.contract)
    if revision.is_empty:
        raise InputError(_("Nothing has changed, so there is nothing to publish."))
    # Each version has its own say on whether gold is asked again, so none may be leapt over.
    catch_up(project)
    with writing():
        lock_project(project)
        if project.versions.latest("number") != revision.base:
            raise InputError(_("Another version was published meanwhile. Look again."))
        project.version = project.versions.create(
            number=revision.base.number + 1,
            schema=jsontext.dumps(revision.contract.schema),
            identities=_identities(project, revision),
            asks_gold=revision.asks_gold,
            note=note,
            created_by=manager.user,
        )
        if revision.keeps_outputs_valid:
            project.runs.filter(version=revision.base, release=None).update(version=project.version)
        discard(project)
        return jobs.queue(project, manager, Job.Kind.REVISE, {})


def run(lease: jobs.Lease) -> None:
    catch_up(lease.job.project, lease)


def catch_up(project: Project, lease: jobs.Lease | None = None) -> None:
    is_behind = Q(version__lt=project.version)
    if not (count := counts.of_documents(project).filter(is_behind).total()):
        return
    if lease:
        lease.begin(Job.Phase.SETTLING, count)
    for ids in id_chunks(project.documents.filter(is_behind)):
        # Locking a document is what brings it up to date.
        with editing_many(project, ids):
            if lease:
                lease.advance(len(ids))


def _identities(project: Project, revision: Revision) -> dict[str, Json]:
    # A removed field's id is never given out again, or its answers would come back.
    every = (i for version in project.versions.all() for i in version.identities.values())
    last_id = max(int(identity["id"].removeprefix("f")) for identity in every)
    return {
        change.new.name: _identity(revision.base, change, revision.asked_again)
        if change.old
        else {"id": f"f{(last_id := last_id + 1)}", "revision": 1}
        for change in revision.changes
    }


def _identity(base: ContractVersion, change: FieldChange, asked_again: Collection[str]) -> Json:
    earlier = base.identities[(change.old or change.new).name]
    if change.new.name in asked_again:
        return {"id": earlier["id"], "revision": earlier["revision"] + 1}
    moves = [*earlier.get("moves", []), *(change.moves or [])]
    return earlier | {"moves": moves, "adopts": earlier.get("adopts", False) or change.makes_room}
