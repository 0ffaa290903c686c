"""Calls operations for any number of threads."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError, UsageError
from syncd.base.location import Location
from syncd.operations.dispatch import Dispatcher
from syncd.toolkit.arguments import as_json_value

_MOST_IDLE = 4


class Caller:
    """Lends each call a dispatcher of its own, so that a slow query holds up no other."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self._lock = threading.Lock()
        self._idle: list[Dispatcher] = []
        self._is_closed = False
        self._process = os.getpid()
        self._last = threading.local()

    @property
    def warnings(self) -> list[str]:
        return list(getattr(self._last, "warnings", ()))

    def call(self, operation: str, arguments: dict[str, Any]) -> Any:
        self._last.warnings = []
        with self._borrow() as dispatcher:
            try:
                # Through JSON both ways, as with the daemon: no list is shared between the caller and a cache.
                plain = json.loads(json.dumps(arguments, default=as_json_value))
                return json.loads(json.dumps(dispatcher.call(operation, **plain)))
            except SyncdError:
                raise
            except Exception as error:
                hint = "this is a fault in syncd; please report it, with this traceback"
                raise Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", hint) from error
            finally:
                self._last.warnings = dispatcher.warnings

    def close(self) -> None:
        with self._lock:
            self._is_closed, idle, self._idle = True, self._idle, []
        for dispatcher in idle:
            dispatcher.close()

    @contextmanager
    def _borrow(self) -> Iterator[Dispatcher]:
        if self._process != os.getpid():
            # A forked child that used its parent's socket would read its parent's replies.
            self._lock, self._idle, self._process = threading.Lock(), [], os.getpid()
        with self._lock:
            if self._is_closed:
                raise UsageError(
                    Code.CLOSED, "this repository has been closed", "call syncd.open() again"
                )
            dispatcher = self._idle.pop() if self._idle else Dispatcher(self.location)
        is_sound = False
        try:
            yield dispatcher
            is_sound = True
        except SyncdError as error:
            is_sound = not isinstance(error, Fault)
            raise
        finally:
            with self._lock:
                # After an interrupt, the daemon's reply may still be on its way, and the next call would take it.
                if is_kept := is_sound and not self._is_closed and len(self._idle) < _MOST_IDLE:
                    self._idle.append(dispatcher)
            if not is_kept:
                dispatcher.close()
