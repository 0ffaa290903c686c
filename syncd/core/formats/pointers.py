"""Where a value is in a document."""

from collections.abc import Sequence

Pointer = Sequence[str | int]  # The keys and indexes that lead to a value in a document.
KeyPath = tuple[str | int, ...]  # A pointer that can be hashed.
