"""The one place where errors become exit codes."""

import os
import sys
from collections.abc import Callable

from syncd.base.client.daemon import Client
from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError
from syncd.base.hints import Call, Hint
from syncd.cli.console import Console
from syncd.cli.streams import OutputLost, discard_stream, prepare_streams

# What a shell reports for a process that the signal killed.
_EXIT_ON_SIGINT = 130
_EXIT_ON_SIGPIPE = 141


def run_command(
    command: Callable[[Console], None], arguments: list[str], early_client: Client | None = None
) -> int:
    """Run a command, show what went wrong, and return the exit code."""
    prepare_streams()
    console = Console(early_client)
    failure: SyncdError
    try:
        command(console)
        return console.exit_code
    except KeyboardInterrupt:
        return _EXIT_ON_SIGINT
    except OutputLost as lost:
        failure = _explain_lost_output(lost.cause, has_recorded=console.has_recorded)
        if isinstance(lost.cause, BrokenPipeError):  # The reader went away, as `head` does.
            if console.has_recorded:
                console.show_error(failure)
            return _EXIT_ON_SIGPIPE
    except OSError as error:  # Such as click's, when it cannot print the help.
        _flush_or_discard_stdout()
        failure = Fault(Code.IO_ERROR, str(error), "check permissions and free space")
    except SyncdError as error:
        failure = error
    except Exception as error:
        if os.environ.get("SYNCD_DEBUG"):
            raise
        hint = "this is a fault in syncd; please report it, with what SYNCD_DEBUG=1 prints"
        failure = Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", hint)
    finally:
        console.close()

    if "--json" in arguments:  # A usage error can come before click has read it.
        console.as_json = True
    console.show_error(failure)
    return failure.exit_code


def _flush_or_discard_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        discard_stream(sys.stdout)


def _explain_lost_output(cause: OSError, *, has_recorded: bool) -> Fault:
    message = f"cannot write the reply to stdout: {cause.strerror}"
    if not has_recorded:
        return Fault(Code.IO_ERROR, message, "send it to something that is open and has room")
    hint = Hint("do not repeat the command; ", Call("status"), " shows where things stand")
    return Fault(Code.IO_ERROR, f"the work was recorded, but syncd {message}", hint, recorded=True)
