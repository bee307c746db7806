"""Which sources cut the documents the same way, so that their chunk ids can be compared."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import combinations

type Pair = frozenset[int]


class Groups[T]:
    """Sets that grow by joining, and never take in both members of a forbidden pair."""

    def __init__(self, forbidden: Collection[frozenset[T]] = ()) -> None:
        self._forbidden = forbidden
        self._of: dict[T, frozenset[T]] = {}

    def of(self, member: T) -> frozenset[T]:
        return self._of.get(member) or frozenset([member])

    def join(self, members: Iterable[T]) -> bool:
        joined = frozenset[T]().union(*map(self.of, members))
        if any(pair <= joined for pair in self._forbidden):
            return False
        self._of |= dict.fromkeys(joined, joined)
        return True


@dataclass
class Testimony:
    """What the files say about the sources that give chunk ids."""

    sources: set[int] = field(default_factory=set)
    with_text: set[int] = field(default_factory=set)
    # Pairs that have an id in common, those with the most first.
    meeting: list[Pair] = field(default_factory=list)
    # Pairs whose texts show two chunkings, and those of them that use one id for two texts.
    contradicting: set[Pair] = field(default_factory=set)
    reusing_ids: set[Pair] = field(default_factory=set)
    # Sources that are said to be one chunking, as by their index_version. The strongest word comes first.
    declared: list[Collection[int]] = field(default_factory=list)
    # Gold that was ambiguous in the project that exported it.
    undecided: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Placement:
    """The sources of one source's chunking. If it has no texts and could be any of several, `candidates` lists them."""

    members: frozenset[int]
    candidates: tuple[frozenset[int], ...] = ()
    # A candidate in which an id was never seen may still have it, with other text.
    may_reuse_ids: bool = False


def place_sources(known: Testimony) -> dict[int, Placement]:
    groups, connected = Groups(known.contradicting), Groups[int]()
    meeting = [pair for pair in known.meeting if pair.isdisjoint(known.undecided)]
    for members in known.declared:
        groups.join(members)
    for pair in meeting:
        connected.join(pair)
    for source in sorted(known.sources):
        groups.join(connected.of(source))  # The usual case, in which nothing contradicts.
    for pair in meeting:
        if all(groups.of(source) & known.with_text for source in pair):
            groups.join(pair)
    textless = [source for source in sorted(known.sources) if not groups.of(source) & known.with_text]
    for source in textless:
        if source not in known.undecided:
            groups.join({source}.union(*_candidates(source, groups, known)))
    return {source: _placement(source, groups, known) for source in known.sources}


def _candidates(source: int, groups: Groups[int], known: Testimony) -> set[frozenset[int]]:
    """The chunkings with texts that share an id with the source, and those that reuse the ids of these."""

    def neighbours(members: frozenset[int], pairs: Iterable[Pair]) -> set[frozenset[int]]:
        found = {groups.of(other) for pair in pairs if pair & members for other in pair - members}
        return {group for group in found if group & known.with_text}

    met = neighbours(groups.of(source), known.meeting)
    return met.union(*(neighbours(group, known.reusing_ids) for group in met))


def _placement(source: int, groups: Groups[int], known: Testimony) -> Placement:
    members = groups.of(source)
    if members & known.with_text:
        return Placement(members)
    candidates = sorted(_candidates(source, groups, known), key=min)
    if source in known.undecided and len(candidates) < 2:
        return Placement(members, (*candidates, frozenset()), may_reuse_ids=True)
    is_reused = any(
        pair & one and pair & other
        for one, other in combinations(candidates, 2)
        for pair in known.reusing_ids
    )
    return Placement(members, tuple(candidates), is_reused)
