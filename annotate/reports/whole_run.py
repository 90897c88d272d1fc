"""All that a run's report holds, for the command and the API."""

from dataclasses import dataclass

from annotate.models import Run
from annotate.reports import extracting, run_report, variants
from extraction.jsontext import Json


@dataclass(frozen=True)
class WholeReport:
    rates: run_report.ReviewedReport
    order: variants.OrderReport
    # None for a run whose outputs were uploaded.
    loop: extracting.LoopReport | None

    def to_dict(self) -> dict[str, Json]:
        more = {"order": self.order.to_dict(), "loop": self.loop and self.loop.to_dict()}
        return self.rates.to_dict() | more


def report(run: Run) -> WholeReport:
    return WholeReport(run_report.report(run), variants.order_report(run), extracting.figures(run))
