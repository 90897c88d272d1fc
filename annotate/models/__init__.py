"""Tables and their constraints. The rules that write them are in `annotate.domain`."""

from annotate.models.accounts import (
    Attempt,
    IdempotencyKey,
    Invitation,
    Membership,
    Role,
    Token,
    User,
)
from annotate.models.annotation import (
    Answer,
    AnswerDraft,
    Decision,
    DecisionDraft,
    Disagreement,
    Exposure,
    Gold,
    Pilot,
    Reference,
    Seat,
)
from annotate.models.contracts import ContractDraft, EditorTab, Example
from annotate.models.counts import (
    AgreementShare,
    AgreementSums,
    DocumentCount,
    GivenValue,
    GroupTotal,
    VerdictCount,
    VerdictSum,
)
from annotate.models.derived import Rebuild
from annotate.models.documents import Batch, Document
from annotate.models.duels import Duel
from annotate.models.held_out import Opening, Scoring
from annotate.models.history import Event
from annotate.models.jobs import Job
from annotate.models.mail import Mail
from annotate.models.model_runs import ModelServer, Plan, Registry, RegistryRow, Step, Trial
from annotate.models.originals import Original, PageWords
from annotate.models.projects import ContractVersion, Project
from annotate.models.releases import Release, ReleaseRow
from annotate.models.repeats import Repeat
from annotate.models.runs import Output, Review, Run, Verdict, WrongValue
from annotate.models.variants import Variant
