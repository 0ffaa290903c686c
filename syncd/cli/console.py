"""What all commands share: their common options, the call, and the two output streams."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from syncd.base.client.daemon import Client
from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError, UsageError
from syncd.base.location import Location, locate
from syncd.operations.dispatch import Dispatcher

Decorated = TypeVar("Decorated", bound=Callable[..., Any])

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_OF_A_PROJECT = re.compile(
    r"(`syncd (?:start|next|done|stop|state|resolve)\b(?![^`]*--project)[^`]*)`"
)


class Styled(str):
    """Text that syncd has coloured itself. Any other text has its control characters made visible."""


def plain(text: str) -> str:
    return (
        text
        if isinstance(text, Styled)
        else _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
    )


def paint(text: str, **style: Any) -> Styled:
    return Styled(click.style(plain(text), **style))


def joined(*parts: str) -> Styled:
    return Styled("".join(map(plain, parts)))


class Console:
    """`ahead` has asked the daemon what is uncommitted, and not yet read the answer."""

    def __init__(self, ahead: Client | None = None) -> None:
        self._ahead = ahead
        self.folder = "."
        self.as_json = False
        self.exit_code = 0
        self._dispatcher: Dispatcher | None = None
        self._warned: set[str] = set()

    @property
    def location(self) -> Location:
        return self.dispatcher.location

    @property
    def dispatcher(self) -> Dispatcher:
        if self._dispatcher is None:
            self._dispatcher = Dispatcher(locate(self.folder, os.environ))
        return self._dispatcher

    def call(self, operation: str, /, **arguments: Any) -> Any:
        dispatcher = self.dispatcher
        try:
            return dispatcher.call(operation, **arguments)
        except SyncdError as error:
            # Followed without it, a hint would act on this worktree's own walk.
            if project := arguments.get("project"):
                error.hint = _OF_A_PROJECT.sub(
                    lambda found: f"{found[1]} --project {shlex.quote(project)}`", error.hint
                )
            raise
        finally:
            for warning in dispatcher.warnings:
                self.warn(warning)

    def ask(self, operation: str, /, **arguments: Any) -> Any:
        """A call that is answered from HEAD, with a note if the work tree would answer otherwise."""
        try:
            return self.call(operation, **arguments)
        finally:
            if not arguments.get("worktree"):
                self._note_uncommitted("worktree" in arguments)

    def emit(self, result: Any, render: Callable[[Any], Iterable[str]]) -> None:
        if self.as_json:
            click.echo(json.dumps(result, indent=2 if sys.stdout.isatty() else None))
        else:
            self.print(render(result))

    def print(self, lines: Iterable[str], err: bool = False) -> None:
        text = "".join(plain(line) + "\n" for line in lines)
        click.echo(text, nl=False, err=err, color=False if os.environ.get("NO_COLOR") else None)

    def from_folder(self, name: str) -> str:
        """A file's name as -C has it. An empty one stays empty, so that it is not taken for the folder."""
        return name if self.folder == "." or not name else os.path.join(self.folder, name)

    def save(self, file: str, content: bytes) -> None:
        """Writes a file that the user asked for by name."""
        try:
            os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
            with open(file, "wb") as stream:
                stream.write(content)
        except OSError as error:
            raise Fault(
                Code.IO_ERROR,
                f"cannot write {file}: {error.strerror}",
                "name a file that you can write",
            ) from None

    def tell(self, *lines: str) -> None:
        self.print(lines, err=True)

    def warn(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self.tell(joined(paint("warning", fg="yellow", bold=True), f": {warning}"))

    def fail(self, error: SyncdError) -> None:
        if self.as_json:
            click.echo(json.dumps({"error": error.to_json()}))
        self.tell(joined(paint(f"error[{error.code}]", fg="red", bold=True), f": {error.message}"))
        if error.hint:
            self.tell(joined(paint("help", fg="cyan"), f": {error.hint}"))

    def close(self) -> None:
        if self._dispatcher:
            self._dispatcher.close()

    def _note_uncommitted(self, can_read_it: bool) -> None:
        from syncd.base.wording import some

        ahead, self._ahead = self._ahead, None
        try:
            envelope = ahead.receive() if ahead and ahead.location == self.location else None
            changed = (
                envelope["result"]
                if envelope and "result" in envelope
                else self.dispatcher.call("uncommitted")
            )
        except SyncdError:
            return  # The note is a courtesy, and must not replace the answer or its error.
        if changed:
            remedy = "commit, or pass --worktree" if can_read_it else "commit to have it count"
            self.tell(
                joined(
                    paint("note", fg="cyan"),
                    f": answered from HEAD; the work tree differs in {some(changed, 3)}; {remedy}",
                )
            )


def _set_folder(context: click.Context, _: click.Parameter, folders: tuple[str, ...]) -> None:
    if folders and context.obj:
        context.obj.folder = os.path.join(context.obj.folder, *folders)


def _set_json(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given and context.obj:
        context.obj.as_json = True


def common_options(function: Decorated) -> Decorated:
    # Eager, so that it is known by the time --version prints.
    as_json = click.option(
        "--json",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_set_json,
        help="Print one JSON value.",
    )
    folder = click.option(
        "-C",
        "folder",
        metavar="DIR",
        multiple=True,
        expose_value=False,
        callback=_set_folder,
        help="Run as if in DIR.",
    )
    return folder(as_json(function))


def with_console(function: Callable[..., None]) -> Callable[..., None]:
    """Goes last among a command's decorators: adds -C and --json, and passes the Console first."""
    return common_options(click.pass_obj(function))


project_option = click.option(
    "--project",
    metavar="NAME",
    help="The project. The default is SYNCD_PROJECT, or else this worktree's own.",
)
worktree_option = click.option(
    "--worktree", is_flag=True, help="Read definitions from the work tree, not from HEAD."
)


def assignments(pairs: Iterable[str]) -> dict[str, Any]:
    """K=V arguments, where V is a YAML scalar."""
    values = {}
    for pair in pairs:
        key, sign, value = pair.partition("=")
        if not sign:
            raise UsageError(
                Code.USAGE,
                f"`{pair}` has no value",
                f"write KEY=VALUE with no spaces, as in {pair}=true",
            )
        if key.strip() in values:
            raise UsageError(Code.USAGE, f"`{key}` is given twice", "give each key once")
        values[key.strip()] = scalar(value)
    return values


def scalar(written: str) -> str:
    from syncd.core.definitions.state import Unquoted

    written = written.strip()
    if len(written) > 1 and written[0] == written[-1] and written[0] in "'\"":
        from syncd.core.formats.problems import Unreadable
        from syncd.core.formats.yaml.read import read_yaml

        try:
            if isinstance(text := read_yaml(written)[0], str):
                return text
        except Unreadable:
            pass  # Such as: "a" or "b". It is taken as it was typed.
    return Unquoted(written)
