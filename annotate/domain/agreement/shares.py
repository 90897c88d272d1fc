"""What one document adds to the running sums of agreement. See `AgreementShare`."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from annotate.domain.agreement.figures import cluster_of
from annotate.domain.documents.records import Record
from annotate.models import ContractVersion
from extraction.agreement.chance import counted_as
from extraction.agreement.measuring import Sums, Tallies
from extraction.agreement.tally import givers_of
from extraction.answers import Entries, State, same_plain_value
from extraction.jsontext import Json
from extraction.verdicts.digests import form_digest

# In place of a tally's number: the counts of a cluster are kept as a value's are, for all tallies.
CLUSTER = "cluster"


class Share(NamedTuple):
    """Shares may have parts in common, so none is ever changed."""

    document_id: int
    version_id: int
    sums: Sums
    given: list[Json]


def shares_of(records: Iterable[Record]) -> Iterator[Share]:
    counters: dict[int, _Counter] = {}
    for record in records:
        document, version = record.document, record.version
        if version.id not in counters:
            counters[version.id] = _Counter(version)
        answers = {str(author): said for author, said in record.blind_entries().items()}
        cluster = cluster_of(document.group, document.digest)
        yield Share(document.id, version.id, *counters[version.id].count(answers, cluster))


class _Counter:
    """Documents on which the same people agree in the same fields differ only in their values.

    So the first of them is tallied, and the others put their own values into its share.
    """

    def __init__(self, version: ContractVersion) -> None:
        self._version_id, self._contract = version.id, version.contract
        self._fields = Tallies(self._contract).fields_by_number()
        self._numbers = {field: number for number, field in self._fields.items()}
        self._firsts: dict[Hashable, tuple[Sums, list[Json]]] = {}

    def count(self, answers: Mapping[str, Entries], cluster: str | None) -> tuple[Sums, list[Json]]:
        values = self._agreed_values(answers) if cluster and len(answers) > 1 else None
        if values is None:
            return self._tallied(answers, cluster)
        annotators = tuple(answers)
        pattern = annotators, tuple(values)
        if pattern not in self._firsts:
            return self._firsts.setdefault(pattern, self._tallied(answers, cluster))
        sums, first = self._firsts[pattern]
        given = []
        for row in first:
            _digest, number, counts = row
            if number in values:
                key, details = counted_as(self._fields[number], values[number])
                given.append(self._row(number, key, _once_each(annotators, details)))
            else:
                given.append(self._row(number, cluster, counts) if number == CLUSTER else row)
        return sums, given

    def _agreed_values(self, answers: Mapping[str, Entries]) -> dict[str, Json] | None:
        """By tally. None unless everyone gave the same plain value in each field, or nothing."""
        values, said = {}, answers.values()
        for field in self._contract.fields:
            entries = [one.get(field.name) for one in said]
            if (value := same_plain_value(entries)) is not None and field in self._numbers:
                values[self._numbers[field]] = value
            elif not all(e and e.state is State.ABSENT and not e.unlabelled for e in entries):
                return None
        return values

    def _tallied(
        self, answers: Mapping[str, Entries], cluster: str | None
    ) -> tuple[Sums, list[Json]]:
        tallies = Tallies(self._contract)
        tallies.add(answers, cluster)
        clusters = ((CLUSTER, name, dict(counts)) for name, counts in tallies.clusters.items())
        return tallies.sums(), [self._row(*each) for each in (*tallies.given(), *clusters)]

    def _row(self, number: str, value: Hashable, counts: dict[str, int]) -> Json:
        return [int(form_digest((self._version_id, number, value))[:15], 16), number, counts]


@lru_cache(maxsize=1024)
def _once_each(annotators: tuple[str, ...], details: str) -> dict[str, int]:
    return dict.fromkeys(givers_of(annotators, details), 1)
