"""Documents that share a text or a group tend to fail together, so they are one cluster."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

# What a cluster is known by. None for a document that is related to no other.
Cluster = Hashable | None

_Key = TypeVar("_Key", bound=Hashable)


def find_clusters(documents: Iterable[tuple[_Key, str | None, str]]) -> dict[_Key, _Key]:
    """For each document that is related to another, directly or not, one key of its cluster.

    A document is its key, its text or a digest of that, and its group. Either may be empty.
    """
    leaders: dict[_Key, _Key] = {}

    def leader(key: _Key) -> _Key:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key] = leaders[above]
            key = above
        return key

    by_text: dict[str, _Key] = {}
    by_group: dict[str, _Key] = {}
    for key, text, group in documents:
        for shared, firsts in (text, by_text), (group, by_group):
            if shared and (first := firsts.setdefault(shared, key)) != key:
                leaders[leader(key)] = leader(first)
    return {key: leader(key) for key in leaders}
