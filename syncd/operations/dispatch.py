"""How every front end calls an operation: through the daemon if it is a read and one answers, else right here."""

import json
import os
from typing import TYPE_CHECKING, Any

from syncd.base.client.daemon import PATIENCE_SECONDS, Client
from syncd.base.codes import Code
from syncd.base.errors import UsageError, decode_error
from syncd.base.location import Location
from syncd.operations.registry import OPERATIONS

if TYPE_CHECKING:
    from syncd.repo.checkout import Checkout


class Dispatcher:
    """Not for use by two threads at once."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.warnings: list[str] = []  # those of the last call
        self._client = None if os.environ.get("SYNCD_NO_DAEMON") else Client(location)
        self._checkout: Checkout | None = None

    def call(self, operation: str, /, **arguments: Any) -> Any:
        _require_unicode(arguments)
        if OPERATIONS[operation].has_project and arguments.get("project") is None:
            arguments["project"] = os.environ.get("SYNCD_PROJECT") or None
        self.warnings = []
        if self._client and OPERATIONS[operation].is_read:
            # A query may use all of its own time limit; asking again here would double the wait.
            patience = PATIENCE_SECONDS + (
                min(arguments.get("timeout", 10), 3600) if operation == "sql" else 0
            )
            if envelope := self._client.ask(operation, arguments, patience):
                self.warnings = envelope["warnings"]
                if "error" in envelope:
                    raise decode_error(envelope["exit_code"], envelope["error"])
                return envelope["result"]
        from syncd.operations.retry import perform

        checkout = self.checkout()
        try:
            return perform(checkout, operation, arguments)
        finally:
            self.warnings = checkout.warnings

    def checkout(self) -> "Checkout":
        if self._checkout is None:
            from syncd.repo.checkout import Checkout

            self._checkout = Checkout(self.location)
        return self._checkout

    def close(self) -> None:
        if self._client:
            self._client.close()
        if self._checkout:
            self._checkout.close()


def _require_unicode(arguments: dict[str, Any]) -> None:
    try:
        json.dumps(arguments, ensure_ascii=False, default=repr).encode()
    except UnicodeEncodeError:
        raise UsageError(
            Code.BAD_TEXT, "an argument is not valid UTF-8", "check your terminal's encoding"
        ) from None
