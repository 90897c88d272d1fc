"""Count documents' answers into a tally for each field, and report on the tallies."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat

from extraction.agreement import clusters
from extraction.agreement.report import AgreementReport, FieldAgreement
from extraction.agreement.rows import Row, entries_for, rows_of, units_by_part
from extraction.agreement.status import Figures, Thresholds
from extraction.agreement.tally import FieldTally, ListTally
from extraction.answers import Entries, Entry, Said, WholeAnswer, entries_in, same_plain_value
from extraction.contract.contract import Contract
from extraction.contract.fields import Field
from extraction.equality import is_identical
from extraction.jsontext import Json
from extraction.statistics import Rate

# Each tally's counts, keyed by the tally's number.
Sums = dict[str, dict[str, int]]
# One document's whole answers: the values of each annotator.
_Values = list[tuple[Json, ...]]

_DOCUMENTS_AT_ONCE = 2000


class Tallies:
    """A contract's tallies, numbered in an order that depends on the contract alone."""

    def __init__(self, contract: Contract) -> None:
        self._contract, self._rows = contract, rows_of(contract)
        self._lists = {field: ListTally(field) for r in self._rows if (field := r.nearest_list)}
        self._fields = {row.field: FieldTally(row.field) for row in self._rows}
        self._overall: Counter[str] = Counter()
        self._tallies: list[FieldTally | ListTally] = [
            *self._fields.values(),
            *self._lists.values(),
        ]
        self._numbers = {tally.field: number for number, tally in enumerate(self._tallies)}
        # The counts of each cluster. Its sums cannot be had until they are complete.
        self.clusters: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, answers: Mapping[str, Entries], cluster: str | None = None) -> None:
        """Count one document's blind answers, by annotator."""
        if len(answers) < 2:
            return
        self._overall["documents"] += 1
        annotators, said = tuple(answers), answers.values()
        for field in self._contract.fields:
            value = same_plain_value(map(dict.get, said, repeat(field.name)))
            if value is not None and (tally := self._fields.get(field)):
                tally.add_unanimous(annotators, value)
                if cluster:
                    self._add_to_cluster(cluster, field, is_disputed=False)
            else:
                self._add_parts(field, answers, cluster)

    def add_whole(self, annotators: tuple[str, ...], documents: Sequence[_Values]) -> None:
        """What `add` does for unrelated documents with whole answers, but a field at a time."""
        self._overall["documents"] += len(documents)
        for position, field in enumerate(self._contract.fields):
            tally, unanimous = self._fields.get(field), []
            for answers in documents:
                if tally and (value := _same_plain_value_at(position, answers)) is not None:
                    unanimous.append(value)
                else:
                    said = ({field.name: Entry.of(values[position])} for values in answers)
                    self._add_parts(field, dict(zip(annotators, said, strict=True)), None)
            if tally:
                tally.add_all_unanimous(annotators, unanimous)

    def _add_parts(self, field: Field, answers: Mapping[str, Entries], cluster: str | None) -> None:
        # No tally reads evidence, which is slow to share out among a long table's cells.
        unit = {
            who: replace(entry, evidence=()) if entry.evidence else entry
            for who, entry in entries_for(field, answers).items()
        }
        by_part = units_by_part((field,), [unit]) if len(unit) > 1 else {}
        for part, units in by_part.items():
            if not units:
                continue
            if part in self._fields:
                is_disputed = self._fields[part].add(*units)
            elif part in self._lists:
                is_disputed = self._lists[part].add(units, by_part[self._lists[part].item])
            else:
                continue
            if cluster:
                self._add_to_cluster(cluster, part, is_disputed=is_disputed)

    def _add_to_cluster(self, cluster: str, field: Field, *, is_disputed: bool) -> None:
        self.clusters[cluster].update(clusters.labels(self._numbers[field], is_disputed))

    @property
    def _counts(self) -> list[Counter[str]]:
        return [*(tally.counts for tally in self._tallies), self._overall]

    def sums(self) -> Sums:
        """The counts that can be summed over documents. Projects store them, so keep their keys."""
        numbered = enumerate(self._counts)
        return {str(n): {name: c for name, c in counts.items() if c} for n, counts in numbered}

    def fields_by_number(self) -> dict[str, Field]:
        """Those whose values are counted."""
        return {str(number): field for number, field in enumerate(self._fields)}

    def given(self) -> Iterator[tuple[str, Hashable, dict[str, int]]]:
        """Yield (tally number, value, how often each annotator gave it): see `counted_as`."""
        for number, tally in enumerate(self._fields.values()):
            for value, by_annotator in tally.given():
                yield str(number), value, by_annotator

    def add_sums(self, sums: Sums) -> None:
        """These must include what `equal_pair_counts` and `cluster_sums` give."""
        own = self._counts
        for number, counts in sums.items():
            own[int(number)].update(counts)

    def count_pairs(self) -> None:
        for tally in self._fields.values():
            tally.count_pairs()
        for counts in self.clusters.values():
            self.add_sums(clusters.cluster_sums(counts))

    def report(self, thresholds: Thresholds) -> AgreementReport:
        summaries = []
        for row in self._rows:
            summary = _summary(row, self._fields[row.field], thresholds)
            if parent := row.nearest_list:
                summary = _with_items(summary, self._fields[row.field], self._lists[parent])
            summaries.append(summary)
        return AgreementReport(self._overall["documents"], tuple(summaries))


