"""Agreement on every field, and the task's status."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from extraction.agreement.status import Figures, Status, Thresholds
from extraction.agreement.tally import FieldTally
from extraction.answers import Entries
from extraction.contract.contract import Contract
from extraction.jsontext import Json
from extraction.language import _
from extraction.statistics import rounded


@dataclass(frozen=True)
class FieldAgreement:
    path: str
    label: str
    thresholds: Thresholds
    # None when no document has two answers for the field.
    figures: Figures | None = None
    kappa: float | None = None
    marked: int = 0
    disputed_presence: int = 0
    disputed_value: int = 0

    @property
    def n(self) -> int:
        return self.figures.n if self.figures else 0

    @property
    def disputed(self) -> int:
        return self.disputed_presence + self.disputed_value

    @property
    def status(self) -> Status | None:
        return self.figures.status(self.thresholds) if self.figures else None

    @property
    def reason(self) -> str:
        if self.figures is None:
            return _("No document has two answers for this field yet.")
        counts = {"n": self.n, "marked": self.marked, "disputed": self.disputed}
        if self.figures.is_often_marked(self.thresholds):
            sentence = _(
                "%(marked)d of %(n)d documents were marked ambiguous or unlisted: "
                "the contract has no single answer for them."
            )
        elif self.status is Status.ILL_DEFINED:
            sentence = _(
                "Annotators disagreed on %(disputed)d of %(n)d documents, "
                "too often to be slips: they read the field differently."
            )
        elif self.status is Status.AT_RISK:
            sentence = _(
                "Annotators disagreed on %(disputed)d of %(n)d documents, more than a reliable "
                "field allows. Read those cases before annotating more."
            )
        elif self.status is Status.RELIABLE:
            sentence = _(
                "Annotators disagreed on %(disputed)d of %(n)d documents, "
                "few enough to rely on the field."
            )
        else:
            return self._why_undecided(self.figures)
        return sentence % counts

    def _why_undecided(self, figures: Figures) -> str:
        why = _("Too few documents to tell.")
        if figures.alpha is None:
            why = _("Every answer is the same, so agreement cannot be told from chance.")
        more = figures.documents_to_settle(self.thresholds)
        if more is None:
            return why + " " + _("Add documents whose answers differ from one another.")
        return why + " " + _("About %(more)d more would settle it.") % {"more": more}

    def to_dict(self) -> dict[str, Json]:
        figures = self.figures
        interval = figures.interval if figures else None
        return {
            "n": self.n,
            "observed": rounded(1 - figures.observed_disagreement) if figures else None,
            "alpha": rounded(figures.alpha) if figures else None,
            "interval": [rounded(end) for end in interval] if interval else None,
            "kappa": rounded(self.kappa),
            "status": self.status,
            "reason": self.reason,
            "agreed": self.n - self.disputed,
            "disputed_presence": self.disputed_presence,
            "disputed_value": self.disputed_value,
            "marked": self.marked,
        }


@dataclass(frozen=True)
class AgreementReport:
    documents: int
    fields: tuple[FieldAgreement, ...]

    @property
    def status(self) -> Status | None:
        measured = [(field.status, field.figures) for field in self.fields]
        varied = [s for s, figures in measured if s and figures and figures.alpha is not None]
        statuses = varied or [status for status, _figures in measured if status]
        return min(statuses, key=lambda status: status.rank, default=None)

    @property
    def worst_first(self) -> list[FieldAgreement]:
        return sorted(
            self.fields, key=lambda f: (f.status.rank if f.status else len(Status), -f.disputed)
        )

    def to_dict(self) -> dict[str, Json]:
        fields = {field.path: field.to_dict() for field in self.fields}
        return {"documents": self.documents, "status": self.status, "fields": fields}


def measure_agreement(
    contract: Contract, documents: Iterable[Mapping[str, Entries]], thresholds: Thresholds
) -> AgreementReport:
    """Each document is its blind answers, by annotator."""
    tallies = [FieldTally(field) for field in contract.fields]
    doubly_answered = 0
    for answers in documents:
        doubly_answered += len(answers) > 1
        for tally in tallies:
            name = tally.field.name
            tally.add({who: said[name] for who, said in answers.items() if name in said})
    return AgreementReport(doubly_answered, tuple(_summary(t, thresholds) for t in tallies))


def _summary(tally: FieldTally, thresholds: Thresholds) -> FieldAgreement:
    if not tally.documents:
        return FieldAgreement(tally.field.path, tally.field.label, thresholds)
    figures = Figures(
        n=tally.documents,
        observed_disagreement=tally.observed_disagreement,
        expected_disagreement=tally.expected_disagreement(),
        value_disagreement=tally.value_disagreement,
        share_with_value=tally.documents_with_value / tally.documents,
        share_marked=tally.marked / tally.documents,
    )
    return FieldAgreement(
        tally.field.path,
        tally.field.label,
        thresholds,
        figures,
        tally.kappa(),
        tally.marked,
        tally.disputed_presence,
        tally.disputed_value,
    )
