"""Hashes of text. Stored ids and label keys are made of them, so none may change."""

from hashlib import blake2b, sha256

from xxhash import xxh3_64_intdigest


def digest(*parts: str) -> str:
    # Folding turns the separator into a space, so no folded text can imitate a boundary.
    return blake2b("\x1f".join(parts).encode(), digest_size=16).hexdigest()


def number_of(text: str) -> int:
    """A 63-bit hash that sorts as the digest does."""
    return int.from_bytes(sha256(text.encode()).digest()[:8]) >> 1


def checksum(text: str) -> int:
    """63 bits that tell long texts apart, several times faster than a digest."""
    return xxh3_64_intdigest(text.encode()) >> 1
