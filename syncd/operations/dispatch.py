"""Calls an operation: through the daemon if that can answer it, or else in this process."""

import json
import os
from typing import TYPE_CHECKING, Any

from syncd.base.caller import get_caller_environment, get_remote_caller
from syncd.base.client.daemon import Client
from syncd.base.client.socket import PATIENCE_SECONDS, address, has_socket
from syncd.base.codes import Code
from syncd.base.errors import UsageError, decode_error
from syncd.base.hints import Hint, decode_hint
from syncd.base.location import Location
from syncd.operations.operation import Operation, Parameters, Reply

if TYPE_CHECKING:
    from syncd.repo.checkout import Checkout

_LONGEST_QUERY_SECONDS = 3600


class Dispatcher:
    """Calls operations on one worktree. Not thread-safe."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.warning_hints: list[Hint] = []  # Those of the last call.
        self._client = None if os.environ.get("SYNCD_NO_DAEMON") else Client(location)
        self._checkout: Checkout | None = None

    @property
    def warnings(self) -> list[str]:
        return [str(hint) for hint in self.warning_hints]

    @property
    def has_daemon(self) -> bool:
        """Whether a daemon seems to be there to answer."""
        if get_remote_caller():
            return True
        return self._client is not None and has_socket(address(self.location.common_dir))

    @property
    def has_recorded(self) -> bool:
        """Whether any call has recorded something. The daemon never does."""
        return self._checkout is not None and self._checkout.store.moves > 0

    def run(
        self,
        operation: Operation[Parameters, Reply],
        /,
        *positional: Parameters.args,
        **named: Parameters.kwargs,
    ) -> Reply:
        """Call an operation. Positional arguments load its module, so a query should name them."""
        self.warning_hints = []
        arguments = operation.name_arguments(positional) | named
        _require_unicode(arguments)
        if operation.has_project and arguments.get("project") is None:
            arguments["project"] = get_caller_environment().get("SYNCD_PROJECT") or None

        envelope = self._ask_daemon(operation, arguments)
        if envelope is None:
            return self._perform_here(operation, arguments)
        self.warning_hints = [decode_hint(warning) for warning in envelope["warnings"]]
        if "error" in envelope:
            raise decode_error(envelope["exit_code"], envelope["error"])
        reply: Reply = envelope["result"]
        return reply

    def checkout(self) -> "Checkout":
        if self._checkout is None:
            from syncd.operations.retry import open_checkout

            self._checkout = open_checkout(self.location)
        return self._checkout

    def close(self) -> None:
        if self._client:
            self._client.close()
        if self._checkout:
            self._checkout.close()

    def _ask_daemon(self, operation: Operation[..., Any], arguments: dict[str, Any]) -> Any:
        caller = get_remote_caller()
        if caller:  # This is the daemon itself.
            return caller.ask(self.location, operation.name, arguments)
        if self._client is None or not operation.is_read:
            return None
        patience = PATIENCE_SECONDS
        if operation.name == "sql":
            if self._client.ask("daemon.status", {}) is None:
                return None  # A frozen daemon does not get the longer wait.
            # A query may use all of its own time limit. Asking again here would double the wait.
            patience += min(arguments.get("timeout", 10), _LONGEST_QUERY_SECONDS)
        return self._client.ask(operation.name, arguments, patience)

    def _perform_here(self, operation: Operation[..., Reply], arguments: dict[str, Any]) -> Reply:
        from syncd.operations.retry import perform

        checkout = self.checkout()
        try:
            return perform(checkout, operation, arguments)
        finally:
            self.warning_hints = checkout.warning_hints


def _require_unicode(arguments: dict[str, Any]) -> None:
    try:
        json.dumps(arguments, ensure_ascii=False, default=repr).encode()
    except UnicodeEncodeError:
        message = "an argument is not valid UTF-8"
        raise UsageError(Code.BAD_TEXT, message, "check your terminal's encoding") from None