def measure_in_clusters(
    contract: Contract,
    documents: Iterable[tuple[Mapping[str, Said], str | None]],
    thresholds: Thresholds,
) -> AgreementReport:
    """Each document is its blind answers, by annotator, with its cluster if it has one."""
    tallies = Tallies(contract)
    # By who answered them.
    waiting: dict[tuple[str, ...], list[_Values]] = defaultdict(list)
    for answers, cluster in documents:
        values = [said.values for said in answers.values() if isinstance(said, WholeAnswer)]
        if cluster or len(values) < max(len(answers), 2):
            tallies.add({who: entries_in(said) for who, said in answers.items()}, cluster)
            continue
        batch = waiting[annotators := tuple(answers)]
        batch.append(values)
        if len(batch) == _DOCUMENTS_AT_ONCE:
            tallies.add_whole(annotators, waiting.pop(annotators))
    for annotators, batch in waiting.items():
        tallies.add_whole(annotators, batch)
    tallies.count_pairs()
    return tallies.report(thresholds)


def _same_plain_value_at(position: int, answers: _Values) -> Json:
    """As `same_plain_value`."""
    value = answers[0][position]
    for values in answers:
        if values[position] is not value and not is_identical(values[position], value):
            return None
    return None if isinstance(value, (dict, list)) else value


def _summary(row: Row, tally: FieldTally, thresholds: Thresholds) -> FieldAgreement:
    unmeasured = FieldAgreement(row.field.path, row.label, thresholds, name=row.name)
    counts = tally.counts
    if not (documents := counts["documents"]):
        return unmeasured
    figures = Figures(
        n=documents,
        observed_disagreement=tally.observed_disagreement,
        expected_disagreement=tally.expected_disagreement,
        value_disagreement=tally.value_disagreement,
        share_with_value=counts["documents_with_value"] / documents,
        share_marked=counts["marked"] / documents,
        design_effect=clusters.design_effect(counts),
    )
    return replace(
        unmeasured,
        figures=figures,
        kappa=tally.kappa,
        marked=counts["marked"],
        disputed_presence=counts["disputed_presence"],
        disputed_value=counts["disputed_value"],
    )


def _with_items(summary: FieldAgreement, tally: FieldTally, parent: ListTally) -> FieldAgreement:
    filled = tally.counts["units_with_value"]
    return replace(
        summary,
        whole_list=parent.whole,
        matched_items=parent.matched,
        agreed_items=Rate(filled - tally.counts["disputed_units"], filled),
    )
