"""Reads many blobs in one go, for code that will then ask the store for one at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from syncd.storage.git.bulk import read_blobs
from syncd.storage.git.store import Store

_MOST_BYTES = 32 * 2**20


@contextmanager
def reading_ahead(store: Store, blobs: Sequence[str]) -> Iterator[None]:
    """Let the store answer from memory. It stops at a blob that git lacks, or once it has many."""
    try:
        size = 0
        for blob, content in zip(blobs, read_blobs(store, blobs), strict=True):
            if content is None or size + len(content) > _MOST_BYTES:
                break
            size += len(content)
            store.blobs_read_ahead[blob] = content
        yield
    finally:
        store.blobs_read_ahead.clear()
