"""Counts how often a step fails. The records may take long to index, so this has its own thread."""

from concurrent.futures import Future
from functools import cache

from syncd.base.errors import SyncdError
from syncd.base.location import Location
from syncd.base.wording import counted, percent
from syncd.core.definitions.documents import Document
from syncd.core.render.markdown import escape
from syncd.lsp.worker import Worker
from syncd.storage.git.store import Store
from syncd.storage.index.records.queries import Records
from syncd.storage.index.walks.step_failures import count_step_failures
from syncd.storage.records.sync_status import choose_records_remote


def describe_failures_later(
    location: Location, config: Document, path: str, step: str
) -> Future[str]:
    """Start to count, and return the sentence that will say the result."""
    return _start_worker().submit(lambda: _describe_failures(location, config, path, step))


@cache
def _start_worker() -> Worker:
    return Worker(lambda: None)


def _describe_failures(location: Location, config: Document, path: str, step: str) -> str:
    # A Checkout would first index every definition, only to learn the remote's name.
    store = Store(location)
    records = Records(store)
    try:
        records.refresh(choose_records_remote(store, config.get("records", {}).get("remote")))
        failures, visits = count_step_failures(records.database, path, step)
    except (SyncdError, OSError) as error:
        return escape(f"The records could not be read: {error}")
    finally:
        records.database.close()
        store.close()
    if not visits:
        return "No walk has finished this step yet."
    return f"Failed {failures:,} of {counted(visits, 'visit')} ({percent(failures / visits)})."
