"""Tables and their constraints. The rules that write them are in `annotate.workflow`."""

from annotate.models import tokens  # noqa: F401
from annotate.models.answers import (
    Answer,
    Decision,
    Disagreement,
    Draft,
    Exposure,
    Gold,
    Reference,
    Seat,
)
from annotate.models.attempts import Attempt
from annotate.models.counts import (
    AgreementShare,
    AgreementSums,
    DocumentCount,
    GivenValue,
    VerdictCount,
)
from annotate.models.documents import Batch, Document
from annotate.models.extracting import ModelServer, Plan, Registry, RegistryRow, Step, Trial
from annotate.models.history import Event
from annotate.models.jobs import Job
from annotate.models.originals import Original
from annotate.models.people import Invitation, Membership, Role, User
from annotate.models.projects import ContractVersion, Project
from annotate.models.releases import Release, ReleaseRow
from annotate.models.revisions import Example, Pilot, Proposal
from annotate.models.runs import Output, Review, Run, Verdict, WrongValue
from annotate.models.trust import Opening, Scoring, Variant

__all__ = [
    "AgreementShare",
    "AgreementSums",
    "Answer",
    "Attempt",
    "Batch",
    "ContractVersion",
    "Decision",
    "Disagreement",
    "Document",
    "DocumentCount",
    "Draft",
    "Event",
    "Example",
    "Exposure",
    "GivenValue",
    "Gold",
    "Invitation",
    "Job",
    "Membership",
    "ModelServer",
    "Opening",
    "Original",
    "Output",
    "Pilot",
    "Plan",
    "Project",
    "Proposal",
    "Reference",
    "Registry",
    "RegistryRow",
    "Release",
    "ReleaseRow",
    "Review",
    "Role",
    "Run",
    "Scoring",
    "Seat",
    "Step",
    "Trial",
    "User",
    "Variant",
    "Verdict",
    "VerdictCount",
    "WrongValue",
]
