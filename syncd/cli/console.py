"""What a command works through: it calls operations, and writes to the two output streams."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from syncd.base.caller import get_caller_environment
from syncd.base.client.daemon import Client
from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError
from syncd.base.location import Location, locate
from syncd.base.wording import some
from syncd.cli.output.style import concat, escape, paint, paint_error, strip_styles
from syncd.cli.streams import OutputLost, Streams
from syncd.operations import registry
from syncd.operations.dispatch import Dispatcher
from syncd.operations.operation import Operation, Parameters, Reply

if TYPE_CHECKING:
    from syncd.storage.git.early_status import EarlyStatus

_PROJECT_COMMANDS = (
    "start",
    "next",
    "done",
    "stop",
    "state",
    "state set",
    "state unset",
    "resolve",
)


class Console:
    """One run of the command line. Replies go to stdout, and all else to stderr.

    `early_client` has asked the daemon what is uncommitted, and not yet read the answer.
    """

    def __init__(self, early_client: Client | None = None, streams: Streams | None = None) -> None:
        self.folder = "."
        self.as_json = False
        self.exit_code = 0
        self._early_client = early_client
        self._early_status: EarlyStatus | None = None
        self._streams = streams or Streams()
        self._dispatcher: Dispatcher | None = None
        self._shown_warnings: set[str] = set()

    @property
    def dispatcher(self) -> Dispatcher:
        if self._dispatcher is None:
            self._dispatcher = Dispatcher(locate(self.folder, get_caller_environment()))
        return self._dispatcher

    @property
    def location(self) -> Location:
        return self.dispatcher.location

    @property
    def has_recorded(self) -> bool:
        return self._dispatcher is not None and self._dispatcher.has_recorded

    def call(
        self,
        operation: Operation[Parameters, Reply],
        /,
        *positional: Parameters.args,
        **named: Parameters.kwargs,
    ) -> Reply:
        """Call an operation, and show its warnings."""
        dispatcher = self.dispatcher
        try:
            return dispatcher.run(operation, *positional, **named)
        except SyncdError as error:
            project = named.get("project")
            if not project:
                raise
            # Followed without --project, a hint would act on this worktree's own walk.
            hint = error.remedy.add_options(_PROJECT_COMMANDS, project=str(project))
            raise error.with_hint(hint) from error
        finally:
            for warning in dispatcher.warnings:
                self.warn(warning)

    def ask(
        self,
        operation: Operation[Parameters, Reply],
        /,
        *positional: Parameters.args,
        **named: Parameters.kwargs,
    ) -> Reply:
        """Call an operation that answers from HEAD, and add a note if the work tree differs."""
        try:
            return self.call(operation, *positional, **named)
        finally:
            if not named.get("worktree"):
                self._note_uncommitted(has_worktree_option="worktree" in named)

    def look_for_uncommitted_early(self) -> None:
        """Start on the note that `ask` adds. Only for an operation that changes no file."""
        if not self.dispatcher.has_daemon:
            from syncd.storage.git.early_status import EarlyStatus

            self._early_status = EarlyStatus(self.location)

    def emit(self, reply: Reply, render: Callable[[Reply], Iterable[str]]) -> None:
        """Print a reply: as JSON with --json, or else as the lines that `render` makes of it."""
        if self.as_json:
            self._write(json.dumps(reply, indent=2 if self._streams.is_terminal() else None) + "\n")
        else:
            self.print(render(reply))

    def emit_lines(self, reply: object, *lines: str) -> None:
        """Print a reply: as JSON with --json, or else as `lines`."""
        self.emit(reply, lambda _: lines)

    def print(self, lines: Iterable[str], *, err: bool = False) -> None:
        self._write("".join(escape(line) + "\n" for line in lines), err=err)

    def tell(self, *lines: str) -> None:
        """Print to stderr."""
        self.print(lines, err=True)

    def remark(self, *lines: str) -> None:
        """Print to stderr what a reader of the JSON does not need to be told."""
        if not self.as_json:
            self.tell(*lines)

    def warn(self, warning: str) -> None:
        if warning not in self._shown_warnings:
            self._shown_warnings.add(warning)
            self.tell(concat(paint("warning", fg="yellow", bold=True), f": {warning}"))

    def show_error(self, error: SyncdError) -> None:
        if self.as_json:
            with suppress(OutputLost):  # The error is on stderr too.
                self._write(json.dumps({"error": error.to_json()}) + "\n")
        self.tell(concat(paint_error(f"error[{error.code}]"), f": {error.message}"))
        if error.hint:
            self.tell(concat(paint("help", fg="cyan"), f": {error.hint}"))

    def fail_if(self, condition: object) -> None:
        """Have the command exit with 1 when it ends, if `condition` is true."""
        if condition:
            self.exit_code = 1

    def resolve_file(self, name: str) -> str:
        """Apply -C to a file's name. An empty one stays empty, and is not taken for the folder."""
        if self.folder == "." or not name:
            return name
        return os.path.join(self.folder, name)

    def save(self, name: str, content: bytes) -> None:
        """Write a file that the user asked for by name."""
        file = os.path.join(self.folder, name)
        try:
            os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
            with open(file, "wb") as stream:
                stream.write(content)
        except OSError as error:
            message = f"cannot write {file}: {error.strerror}"
            raise Fault(Code.IO_ERROR, message, "name a file that you can write") from None

    def close(self) -> None:
        if self._dispatcher:
            self._dispatcher.close()

    def _write(self, text: str, *, err: bool = False) -> None:
        if get_caller_environment().get("NO_COLOR") or not self._streams.is_terminal(err=err):
            text = strip_styles(text)
        self._streams.write(text, err=err)

    def _note_uncommitted(self, *, has_worktree_option: bool) -> None:
        try:
            files = self._list_uncommitted()
        except SyncdError:
            return  # The note is a courtesy, and must not replace the answer or its error.
        if not files:
            return
        advice = "commit, or pass --worktree" if has_worktree_option else "commit to have it count"
        note = f"answered from HEAD; the work tree differs in {some(files, 3)}; {advice}"
        self.tell(concat(paint("note", fg="cyan"), f": {note}"))

    def _list_uncommitted(self) -> list[str]:
        early_status = self._early_status
        if early_status:
            return self.dispatcher.run(
                registry.uncommitted,
                _is_quick=True,
                _list_changed=lambda _, pathspecs: early_status.list_uncommitted(pathspecs),
            )
        client = self._early_client
        self._early_client = None
        if client and client.location == self.location:
            envelope = client.receive()
            if envelope and "result" in envelope:
                return list(envelope["result"])
        return self.dispatcher.run(registry.uncommitted, _is_quick=True)
