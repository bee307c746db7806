"""Finding many short texts at once inside longer ones, by their letters."""

from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from annotator.text.letters import HashSet, Letters, distinct_pairs, in_batches

# Letters: about three words, or six Chinese characters. Texts share fewer by chance.
TELLING = 12


class Phrase(NamedTuple):
    hash: int
    length: int
    # The hash of its first TELLING letters.
    head: int


def phrases_of[T](letters: Letters[T], shorter_than: int) -> Iterator[tuple[T, Phrase]]:
    """Each of the texts that is short, as a whole."""
    short = np.flatnonzero((letters.lengths > 0) & (letters.lengths < shorter_than))
    starts, lengths = letters.starts[short], letters.lengths[short]
    columns = letters.hashes(starts, lengths), lengths, letters.hashes(starts, np.minimum(lengths, TELLING))
    for text, *fields in zip(short.tolist(), *(column.tolist() for column in columns), strict=True):
        yield letters.keys[text], Phrase(*fields)


class PhraseFinder:
    def __init__(self, phrases: Collection[Phrase]) -> None:
        self._phrases = sorted(set(phrases), key=attrgetter("hash"))
        self._wholes = HashSet([np.array([phrase.hash for phrase in phrases], np.uint64)])
        self._heads = HashSet([np.array([phrase.head for phrase in phrases], np.uint64)])
        self._lengths = {phrase.length for phrase in phrases}

    def in_batch[T](self, letters: Letters[T]) -> Iterator[tuple[T, Phrase]]:
        """Each text's key with each phrase that it holds."""
        heads = {min(length, TELLING) for length in self._lengths}
        starts_by_head = {head: self._heads.find(letters.windows(head))[0] for head in heads}
        for length in self._lengths:
            if len(starts := starts_by_head[min(length, TELLING)]):
                found, places = self._wholes.find(letters.hashes(starts, length))
                for text, place in distinct_pairs(letters.text_at(starts[found]), places):
                    yield letters.keys[text], self._phrases[place]

    def in_texts[T](self, texts: Iterable[tuple[T, str]]) -> set[tuple[T, Phrase]]:
        if not self._phrases:
            return set()
        return {pair for letters in in_batches(texts) for pair in self.in_batch(letters)}
