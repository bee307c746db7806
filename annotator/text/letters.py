"""Texts reduced to their letters and digits, and hashes of every stretch of those, a batch at a time in NumPy."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from annotator.text.forms import CJK
from annotator.text.markup import without_markup

type Hashes = NDArray[np.uint64]
type Indexes = NDArray[np.intp]

# In characters. A batch fits the processor's cache, so a longer text is cut into slices that overlap.
_BATCH, _OVERLAP = 40_000, 2_000
_BASE = 0x9E3779B97F4A7C15

_WIDE = re.compile(f"[{CJK}]")
# The symbol of each code point that has been met. The values below stand for no letter.
_SYMBOLS = np.zeros(sys.maxunicode + 1, np.uint32)
_UNKNOWN, _DROPPED, _END_OF_TEXT = 0, 1, 2
_IS_WIDE = 1 << 24
_SYMBOLS[0] = _END_OF_TEXT


@cache
def _spelling(character: str) -> str:
    """Without case, width or accents. A ligature gives several letters, and punctuation none."""
    parts = normalize("NFKD", normalize("NFKD", character).casefold())
    return normalize("NFC", "".join(filter(str.isalnum, parts)))


def _symbols(text: str) -> NDArray[np.uint32]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    symbols = _SYMBOLS.take(codes)
    if not symbols.all():
        for code in np.unique(codes[symbols == _UNKNOWN]).tolist():
            spelling = _spelling(chr(code))
            if len(spelling) > 1:
                text = text.replace(chr(code), spelling)
            elif spelling:
                _SYMBOLS[code] = ord(spelling) | (_IS_WIDE if _WIDE.match(spelling) else 0)
            else:
                _SYMBOLS[code] = _DROPPED
        return _symbols(text)
    symbols = symbols.compress(symbols != _DROPPED)
    return symbols.repeat(1 + (symbols >= _IS_WIDE)) if symbols.max() >= _IS_WIDE else symbols


@cache
def _powers(bits: int) -> tuple[Hashes, Hashes]:
    """Of the base and of its inverse, modulo 2 ** 64."""
    rising, falling = (np.full(1 << bits, base, np.uint64) for base in (_BASE, pow(_BASE, -1, 1 << 64)))
    falling[0] = (
        1  # Each letter of a window, the first included, is then multiplied by the base at least once.
    )
    return rising.cumprod(dtype=np.uint64), falling.cumprod(dtype=np.uint64)


class Letters[T]:
    """Some texts, each under a key. A Chinese, Japanese or Korean character counts as two letters."""

    def __init__(self, keys: Sequence[T], texts: Iterable[str]) -> None:
        self.keys = keys
        symbols = _symbols(without_markup("".join(text.replace("\0", "") + "\0" for text in texts)))
        self.ends = np.flatnonzero(symbols == _END_OF_TEXT)
        self.starts = np.concatenate([[0], self.ends[:-1] + 1])
        self.lengths = self.ends - self.starts
        rising, self._falling = _powers(len(symbols).bit_length())
        self._sums = np.zeros(len(symbols) + 1, np.uint64)
        np.cumsum(rising[: len(symbols)] * symbols, out=self._sums[1:])

    def windows(self, length: int) -> Hashes:
        """A hash for each position. A window that runs past the end of its text equals none inside a text."""
        sums = self._sums[length:] - self._sums[:-length]
        sums *= self._falling[: len(sums)]
        return sums

    def hashes(self, starts: Indexes, lengths: Indexes | int) -> Hashes:
        ends = np.minimum(starts + lengths, len(self._sums) - 1)
        hashes: Hashes = (self._sums[ends] - self._sums[starts]) * self._falling[starts]
        return hashes

    def text_at(self, positions: Indexes) -> Indexes:
        return self.ends.searchsorted(positions)


def in_batches[T](texts: Iterable[tuple[T, str]]) -> Iterator[Letters[T]]:
    keys, parts, size = list[T](), list[str](), 0
    for key, text in texts:
        for start in range(0, max(1, len(text) - _OVERLAP), _BATCH):
            keys.append(key)
            parts.append(text[start : start + _BATCH + _OVERLAP])
            size += len(parts[-1]) + 1
            if size >= _BATCH:
                yield Letters(keys, parts)
                keys, parts, size = [], [], 0
    if keys:
        yield Letters(keys, parts)


class HashSet:
    """Sorted hashes. Their top bits lead to their place, and a Bloom filter spares nearly every miss the trip."""

    def __init__(self, parts: Iterable[Hashes]) -> None:
        hashes = np.concatenate([np.zeros(0, np.uint64), *parts])
        hashes.sort()
        self.hashes = np.concatenate([hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]])
        self._bits = max(1, len(self.hashes).bit_length())
        slots = self._slots(self.hashes)
        self._firsts = np.zeros((1 << self._bits) + 1, np.int32)
        np.cumsum(np.bincount(slots, minlength=1 << self._bits), out=self._firsts[1:])
        self._filter = np.zeros(1 << self._bits, np.uint8)
        np.bitwise_or.at(self._filter, slots, _filter_bits(self.hashes))

    def _slots(self, hashes: Hashes) -> NDArray[np.int64]:
        return (hashes >> np.uint64(64 - self._bits)).view(np.int64)

    def find(self, hashes: Hashes) -> tuple[Indexes, Indexes]:
        """The positions in `hashes` of the members, and the place of each in the set."""
        slots, bits = self._slots(hashes), _filter_bits(hashes)
        likely = np.flatnonzero(self._filter.take(slots) & bits == bits)
        places, ends = self._firsts[slots[likely]].astype(np.intp), self._firsts[slots[likely] + 1]
        found = [(likely[:0], places[:0])]
        while len(likely):
            is_member = self.hashes[places] == hashes[likely]
            found.append((likely[is_member], places[is_member]))
            left = np.flatnonzero(~is_member & (places + 1 < ends))
            likely, places, ends = likely[left], places[left] + 1, ends[left]
        return np.concatenate([each for each, _ in found]), np.concatenate([each for _, each in found])


def _filter_bits(hashes: Hashes) -> NDArray[np.uint8]:
    """Up to three of eight, chosen by the middle of each hash."""
    middle = (hashes >> np.uint64(24)).astype(np.uint8)
    one = np.uint8(1)
    return (one << (middle & 7) | one << (middle >> 3 & 7) | one << (middle >> 5)).view(np.uint8)


def distinct_pairs(first: Indexes, second: Indexes) -> Iterator[tuple[int, int]]:
    return (divmod(pair, 1 << 32) for pair in np.unique(first.astype(np.int64) << 32 | second).tolist())
