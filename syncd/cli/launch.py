"""The entry point. Imports are most of a short call's time, so it takes the lightest way there is.

That is the thin client if a daemon runs, or else a plain call in this process, or else click.
"""

import atexit
import gc
import os
import sys

from syncd.cli.plain import thin
from syncd.cli.plain.parse import (
    PlainCall,
    is_plain_commit_hook,
    is_plain_guard_call,
    parse_plain_call,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from syncd.base.client.daemon import Client
    from syncd.cli.console import Console

_ANSWERED_FROM_HEAD = {"next", "show", "find", "list", "sql"}
_SERVERS = {"daemon", "mcp", "lsp", "ui"}


def main() -> None:
    arguments = sys.argv[1:]
    # Nearly all that a command allocates lives until it ends, so a search for cycles is wasted.
    # A server lives long enough for its garbage to matter.
    is_server = not _SERVERS.isdisjoint(arguments[:4])
    gc.set_threshold(50_000 if is_server else 500_000, 50, 100)
    exit_codes: list[int] = []
    atexit.register(_skip_teardown, exit_codes)  # The first to be registered is the last to run.
    try:
        exit_code = _guard(arguments) if is_plain_guard_call(arguments) else _run(arguments)
    except KeyboardInterrupt:
        exit_code = 130
    exit_codes.append(exit_code)
    gc.freeze()
    sys.exit(exit_code)


def _skip_teardown(exit_codes: list[int]) -> None:
    """End the process before Python takes every module apart, where that would do harm.

    It costs a plain call half a start, and aborts a server whose thread is in a native library.
    """
    threading = sys.modules.get("threading")
    has_other_threads = threading is not None and threading.active_count() > 1
    is_plain = "click" not in sys.modules
    if exit_codes and (is_plain or has_other_threads):
        os._exit(exit_codes[0])  # Each write to stdout or stderr has been flushed.


def _guard(arguments: list[str]) -> int:
    socket = thin.find_daemon([])
    payload = b""
    if socket:
        payload = thin.read_stdin()
        if 0 < len(payload) <= thin.LARGEST_STDIN:
            _exit_if_served(thin.relay_call(socket, arguments, payload))
    from syncd.cli.guard.run import run_guard

    run_guard(*arguments[1:], already_read=payload)
    return 0


def _run(arguments: list[str]) -> int:
    if is_plain_commit_hook(arguments):
        return _run_commit_hook(arguments)
    call = parse_plain_call(arguments)
    if call is None:
        return _run_with_click(arguments)
    socket = thin.find_daemon(call.folders) if call.is_read else None
    if socket:
        _exit_if_served(thin.relay_call(socket, arguments))
    return _run_plainly(call, arguments)


def _exit_if_served(exit_code: int | None) -> None:
    if exit_code is not None:
        os._exit(exit_code)  # Nothing is open or buffered, so Python need not tidy up.


def _run_plainly(call: PlainCall, arguments: list[str]) -> int:
    from syncd.cli.plain.run import run_plain_call

    return _run_without_click(lambda console: run_plain_call(console, call), arguments)


def _run_commit_hook(arguments: list[str]) -> int:
    from syncd.cli.run_hook import check_staged

    return _run_without_click(check_staged, arguments)


def _run_without_click(command: "Callable[[Console], None]", arguments: list[str]) -> int:
    from syncd.cli.exits import run_command
    from syncd.cli.interrupts import clean_up_on_signals

    clean_up_on_signals()
    return run_command(command, arguments)


def _run_with_click(arguments: list[str]) -> int:
    early_client = _ask_what_is_uncommitted(arguments)
    from syncd.cli.interrupts import clean_up_on_signals
    from syncd.cli.main import run

    clean_up_on_signals()
    return run(arguments, early_client)


def _ask_what_is_uncommitted(arguments: list[str]) -> "Client | None":
    """Set the daemon to work while click loads, and return the client that awaits its answer."""
    if os.environ.get("SYNCD_NO_DAEMON") or _ANSWERED_FROM_HEAD.isdisjoint(arguments[:4]):
        return None
    from syncd.base.client.daemon import Client
    from syncd.base.errors import SyncdError
    from syncd.base.location import locate

    folder = "."
    if "-C" in arguments[:-1]:
        folder = arguments[arguments.index("-C") + 1]
    try:
        client = Client(locate(folder, os.environ))
    except (SyncdError, OSError, ValueError):
        return None
    return client if client.send("uncommitted", {"_is_quick": True}) else None
