"""The words that start syncd, such as `uvx syncd`. Hooks take them from the server's entry."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import Any

from syncd.agents.clients.workspace import as_list, dig

DEFAULT_PROGRAM = "syncd"

# A hook may run in any folder of the work tree.
_TOP = '"$(git rev-parse --show-toplevel)"'
_EDITOR_VARIABLES = {"${workspaceFolder}": _TOP, "${userHome}": '"$HOME"'}
_REFERENCE = re.compile(r"(\$\{(?:env:)?\w+(?::-[\w./-]*)?\})")


def read_launcher(server: Any) -> list[str]:
    """Return what comes before `mcp` in a server's command, or else plain `syncd`."""
    words = [*as_list(dig(server, "command")), *as_list(dig(server, "args"))]
    if not all(isinstance(word, str) for word in words):
        return [DEFAULT_PROGRAM]
    for index in range(len(words) - 1, 0, -1):
        if words[index] == "mcp" and not words[index - 1].startswith("-"):
            return words[:index]
    return [DEFAULT_PROGRAM]


def quote_launcher(launcher: Sequence[str]) -> str:
    """Write a launcher for the shell, which fills in the variables that a client would."""
    program = launcher[0]
    line = " ".join(map(_quote_word, launcher))
    is_relative = "/" in program and not os.path.isabs(program) and not _REFERENCE.match(program)
    return f"{_TOP}/{line}" if is_relative else line


def _quote_word(word: str) -> str:
    parts = [part for part in _REFERENCE.split(word) if part]
    return "".join(map(_quote_part, parts)) or "''"


def _quote_part(part: str) -> str:
    if part in _EDITOR_VARIABLES:
        return _EDITOR_VARIABLES[part]
    if _REFERENCE.fullmatch(part):
        name = part.strip("${}").removeprefix("env:")
        return f'"${{{name}}}"'
    return shlex.quote(part)
