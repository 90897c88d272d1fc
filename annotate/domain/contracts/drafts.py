"""The draft of a contract's next version."""

import hashlib
from collections.abc import Mapping

from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.agreement.explanation import Explanation
from annotate.domain.locks import lock_project
from annotate.models import ContractDraft, ContractVersion, Project
from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.revisions.changes import likely_origins


def current(project: Project) -> ContractDraft:
    """The draft. Until something is edited, that is the version that holds now."""
    unedited = {field.name: field.name for field in project.contract.fields}
    stored = ContractDraft.objects.filter(project=project).first()
    return stored or ContractDraft(project=project, schema=project.version.schema, origins=unedited)


def exists(project: Project) -> bool:
    return current(project).schema != project.version.schema


def etag(project: Project, draft: ContractDraft) -> str:
    """Changes with the draft and with the version that it would follow."""
    return f"{project.version.number}.{hashlib.sha256(draft.schema.encode()).hexdigest()}"


def require_unchanged(project: Project, draft: ContractDraft, shown: str) -> None:
    if not shown.startswith(f"{project.version.number}."):
        raise overtaken_by(project.version)
    if etag(project, draft) != shown:
        raise InputError(
            _(
                "The draft changed after you opened this page, so nothing was published. Check "
                "the latest draft below, then publish it."
            )
        )


def overtaken_by(latest: ContractVersion) -> InputError:
    message = _(
        "Version %(number)d was published after you opened this page, so nothing more was "
        "published. Check whether it has your changes."
    )
    return InputError(message % {"number": latest.number})


def save(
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
    with write_transaction():
        lock_project(project)
        latest = project.versions.latest("number")
        if opened_under not in ("", str(latest.number)):
            message = _(
                "Version %(number)d was published after you opened this editor, and saving here "
                "would undo it. Copy what you want to keep, then open Contract and edit it again."
            )
            raise InputError(message % {"number": latest.number})
        draft = current(project)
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


def apply_remedy(explanation: Explanation, key: str, sentence: str) -> None:
    remedy, project = explanation.remedy(key), explanation.project
    if remedy is None:
        raise InputError(_("The answers have changed, and that remedy no longer applies."))
    save(project, remedy.applied_to(current(project).contract, explanation.row.path, sentence))


def discard(project: Project) -> None:
    with write_transaction():
        ContractDraft.objects.filter(project=project).delete()


def require_fields(contract: Contract) -> None:
    if not contract.fields:
        raise InputError(_("The contract has no field to annotate: give it some “properties”."))
