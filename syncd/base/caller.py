"""The process that a command runs for: this one, or in the daemon a thin client."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from syncd.base.location import Location


class Declined(Exception):
    """The daemon leaves a call to its caller."""


class RemoteCaller(NamedTuple):
    environment: Mapping[str, str]
    process: int
    # Takes an operation's name and arguments, and returns the daemon's envelope or declines.
    ask: Callable[[Location, str, dict[str, Any]], Any]


_remote_caller: ContextVar[RemoteCaller | None] = ContextVar("remote_caller", default=None)


@contextmanager
def working_for(caller: RemoteCaller) -> Iterator[None]:
    token = _remote_caller.set(caller)
    try:
        yield
    finally:
        _remote_caller.reset(token)


def get_remote_caller() -> RemoteCaller | None:
    return _remote_caller.get()


def get_caller_environment() -> Mapping[str, str]:
    caller = _remote_caller.get()
    return caller.environment if caller else os.environ


def get_caller_process() -> int:
    caller = _remote_caller.get()
    return caller.process if caller else os.getpid()
