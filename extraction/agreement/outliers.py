"""Whether a row's disputes come from one person."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from extraction.agreement.rows import Unit
from extraction.agreement.tally import disagree
from extraction.contract.fields import Field
from extraction.statistics import wilson

_MIN_DOCUMENTS = 5
_MIN_SHARE = 2 / 3
_MIN_WITH_SECOND_COLLEAGUE = 2


def lone_dissenters(field: Field, disputed: Sequence[Unit]) -> frozenset[str]:
    """The annotators whose removal would end the dispute. With two annotators, that is both."""
    return frozenset(
        who
        for who in (disputed[0] if disputed else ())
        if not any(disagree(field, [e for w, e in unit.items() if w != who]) for unit in disputed)
    )


class OutlierCounts:
    """Counts documents, not items, so that one long list cannot single anyone out."""

    def __init__(self) -> None:
        self.alone: Counter[str] = Counter()
        self._documents = 0
        self._disputed = 0
        self._answered: Counter[str] = Counter()
        self._as_one_of_two: Counter[str] = Counter()
        self._against: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, people: Collection[str], is_disputed: bool, dissenters: Collection[str]) -> None:
        self._documents += 1
        self._disputed += is_disputed
        self._answered.update(people)
        if len(people) == 2:
            self._as_one_of_two.update(people)
        for who in dissenters:
            self.alone[who] += 1
            self._against[who].update(other for other in people if other != who)

    def outlier(self) -> str | None:
        found = [who for who in self.alone if self._stands_out(who)]
        return found[0] if len(found) == 1 else None

    def _stands_out(self, who: str) -> bool:
        alone, answered = self.alone[who], self._answered[who]
        if alone < max(_MIN_DOCUMENTS, _MIN_SHARE * self._disputed):
            return False
        # Disputes with a single colleague could be the colleague's.
        against = self._against[who]
        if against.total() - max(against.values()) < _MIN_WITH_SECOND_COLLEAGUE:
            return False
        # Whoever annotates most is in most disputes, so compare rates, and only where the
        # others have shown that they can agree among themselves.
        among_others = self._documents - self._as_one_of_two[who]
        if not among_others:
            return False
        others_at_most = wilson((self._disputed - alone) / among_others, among_others)[1]
        return wilson(alone / answered, answered)[0] > others_at_most
