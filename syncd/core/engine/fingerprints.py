"""Fingerprints, which tell whether two edits to a file are the same without holding its text.

A file's fingerprint is the sum of the hashes of its pairs of adjacent lines. An edit's is the
file's after it less the file's before. That stays the same when a rebase changes other parts of the
file, and those of several edits add up. It does not notice two blocks that change places between
equal lines, so nothing may rely on it alone.
"""

from collections.abc import Iterable
from hashlib import blake2b
from itertools import pairwise

_SIZE = 16
_MODULUS = 1 << (_SIZE * 8)
_EDGE = b"\n"  # Before the first line and after the last. No line holds it.
_EMPTY_HASHER = blake2b(digest_size=_SIZE)


def fingerprint_text(content: bytes) -> int:
    lines = [_EDGE, *content.split(b"\n"), _EDGE]
    total = 0
    for pair in map(b"\n".join, pairwise(lines)):
        hasher = _EMPTY_HASHER.copy()  # Twice as quick as a new one.
        hasher.update(pair)
        total += int.from_bytes(hasher.digest())
    return total % _MODULUS


def fingerprint_name(name: str) -> int:
    """Return the fingerprint of something that has no lines, such as a mode or an object's id."""
    return int.from_bytes(blake2b(name.encode(), digest_size=_SIZE).digest())


def add_up(fingerprints: Iterable[int]) -> int:
    return sum(fingerprints) % _MODULUS


def format_fingerprint(fingerprint: int) -> str:
    return f"{fingerprint:0{_SIZE * 2}x}"
