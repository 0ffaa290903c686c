"""Calls operations for any number of threads."""

import json
import threading

from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError
from syncd.base.location import Location
from syncd.operations.dispatch import Dispatcher
from syncd.operations.operation import Operation, Parameters, Reply
from syncd.operations.pool import Pool
from syncd.toolkit.arguments import copy_as_json

_MOST_IDLE = 4


class Caller:
    """Lends each call a dispatcher of its own, and keeps each thread's last warnings."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self._dispatchers = Pool(lambda: Dispatcher(location), _MOST_IDLE)
        self._last_call = threading.local()

    @property
    def warnings(self) -> list[str]:
        return list(getattr(self._last_call, "warnings", ()))

    def call(
        self,
        operation: Operation[Parameters, Reply],
        /,
        *positional: Parameters.args,
        **named: Parameters.kwargs,
    ) -> Reply:
        """Call an operation. Values are copied both ways, so none is shared with a cache."""
        self._last_call.warnings = []
        with self._dispatchers.borrow() as dispatcher:
            try:
                reply = dispatcher.run(operation, *copy_as_json(positional), **copy_as_json(named))
                copy: Reply = json.loads(json.dumps(reply))
                return copy
            except SyncdError:
                raise
            except Exception as error:
                hint = "this is a fault in syncd; please report it, with this traceback"
                raise Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", hint) from error
            finally:
                self._last_call.warnings = dispatcher.warnings

    def close(self) -> None:
        self._dispatchers.close()
