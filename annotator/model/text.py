"""When two texts count as the same."""

import re
from hashlib import blake2b, sha256
from unicodedata import normalize

from xxhash import xxh3_64_intdigest


def fold(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def squeeze(text: str) -> str:
    """Without any whitespace: Chinese wraps lines inside words, so quotes are compared this way."""
    return "".join(normalize("NFC", text).split())


def plain(text: str) -> str:
    """Without case, width, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold())


def digest(*parts: str) -> str:
    # Folding turns the separator into a space, so no folded text can imitate a boundary.
    return blake2b("\x1f".join(parts).encode(), digest_size=16).hexdigest()


def number_of(text: str) -> int:
    """A 63-bit hash that sorts as the digest does."""
    return int.from_bytes(sha256(text.encode()).digest()[:8]) >> 1


def checksum(text: str) -> int:
    """63 bits that tell long texts apart, several times faster than a digest."""
    return xxh3_64_intdigest(text.encode()) >> 1
