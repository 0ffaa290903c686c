"""A fork's records, read beside the clone's own and never mixed into them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager

from syncd.repo.checkout import Checkout
from syncd.storage.git import program
from syncd.storage.git.remotes import Remote
from syncd.storage.index.records.queries import Records
from syncd.storage.records.layout import RECORDS

_SECONDS = 120


@contextmanager
def with_records_from(checkout: Checkout, url: str | None) -> Iterator[Records | None]:
    """The union of both, in an index that lasts as long as the block."""
    remote = Remote(checkout.location, url, _SECONDS, may_be_a_url=True) if url else None
    if remote is None or RECORDS.branch not in remote.branches():
        if remote:
            checkout.warn(
                f"{remote.label} has no branch {RECORDS.branch}, so no records were read from it"
            )
        yield None
        return
    ref = f"refs/syncd/foreign-{os.urandom(6).hex()}"
    try:
        remote.fetch(RECORDS.branch, ref)
        with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
            records = Records(checkout.store, folder, ref)
            with closing(records.database):
                records.refresh(checkout.remote())
                yield records
    finally:
        program.attempt(checkout.location, "update-ref", "-d", ref)
