"""Runs the guard once: a client's payload in, its reply out. Nothing that goes wrong blocks."""

import json
import os
import sys
from contextlib import suppress

from syncd.agents.guard.events import Event, Moment
from syncd.agents.guard.forms import load_form
from syncd.agents.guard.forms.form import Form, Reply
from syncd.agents.guard.forms.payload import parse_payload
from syncd.agents.guard.worktrees import NotGuarded
from syncd.base.caller import Declined
from syncd.base.codes import Code
from syncd.base.errors import SyncdError, UsageError
from syncd.cli.guard.respond import respond

LARGEST_PAYLOAD = 32 * 2**20


def run_guard(
    client: str, event: str | None = None, folder: str = ".", *, already_read: bytes = b""
) -> None:
    reply = None
    try:
        content = _read_stdin(already_read)
        form = load_form(client)
        reply = form.empty_reply
        reply = _answer(form, form.decode(parse_payload(content), event), folder) or reply
    except (NotGuarded, SyncdError, OSError) as error:
        tell_allowed(str(error))
    except Exception as error:
        tell_allowed(f"this is a fault in syncd: {type(error).__name__}: {error}")
        if os.environ.get("SYNCD_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
    if reply is not None:
        _write("stdout", json.dumps(reply))


def answer_before_tool(
    content: bytes, folder: str, client: str, name: str | None = None
) -> Reply | None:
    """Return the reply to a payload, in the daemon.

    A caller that has given up waiting does the work again, which is harmless only before a tool.
    """
    form = load_form(client)
    event = form.decode(parse_payload(content), name)
    if event and event.moment is not Moment.BEFORE_TOOL:
        raise Declined("not before a tool")
    return _answer(form, event, folder) or form.empty_reply


def tell_allowed(reason: str) -> None:
    one_safe_line = reason.encode("unicode_escape").decode()
    _write("stderr", f"syncd guard has not checked this: {one_safe_line}")


def _answer(form: Form, event: Event | None, folder: str) -> Reply | None:
    if event is None:
        return None
    if not os.path.isabs(event.folder):
        event = event._replace(folder=os.path.abspath(os.path.join(folder, event.folder)))
    words = respond(event)
    return form.encode(event, words) if words else None


def _read_stdin(already_read: bytes) -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        hint = "`syncd init --agent CLIENT` has a client run it"
        raise UsageError(Code.USAGE, "the guard reads a hook's JSON from stdin", hint)
    content = already_read + sys.stdin.buffer.read(LARGEST_PAYLOAD + 1 - len(already_read))
    if len(content) <= LARGEST_PAYLOAD:
        return content
    # A client may take a broken pipe for a failure of the hook.
    while sys.stdin.buffer.read(2**20):
        pass
    raise UsageError(Code.USAGE, f"the payload is over {LARGEST_PAYLOAD // 2**20} MiB")


def _write(name: str, line: str) -> None:
    stream = getattr(sys, name)
    if stream is None:
        return
    try:
        print(line, file=stream, flush=True)
    except OSError:
        # Python would try again as it exits, and then exit with 120.
        with suppress(OSError):
            stream.close()
