"""The checkup of the indexes, for `doctor`. It builds each afresh, and compares the two in full."""

import tempfile
from contextlib import closing

from syncd.base.errors import Fault
from syncd.base.replies.core import Checkup
from syncd.repo.checkout import Checkout
from syncd.setup import checkups
from syncd.storage.index.audit import find_difference, has_other_summaries
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.errors import is_damage
from syncd.storage.index.parse_cache import ParseCache
from syncd.storage.index.records.queries import Records

_TRIES = 3


def audit_indexes(checkout: Checkout) -> list[Checkup]:
    """Discard the indexes if one differs from git, and return a warning that says so."""
    try:
        with tempfile.TemporaryDirectory(prefix="syncd-audit-") as folder:
            damage = _audit_definitions(checkout, folder) or _audit_records(checkout, folder)
    except Fault:
        return []  # git itself is at fault, which the other checkups report.
    except Exception as error:
        if not is_damage(error):
            raise
        damage = f"an index was damaged: {error}"
    if damage is None:
        return []
    checkout.discard_indexes()
    hint = "it has been rebuilt; if that happens again, check the disk"
    return [checkups.warning("index", damage, hint)]


def _audit_definitions(checkout: Checkout, folder: str) -> str | None:
    cache = ParseCache(checkout.location, folder)
    rebuilt = Definitions(checkout.store, lambda: cache, from_work_tree=False, folder=folder)
    with closing(cache.database), closing(rebuilt.database):
        cache.database.open()
        for _ in range(_TRIES):
            rebuilt.refresh()
            difference = find_difference(checkout.definitions().database, rebuilt.database)
            if difference is None:
                break
            if rebuilt.commit == checkout.store.head().commit:  # Or else a commit explains it.
                return f"the index of definitions was wrong: {difference}"
        checkout.memo.database.open()
        if has_other_summaries(checkout.memo.database, cache.database):
            return "the cache of parsed files was wrong"
    return None


def _audit_records(checkout: Checkout, folder: str) -> str | None:
    rebuilt = Records(checkout.store, folder)
    with closing(rebuilt.database):
        for _ in range(_TRIES):
            rebuilt.refresh(checkout.remote())
            kept = checkout.records().database.with_results()
            difference = find_difference(kept, rebuilt.database.with_results())
            if difference is None:
                break
            if rebuilt.tips == checkout.records().tips:  # Or else a new record explains it.
                return f"the index of records was wrong: {difference}"
    return None
