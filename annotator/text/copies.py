"""Recognising copies of protected text, whatever their case, spacing and markup, masked or not.

This loose match serves access and purge alone. No label or score rests on it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.text.letters import Hashes, HashSet, Indexes, Letters, distinct_pairs, in_batches
from annotator.text.masking import is_masked, mask
from annotator.text.phrases import TELLING, Phrase, PhraseFinder, phrases_of

# In letters: about 8 words, or 16 Chinese characters.
WINDOW = 32
# A passage that starts with this many of the last characters of the one before it overlaps that one.
_SHORTEST_OVERLAP = 3


class Wording(NamedTuple):
    """One version of a document, or what is known of it."""

    passages: Sequence[str]
    # Titles and quotes. Unlike a short passage, a short one of these is not looked for in other texts.
    excerpts: Sequence[str] = ()
    # The corpus holds it now, so only the corpus can show a part of it to be public.
    is_current: bool = False

    def whole(self) -> str:
        rests = map(_after_overlap, ["", *self.passages], self.passages, strict=False)
        return " ".join([*self.excerpts, *rests])

    def masked(self) -> Wording:
        """As a log holds it, with placeholders for phone numbers and the like."""
        passages, excerpts = (
            [mask(text, Counter()) for text in own] for own in (self.passages, self.excerpts)
        )
        return Wording(passages, excerpts, self.is_current)


def _after_overlap(previous: str, passage: str) -> str:
    previous, passage = previous.rstrip(), passage.lstrip()
    head, start = passage[:_SHORTEST_OVERLAP], -1
    while head and (start := previous.find(head, start + 1)) >= 0:
        if passage.startswith(previous[start:]):
            return passage[len(previous) - start :]
    return passage


class ProtectedText[K: Hashable]:
    """The wordings of each owner, less what is public.

    `public` gives the documents whose text anyone may have. `others` gives documents of which that is not known: text
    that two of them hold beside mostly other text, such as a footer, is public too. Both are called when needed, so
    that no corpus stays in memory.
    """

    def __init__(
        self,
        wordings: Mapping[K, Sequence[Wording]],
        public: Callable[[], Iterable[Wording]] = tuple,
        others: Callable[[], Iterable[Wording]] = tuple,
    ) -> None:
        self._public, self._others = public, others
        masked = {
            owner: [form for form in map(Wording.masked, own) if is_masked(form.whole())]
            for owner, own in wordings.items()
        }
        # Masking every other text is slow, and finds nothing unless some wording has a masked form.
        self._compares_masked = any(masked.values())
        wordings = {owner: [*own, *masked[owner]] for owner, own in wordings.items()}
        self._wholes: dict[tuple[K, bool], list[str]] = defaultdict(list)
        for owner, own in wordings.items():
            for wording in own:
                self._wholes[owner, wording.is_current].append(wording.whole())
        owned = [
            (owner, is_current, *_windows_inside(letters))
            for (owner, is_current), texts in self._wholes.items()
            for letters in in_batches(enumerate(texts))
        ]
        self._windows = HashSet(hashes for _, _, hashes, _ in owned)
        # The numbers of the other documents that are mostly no copy.
        self._witnesses: set[int] = set()
        is_common = self._held_by_witnesses()
        for _, is_current, hashes, _ in owned:
            if is_current and is_common.any():
                is_common[self._windows.find(hashes)[1]] = False
        public_windows = HashSet([self._windows.hashes[self._held_by_public() | is_common]])
        # For each window, the number of its set of owners. A window with the empty set protects nothing.
        self._owner_sets = {frozenset[K](): 0}
        self._set_numbers = np.zeros(len(self._windows.hashes), np.int32)
        for owner, is_current, hashes, texts in owned:
            self._add_owner(owner, hashes[_clear_of(public_windows, hashes, texts, is_current)])
        self._short_passages = self._owners_of_short_passages(wordings)
        self._telling_passages = PhraseFinder([p for p in self._short_passages if p.length >= TELLING])
        self._known_phrases: dict[Phrase, frozenset[K]] = {}

    def copies[T](self, texts: Iterable[tuple[T, str]], are_quotes: bool) -> dict[T, set[frozenset[K]]]:
        """For each text that copies protected text: the owners of each stretch that it copies.

        A copy holds a window of a wording, or the whole of a short passage. With `are_quotes` the texts are passages or
        quotes, and one that is shorter than a window is also a copy if it lies inside a wording.
        """
        found: dict[T, set[frozenset[K]]] = defaultdict(set)
        owner_sets, short = list(self._owner_sets), list[tuple[T, Phrase]]()
        for letters in in_batches((key, form) for key, text in texts for form in self._forms(text)):
            positions, places = self._windows.find(letters.windows(WINDOW))
            numbers = self._set_numbers[places].astype(np.intp)
            for text, number in distinct_pairs(letters.text_at(positions[numbers > 0]), numbers[numbers > 0]):
                found[letters.keys[text]].add(owner_sets[number])
            for key, phrase in self._telling_passages.in_batch(letters):
                found[key].add(self._short_passages[phrase])
            if are_quotes:
                short += phrases_of(letters, WINDOW)
        self._look_up({phrase for _, phrase in short} - self._known_phrases.keys())
        for key, phrase in short:
            if owners := self._known_phrases[phrase]:
                found[key].add(owners)
        return dict(found)

    def _forms(self, text: str) -> list[str]:
        masked = mask(text, Counter()) if self._compares_masked else text
        return [text] if masked == text else [text, masked]

    def _numbered(self, documents: Callable[[], Iterable[Wording]]) -> Iterator[tuple[int, str]]:
        for number, document in enumerate(documents()):
            yield number, " ".join(self._forms(document.whole()))

    def _held_by_public(self) -> NDArray[np.bool_]:
        is_held = np.zeros(len(self._windows.hashes), np.bool_)
        for letters in in_batches(self._numbered(self._public)):
            is_held[self._windows.find(letters.windows(WINDOW))[1]] = True
        return is_held

    def _held_by_witnesses(self) -> NDArray[np.bool_]:
        first, last = (np.full(len(self._windows.hashes), start, np.int32) for start in (2**31 - 1, -1))
        for letters in in_batches(self._numbered(self._others)):
            positions, places = self._windows.find(letters.windows(WINDOW))
            texts, documents = letters.text_at(positions), np.array(letters.keys, np.int32)
            is_witness = 2 * np.bincount(texts, minlength=len(documents)) < letters.lengths - WINDOW
            self._witnesses.update(documents[is_witness].tolist())
            held, holders = places[is_witness[texts]], documents[texts[is_witness[texts]]]
            np.minimum.at(first, held, holders)
            np.maximum.at(last, held, holders)
        return first < last

    def _add_owner(self, owner: K, hashes: Hashes) -> None:
        _, places = self._windows.find(hashes)
        before, owner_sets = self._set_numbers[places], list(self._owner_sets)
        for number in np.unique(before).tolist():
            after = self._owner_sets.setdefault(owner_sets[number] | {owner}, len(self._owner_sets))
            self._set_numbers[places[before == number]] = after

    def _owners_of_short_passages(
        self, wordings: Mapping[K, Sequence[Wording]]
    ) -> dict[Phrase, frozenset[K]]:
        passages = ((owner, text) for owner, own in wordings.items() for w in own for text in w.passages)
        phrases = {phrase for letters in in_batches(passages) for _, phrase in phrases_of(letters, WINDOW)}
        return self._owners(phrases)

    def _look_up(self, phrases: set[Phrase]) -> None:
        owners = self._short_passages | self._owners({p for p in phrases if p.length >= TELLING})
        self._known_phrases |= {phrase: owners.get(phrase, frozenset()) for phrase in phrases}

    def _owners(self, phrases: Collection[Phrase]) -> dict[Phrase, frozenset[K]]:
        """Of those phrases that lie in some wording and are not public."""
        wholes = ((key, text) for key, texts in self._wholes.items() for text in texts)
        owners, current = dict[Phrase, frozenset[K]](), set[Phrase]()
        for (owner, is_current), phrase in PhraseFinder(phrases).in_texts(wholes):
            owners[phrase] = owners.get(phrase, frozenset()) | {owner}
            if is_current:
                current.add(phrase)
        public = {phrase for _, phrase in PhraseFinder(owners).in_texts(self._numbered(self._public))}
        witnesses = (pair for pair in self._numbered(self._others) if pair[0] in self._witnesses)
        finder = PhraseFinder(owners.keys() - current - public)
        holders = Counter(phrase for _, phrase in finder.in_texts(witnesses))
        return {phrase: own for phrase, own in owners.items() if phrase not in public and holders[phrase] < 2}


def _windows_inside(letters: Letters[int]) -> tuple[Hashes, Indexes]:
    """The windows that lie inside a text, in order, and the text of each."""
    counts = np.maximum(letters.lengths - WINDOW + 1, 0)
    texts = np.arange(len(counts)).repeat(counts)
    positions = np.arange(len(texts)) + (letters.starts - (counts.cumsum() - counts))[texts]
    return letters.windows(WINDOW)[positions], texts


def _clear_of(public: HashSet, hashes: Hashes, texts: Indexes, is_current: bool) -> Indexes:
    """The windows that are not public, nor public but for a few letters at one end.

    Otherwise a public footer would restrict every text that has the same word before or after it. Those few letters
    may also be the secret, as a figure that ends a public template is. So the first and the last window count in the
    corpus's own text, and in a text that nothing else sets apart.
    """
    found, _ = public.find(hashes)
    is_clear = np.ones(len(hashes), np.bool_)
    for shift in range(1 - TELLING, TELLING):
        near = np.clip(found + shift, 0, len(hashes) - 1)
        is_clear[near[texts[near] == texts[found]]] = False
    is_end = (np.diff(texts, prepend=-1) != 0) | (np.diff(texts, append=-1) != 0)
    is_clear |= is_end if is_current else is_end & ~np.isin(texts, texts[is_clear])
    is_clear[found] = False
    return np.flatnonzero(is_clear)
