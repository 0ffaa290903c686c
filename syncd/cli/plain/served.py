"""Runs a thin client's call inside the daemon, with the code that the client would have run.

Any exception has the daemon decline the call, so only the client reports a fault.
"""

import json
import os

from syncd.agents.guard.worktrees import NotGuarded
from syncd.base.ancestors import find_parent
from syncd.base.caller import Declined
from syncd.base.client.relay import STDERR, STDOUT, Output, Request
from syncd.base.errors import Refusal, SyncdError, UsageError
from syncd.cli.console import Console
from syncd.cli.guard.run import answer_before_tool
from syncd.cli.plain.parse import is_plain_guard_call, parse_plain_call
from syncd.cli.plain.run import run_plain_call
from syncd.cli.streams import Streams


class _KeptStreams(Streams):
    """Keeps what is written, for the thin client to print."""

    def __init__(self, terminals: list[int]) -> None:
        self.output: Output = []
        self._terminals = terminals

    def is_terminal(self, *, err: bool = False) -> bool:
        return (STDERR if err else STDOUT) in self._terminals

    def write(self, text: str, *, err: bool = False) -> None:
        self.output.append((STDERR if err else STDOUT, text.encode(errors="backslashreplace")))


def serve_call(request: Request) -> tuple[int, Output]:
    """Return a call's exit code and output."""
    if is_plain_guard_call(request.arguments):
        return 0, _serve_guard(request)
    call = parse_plain_call(request.arguments)
    if call is None or not call.is_read:
        raise Declined("not a plain read")

    streams = _KeptStreams(request.terminals)
    console = Console(streams=streams)
    console.folder = request.folder
    try:
        run_plain_call(console, call)
    except (Refusal, UsageError) as error:
        console.show_error(error)
        console.exit_code = error.exit_code
    finally:
        console.close()
    return console.exit_code, streams.output


def _serve_guard(request: Request) -> Output:
    # The guard's notes name the caller's ancestors, and a command may have `~` in it.
    if find_parent(request.process) != request.parent:
        raise Declined("the caller has ended, or is in a container")
    if request.environment.get("HOME") != os.environ.get("HOME"):
        raise Declined("the caller has another home")
    try:
        reply = answer_before_tool(request.stdin, request.folder, *request.arguments[1:])
    except (NotGuarded, SyncdError) as error:
        raise Declined("the caller explains why this is not checked") from error
    return [] if reply is None else [(STDOUT, f"{json.dumps(reply)}\n".encode())]
