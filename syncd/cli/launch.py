"""The entry point. Loading click is most of a query's time, so the daemon is set to work first."""

import gc
import os
import sys

from syncd.base.client.daemon import Client
from syncd.base.errors import SyncdError
from syncd.base.location import locate
from syncd.cli.plain.parse import parse_plain_call

_ANSWERED_FROM_HEAD = {"next", "show", "find", "list", "sql"}


def main() -> None:
    # Nearly all that a command allocates lives until it ends, so a search for cycles is wasted.
    gc.set_threshold(50_000, 50, 100)
    if _is_plain_call_of_guard(sys.argv[1:]):
        from syncd.cli.guard.run import run_guard

        run_guard(*sys.argv[2:])
        gc.freeze()
        return
    exit_code = _run_here(sys.argv[1:])
    gc.freeze()
    sys.exit(exit_code)


def _run_here(arguments: list[str]) -> int:
    early_client = _ask_what_is_uncommitted(arguments)
    from syncd.cli.interrupts import clean_up_on_signals

    clean_up_on_signals()
    call = parse_plain_call(arguments)
    if call is None:
        from syncd.cli.main import run

        return run(arguments, early_client)
    from syncd.cli.exits import run_command
    from syncd.cli.plain.run import run_plain_call

    return run_command(lambda console: run_plain_call(console, call), arguments, early_client)


def _is_plain_call_of_guard(arguments: list[str]) -> bool:
    """Return whether this is a client's hook, which runs too often to wait for click."""
    has_option = any(argument.startswith("-") for argument in arguments)
    return arguments[:1] == ["guard"] and len(arguments) in (2, 3) and not has_option


def _ask_what_is_uncommitted(arguments: list[str]) -> Client | None:
    """Send the daemon a question that a query will need, and return the client that awaits it."""
    if os.environ.get("SYNCD_NO_DAEMON") or _ANSWERED_FROM_HEAD.isdisjoint(arguments[:4]):
        return None
    folder = "."
    if "-C" in arguments[:-1]:
        folder = arguments[arguments.index("-C") + 1]
    try:
        client = Client(locate(folder, os.environ))
    except (SyncdError, OSError, ValueError):
        return None
    return client if client.send("uncommitted", {"_is_quick": True}) else None
