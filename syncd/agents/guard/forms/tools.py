"""Reads the arguments of the kinds of tool that several clients have."""

from collections.abc import Callable

from syncd.agents.guard.events import Action, FileEdit, ShellCall
from syncd.agents.guard.forms.payload import Payload

ToolReader = Callable[[Payload], Action | None]


def read_file_in(*keys: str) -> ToolReader:
    """Read a tool that writes the one file which the first of `keys` names."""
    return lambda arguments: FileEdit((arguments.text(*keys),))


def read_shell(arguments: Payload) -> ShellCall:
    folder = arguments.text("workdir", "dir_path", "working_directory")
    return ShellCall(arguments.text("command"), folder)


def read_patch(arguments: Payload) -> FileEdit:
    """Read an `apply_patch`, which may add, change, move and delete several files."""
    written: list[str] = []
    removed = []
    for line in arguments.text("command", "input", "patch", "patchText").split("\n"):
        # A line of a file's content starts with a space, a plus or a minus, so it is no header.
        header, _, file = line.strip("\r").partition(": ")
        if header == "*** Delete File":
            removed.append(file.strip())
        elif header in ("*** Add File", "*** Update File"):
            written.append(file.strip())
        elif header == "*** Move to" and written:
            removed.append(written.pop())
            written.append(file.strip())
    return FileEdit(tuple(written), tuple(removed))
