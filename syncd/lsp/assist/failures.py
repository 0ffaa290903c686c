"""Counts how often a step fails. The records may take long to index, so this has its own thread."""

from concurrent.futures import Future
from functools import cache

from syncd.base.errors import SyncdError
from syncd.base.location import Location
from syncd.base.wording import counted, percent
from syncd.core.render.markdown import escape
from syncd.lsp.worker import Worker
from syncd.repo.checkout import Checkout
from syncd.storage.index.walks.step_failures import count_step_failures


def describe_failures_later(location: Location, path: str, step: str) -> Future[str]:
    """Start to count, and return the sentence that will say the result."""
    return _start_worker().submit(lambda: _describe_failures(location, path, step))


@cache
def _start_worker() -> Worker:
    return Worker(lambda: None)


def _describe_failures(location: Location, path: str, step: str) -> str:
    checkout = Checkout(location)
    try:
        failures, visits = count_step_failures(checkout.records().database, path, step)
    except (SyncdError, OSError) as error:
        return escape(f"The records could not be read: {error}")
    finally:
        checkout.close()
    if not visits:
        return "No walk has finished this step yet."
    return f"Failed {failures:,} of {counted(visits, 'visit')} ({percent(failures / visits)})."
