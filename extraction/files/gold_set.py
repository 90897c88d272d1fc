"""Score outputs straight from files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from extraction.agreement.status import Status
from extraction.contract.contract import Contract
from extraction.files.loaders import Reference, Text
from extraction.files.value_lines import OnValues, value_lines
from extraction.jsontext import Json
from extraction.language import _
from extraction.parallel import Pipeline
from extraction.thresholds.sample import Observation, marks_of
from extraction.thresholds.signals import agreement
from extraction.verdicts.assessment import Assessment, assess_copy, assess_parsed, read_reply
from extraction.verdicts.clusters import find_clusters
from extraction.verdicts.comparison import PairedReport
from extraction.verdicts.fidelity import WrongValue
from extraction.verdicts.report import RunReport
from extraction.verdicts.syntax import Reply
from extraction.verdicts.verdict import Verdict

Outputs = Mapping[str, Reply]

_UNKNOWN = Text(None, "", "dev")
_Judged = list[tuple[str, Verdict, list[WrongValue]]]


@dataclass(frozen=True)
class GoldSet:
    contract: Contract
    references: Mapping[str, Reference]
    documents: Mapping[str, Text] = field(default_factory=dict)
    # What a gold export says: by split, the answered documents that had no gold yet.
    waiting: Mapping[str, int] = field(default_factory=dict)
    # See `AnswerLine.neighbour`.
    neighbours: Mapping[str, str] = field(default_factory=dict)
    repair: bool = False
    # Where either is set, the other references are outside the score.
    split: str | None = None
    sample: frozenset[str] | None = None

    def score(
        self,
        outputs: Outputs,
        on_verdict: Callable[[str, Verdict], None],
        on_values: OnValues | None = None,
        *,
        only_failures: bool = False,
        processes: int = 1,
    ) -> RunReport:
        """With `only_failures`, `on_verdict` is not called for an output that passed."""
        report, clusters = self.empty_report(outputs), self.clusters()
        stopped = (key for key, reply in outputs.items() if reply.error and not reply.was_asked)
        report.not_asked = sum(key in self.references and self.is_in_scope(key) for key in stopped)
        # The pipeline gets positions: to touch a key once a child has forked would copy its page.
        keys = list(self.keys())

        def judge(positions: list[int]) -> tuple[RunReport, _Judged]:
            chunk = [keys[position] for position in positions]
            part, judged = RunReport(self.contract.root), []
            for key, assessment in zip(chunk, self._assess_all(chunk, outputs), strict=True):
                part.add(assessment, self.family_of(key), cluster=clusters.get(key))
                if not (only_failures and assessment.verdict.passed):
                    judged.append((key, assessment.verdict, assessment.wrong_values))
            return part, judged

        def take(_positions: list[int], result: tuple[RunReport, _Judged]) -> None:
            part, judged = result
            report.merge(part)
            for key, verdict, values in judged:
                on_verdict(key, verdict)
                if on_values and values:
                    on_values(key, values)

        with Pipeline(judge, take, processes, len(keys)) as pipeline:
            for position in range(len(keys)):
                pipeline.put(position)
        return report

    def wrong_values(self, outputs: Outputs) -> Iterator[dict[str, Json]]:
        """Judges again, so that a report need not hold them."""
        for key in self.keys():
            yield from value_lines(key, self._assess(key, outputs).wrong_values)

    def observe(
        self, keys: list[str], outputs: Outputs, second: Outputs | None, processes: int = 1
    ) -> list[Observation]:
        """With `second`, the confidence of a value is whether that run agrees."""
        found: list[Observation] = []

        def judge(positions: list[int]) -> list[Observation]:
            chunk = [keys[position] for position in positions]
            marks = (marks_of(self.contract, each) for each in self._assess_all(chunk, outputs))
            if second is None:
                return [Observation(None, each) for each in marks]
            pairs = ((outputs.get(key), second.get(key)) for key in chunk)
            agreed = (agreement(self.contract, *pair, repair=self.repair) for pair in pairs)
            return list(map(Observation, agreed, marks))

        def take(positions: list[int], part: list[Observation]) -> None:
            # The confidences are here already, so a child need not send them back.
            for position, each in zip(positions, part, strict=True):
                reply = outputs.get(keys[position]) if second is None else None
                found.append(Observation(reply.confidence, each.marks) if reply else each)

        with Pipeline(judge, take, processes, len(keys)) as pipeline:
            for position in range(len(keys)):
                pipeline.put(position)
        return found

    def without_gold(self, outputs: Outputs) -> Counter[str]:
        """By family, the documents that were answered but have no reference that counts."""
        lacking = (outputs.keys() - self.references.keys()) | (outputs.keys() & self.drawn)
        keys = filter(self._is_asked_for, lacking)
        return Counter(self._document(key).family for key in keys)

    def has_gold_in_order(self, outputs: Outputs) -> list[bool]:
        """For each line of the documents or the outputs, whichever has more."""
        whole = replace(self, sample=None)
        lines = self.documents if len(self.documents) >= len(outputs) else outputs
        keys = filter(whole._is_asked_for, lines)
        return [key in self.references and self.is_in_scope(key) for key in keys]

    def compare(self, first: Outputs, second: Outputs) -> PairedReport:
        reports = self.empty_report(first), self.empty_report(second)
        report = PairedReport.over(self.contract.fields, *reports)
        clusters, keys = self.clusters(), list(self.keys())
        asked = [k for k in keys if all(run[k].was_asked for run in (first, second) if k in run)]
        report.not_asked = len(keys) - len(asked)
        report.add(
            (self._assess(k, first), self._assess(k, second), self.family_of(k), clusters.get(k))
            for k in asked
        )
        return report

    @cached_property
    def drawn(self) -> frozenset[str]:
        """A duel drew them, and their neighbours have no reference that counts."""
        followers = defaultdict(list)
        for key, neighbour in self.neighbours.items():
            followers[neighbour].append(key)
        counted = list((followers.keys() & self.references.keys()) - self.neighbours.keys())
        # The list grows, since a later duel may have drawn a neighbour.
        for key in counted:
            counted += followers.get(key, ())
        return frozenset(self.neighbours.keys() - counted)

    def keys(self) -> Iterator[str]:
        takes_all = self.split is None and self.sample is None and not self.drawn
        return iter(self.references) if takes_all else filter(self.is_in_scope, self.references)

    def clusters(self) -> dict[str, str]:
        documents = ((key, self._document(key)) for key in self.keys())
        return find_clusters(
            (key, document.text, document.group or self.references[key].document.group)
            for key, document in documents
        )

    def caveats(self) -> list[str]:
        splits = list(map(self._split_of, self.keys()))
        drawn = self.count_drawn()
        outside = {"count": len(self.references) - len(splits) - drawn, "split": self.split}
        found = []
        if self.split:
            found.append(_("Only the split “%(split)s” is scored.") % outside)
        if self.sample is not None:
            found.append(_("Only the documents that were answered are scored."))
        if found:
            found.append(_("References outside that: %(count)d.") % outside)
        elif 0 < (held_out := splits.count("test")) < len(splits):
            sentence = _(
                "Held-out documents in this score: %(count)d. --split dev leaves them out."
            )
            found.append(sentence % {"count": held_out})
        return [" ".join(found)] if found else []

    def is_in_scope(self, key: str) -> bool:
        return key not in self.drawn and self._is_asked_for(key)

    def _is_asked_for(self, key: str) -> bool:
        is_sampled = self.sample is None or key in self.sample
        return is_sampled and (self.split is None or self.split == self._split_of(key))

    def count_drawn(self) -> int:
        return sum(map(self._is_asked_for, self.drawn))

    def _split_of(self, key: str) -> str:
        """A document is held out if the references file or the documents file says so."""
        reference = self.references.get(key)
        is_test = reference is not None and reference.document.split == "test"
        return "test" if is_test else self._document(key).split

    def family_of(self, key: str) -> str:
        return self._document(key).family or self.references[key].document.family

    def _document(self, key: str) -> Text:
        known = self.documents.get(key)
        return known or (self.references[key].document if key in self.references else _UNKNOWN)

    def empty_report(self, outputs: Outputs) -> RunReport:
        statuses = {Status(r.task_status) for r in self.references.values() if r.task_status}
        without_reference = self.documents.keys() - self.references.keys()
        return RunReport(
            self.contract.root,
            repair=self.repair,
            task_status=min(statuses, key=lambda status: status.rank, default=None),
            unreferenced=len(outputs.keys() - self.references.keys()),
            left_out=sum(map(self.is_in_scope, without_reference)),
            waiting=self._waiting(),
        )

    def _waiting(self) -> int:
        """In the splits that are scored, since a release has a file for each."""
        if not self.waiting:
            return 0
        splits = {self.references[key].document.split for key in self.keys()}
        count = sum(self.waiting.get(split, 0) for split in splits)
        # An export says how many wait, but not which.
        return min(count, len(self.sample - self.references.keys())) if self.sample else count

    def _assess(self, key: str, outputs: Outputs) -> Assessment:
        return self._assess_all([key], outputs)[0]

    def _assess_all(self, keys: list[str], outputs: Outputs) -> list[Assessment]:
        """A step at a time for all of them, which is faster than all steps for each in turn."""
        contract, references = self.contract, [self.references[key] for key in keys]
        parsed = [read_reply(contract, outputs.get(key), repair=self.repair) for key in keys]
        copies = [
            assess_copy(contract, read, reference.answer) if reference.is_whole else None
            for read, reference in zip(parsed, references, strict=True)
        ]
        # Only the others touch their document's text, which a child must then copy.
        return [
            copy
            or assess_parsed(
                contract,
                outputs.get(key),
                read,
                reference.answer,
                self._document(key).text,
                reference.unlabelled,
            )
            for key, reference, read, copy in zip(keys, references, parsed, copies, strict=True)
        ]
