"""Passes the error of a conversation's last `done` to the run, which is another process.

Without it, a gate that cannot run would look like an agent that never reported.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from syncd.base import files
from syncd.base.assignment import Assignment
from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError, decode_error, encode_error
from syncd.base.location import Location


@contextmanager
def keep_last_error(location: Location, assignment: Assignment) -> Iterator[None]:
    file = _name_file(location, assignment)
    # This stands if the process is killed, as it is when the conversation ends.
    message = "the conversation ended while its gate ran"
    _write_error(file, Fault(Code.GATE_ERROR, message, "raise the client's timeout for tools"))
    try:
        yield
    except SyncdError as error:
        _write_error(file, error)
        raise
    with suppress(OSError):
        os.unlink(file)


def take_last_error(location: Location, assignment: Assignment) -> SyncdError | None:
    """Return the error that was kept, if any, and forget it."""
    file = _name_file(location, assignment)
    content = files.read(file)
    if content is None:
        return None
    os.unlink(file)
    return decode_error(*json.loads(content))


def _write_error(file: str, error: SyncdError) -> None:
    with suppress(OSError):  # A client's sandbox may not let its shell write here.
        files.replace(file, json.dumps([error.exit_code, encode_error(error)]).encode())


def _name_file(location: Location, assignment: Assignment) -> str:
    return location.clone_path("runs", hash_values(assignment.actor)[:24] + ".error")
