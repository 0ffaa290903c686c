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

_TIMEOUT_SECONDS = 120


@contextmanager
def open_fork_records(checkout: Checkout, url: str | None) -> Iterator[Records | None]:
    """Yield a temporary index of the clone's records and the fork's, or None if it has none."""
    if not url:
        yield None
        return
    fork = Remote(checkout.location, url, _TIMEOUT_SECONDS, may_be_a_url=True)
    if RECORDS.branch not in fork.branches():
        checkout.warn(
            f"{fork.label} has no branch {RECORDS.branch}, so no records were read from it"
        )
        yield None
        return

    ref = f"refs/syncd/foreign-{os.urandom(6).hex()}"
    try:
        fork.fetch(RECORDS.branch, ref)
        with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
            records = Records(checkout.store, folder, ref)
            with closing(records.database):
                records.refresh(checkout.remote())
                yield records
    finally:
        program.attempt(checkout.location, "update-ref", "-d", ref)
