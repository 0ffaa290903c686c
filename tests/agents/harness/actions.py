"""What a script can have the model do. Each is worded for whichever client is asking."""

from typing import NamedTuple


class Say(NamedTuple):
    """End the turn with these words."""

    text: str


class Use(NamedTuple):
    """Call a tool by the client's own name for it. Text for arguments is a free-form call."""

    tool: str
    arguments: dict | str
    namespace: str | None = None


class Syncd(NamedTuple):
    """Call a tool of syncd's MCP server."""

    tool: str
    arguments: dict | None = None


class Shell(NamedTuple):
    command: str


class Write(NamedTuple):
    """Make a new file with the client's edit tool. Most clients want its absolute path."""

    file: object
    text: str = "text\n"


class Fail(NamedTuple):
    """Answer with an HTTP error."""

    status: int = 400


class Search(NamedTuple):
    """Ask Codex for the tools that it holds back."""

    query: str


def word_shell(action, offered):
    command = action.command
    calls = [
        Use("Bash", {"command": command}),
        Use("exec_command", {"cmd": command}),
        Use("run_shell_command", {"command": command}),
        Use("bash", {"command": command, "description": "Run a command"}),
    ]
    return _pick_offered(calls, offered, "shell")


def word_write(action, offered):
    file, text = str(action.file), action.text
    added = "".join(f"+{line}\n" for line in text.splitlines())
    calls = [
        Use("Write", {"file_path": file, "content": text}),
        Use("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n{added}*** End Patch\n"),
        Use("write_file", {"file_path": file, "content": text}),
        Use("write", {"filePath": file, "content": text}),
        Use("create", {"path": file, "file_text": text}),
    ]
    return _pick_offered(calls, offered, "edit")


def _pick_offered(calls, offered, kind):
    for call in calls:
        if call.tool in offered:
            return call
    return Say(f"I was offered no {kind} tool.")
