"""Score outputs straight from files."""

from collections.abc import Callable, Mapping

from extraction.agreement.status import Status
from extraction.contract.contract import Contract
from extraction.files.loading import Reference, Text
from extraction.judging.report import RunReport
from extraction.judging.syntax import Reply
from extraction.judging.verdict import Verdict, judge_reply


def score(
    contract: Contract,
    references: Mapping[str, Reference],
    outputs: Mapping[str, Reply],
    documents: Mapping[str, Text],
    *,
    repair: bool,
    on_verdict: Callable[[str, Verdict], None],
) -> RunReport:
    statuses = {Status(r.task_status) for r in references.values() if r.task_status}
    report = RunReport(
        repair=repair,
        task_status=min(statuses, key=lambda status: status.rank, default=None),
        unreferenced=len(outputs.keys() - references.keys()),
        left_out=len(documents.keys() - references.keys()),
    )
    for key, reference in references.items():
        document = documents.get(key, reference.document)
        verdict = judge_reply(
            contract,
            outputs.get(key),
            reference.answer,
            document=document.text,
            repair=repair,
            unlabelled=reference.unlabelled,
        )
        report.add(verdict, document.family)
        report.unlabelled.update(reference.unlabelled)
        on_verdict(key, verdict)
    return report
