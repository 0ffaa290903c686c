"""Reads the command that an action runs."""

import re
import shlex
from typing import Any

from syncd.effects.secrets import MASK
from syncd.exchange.automations.fields import read_map
from syncd.exchange.problems import Unconvertible, quote

_PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_SHELL_SYNTAX = re.compile(r"""[|&;<>()$`*?\n"']|(?:^|\s)[~#]|\\\s|^\w+=""")


def take_command(action: dict[str, Any], parameters: list[str]) -> list[str]:
    """Take a command out of `action`. Raises Unconvertible, taking nothing, if it needs a shell."""
    key = "command" if "command" in action else "script"
    command = _read_words(action[key], parameters) + _read_words(action.get("args", []), parameters)
    if not command or "${" in command[0]:
        raise Unconvertible("its program is not fixed", "name the program in the helper's `run`")

    env_arguments = []
    folder = action.get("working_dir") or action.get("cwd")
    if folder:
        env_arguments += ["-C", str(folder)]
    for name, value in read_map("env", action.get("env", {})).items():
        env_arguments.append(f"{name}={_format_word(value)}")
    for used in (key, "args", "env", "working_dir", "cwd"):
        action.pop(used, None)
    return ["env", *env_arguments, *command] if env_arguments else command


def _read_words(written: object, parameters: list[str]) -> list[str]:
    if isinstance(written, list):
        return [_format_word(item) for item in written]
    line = str(written)
    if _needs_a_shell(line, parameters):
        remedy = "put it in a script, and name that in the helper's `run`"
        raise Unconvertible(f"the command {quote(line)} needs a shell", remedy)
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""  # A backslash that needs no shell is part of a Windows path.
    return list(lexer)


def _format_word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _needs_a_shell(line: str, parameters: list[str]) -> bool:
    if '\\"' in line:
        return True
    # What syncd itself fills in, or a shell would leave alone, is replaced by a plain word.
    line = _PLACEHOLDER.sub(lambda match: "x" if match[1] in parameters else match[0], line)
    line = _QUOTED.sub(_keep_expansions, line)
    return bool(_SHELL_SYNTAX.search(line.replace(MASK, "")))


def _keep_expansions(quoted: re.Match[str]) -> str:
    if quoted[0].startswith("'"):
        return "x"
    # Inside double quotes a shell still expands variables and commands.
    return re.sub(r"[^$`]", "", quoted[0])
