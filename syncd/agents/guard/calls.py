"""Finds the plain calls of syncd and git in a command, and says which are a person's to make."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from syncd.agents.guard.shell import CLOSE, OPEN, split_commands

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PYTHON = re.compile(r"python[\d.]*")
# After any of these comes a command.
_KEYWORDS = ("{", "!", "if", "then", "elif", "else", "while", "until", "do")
_LAUNCHERS = ("env", "command", "exec", "time", "nohup", "sudo", "uvx")
_LAUNCHERS_WITH_RUN = ("uv", "poetry", "pipx")

_GIT_OPTIONS_WITH_VALUES = ("-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_COMMIT_LETTERS_WITH_VALUES = "mFCct"
_COMMIT_LETTERS_THAT_END_A_WORD = "uS"  # What follows them in the word is their value.
_COMMIT_OPTIONS_WITH_VALUES = (
    "--author",
    "--cleanup",
    "--date",
    "--file",
    "--fixup",
    "--message",
    "--pathspec-from-file",
    "--reedit-message",
    "--reuse-message",
    "--squash",
    "--template",
    "--trailer",
)
_NO_VERIFY = ("-n", "--no-verify", "--no-verif", "--no-veri")  # git takes any unique start.
_ONLY_SHOWING = ("-h", "--help", "--dry-run", "--list")

_INSTEAD = {
    "resolve": "Tell the user what the work waits for, and stop.",
    "waive": "Make the change inside a walk, or tell the user why it needs none.",
    "trust": "Ask the user to read and approve the commands; `syncd trust --list` shows them.",
    "redact": "Tell the user what leaked, and where.",
}


class PlainCall(NamedTuple):
    program: str  # syncd or git
    command: str
    arguments: list[str]
    folder: str
    variables: dict[str, str]

    @property
    def project(self) -> str:
        """The project that a call of syncd names, if any."""
        remaining = iter(self.arguments)
        for word in remaining:
            if word == "--project":
                return next(remaining, "")
            if word.startswith("--project="):
                return word.removeprefix("--project=")
        return self.variables.get("SYNCD_PROJECT", "")


def list_plain_calls(command: str, folder: str) -> Iterator[PlainCall]:
    """Yield each call of syncd or git, with the folder that `cd` and `-C` lead it to."""
    outer_folders = []
    for words in split_commands(command):
        if words == OPEN:
            outer_folders.append(folder)
        elif words == CLOSE and outer_folders:
            folder = outer_folders.pop()
        variables, words = _skip_launchers(words)
        program = os.path.basename(words[0]) if words else ""
        if program in ("cd", "pushd"):
            folder = _enter(folder, words[-1] if words[1:] else "~")
        elif program in ("syncd", "git"):
            yield _read_call(program, words[1:], folder, variables)


def explain_persons_call(call: PlainCall) -> str | None:
    """Return why an agent may not make a call, and what to do instead. None if it may."""
    if call.program == "git":
        if call.command == "commit" and _skips_hooks(call.arguments):
            return (
                "only a person may commit with --no-verify. Commit without it. If a hook refuses, "
                "mend what it reports, or tell the user."
            )
        return None
    if call.command not in _INSTEAD or any(word in _ONLY_SHOWING for word in call.arguments):
        return None
    options = {word.partition("=")[0] for word in call.arguments}
    if call.command == "redact" and "--find" in options and "--all" not in options:
        return None  # It only searches.
    return f"only a person may run `syncd {call.command}`. {_INSTEAD[call.command]}"


def _skip_launchers(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return the variables that are set for a command, and its words from the program on."""
    variables = {}
    at = 0
    while at < len(words):
        name = os.path.basename(words[at])
        following = words[at + 1 : at + 2]
        runs_module = _PYTHON.fullmatch(name) and following == ["-m"]
        if _ASSIGNMENT.match(words[at]):
            variable, _, value = words[at].partition("=")
            variables[variable] = value
            at += 1
        elif name in _KEYWORDS or name in _LAUNCHERS:
            at += 1
        elif name == "timeout":
            at += 2  # Its duration comes first.
        elif runs_module or (name in _LAUNCHERS_WITH_RUN and following == ["run"]):
            at += 2
        else:
            break
    return variables, words[at:]


def _read_call(program: str, words: list[str], folder: str, variables: dict[str, str]) -> PlainCall:
    command = ""
    arguments = []
    remaining = iter(words)
    for word in remaining:
        # syncd takes -C after its command too, where git's means something else.
        if word == "-C" and (program == "syncd" or not command):
            folder = _enter(folder, next(remaining, ""))
        elif command or word in _ONLY_SHOWING:
            arguments.append(word)
        elif word in _GIT_OPTIONS_WITH_VALUES:
            next(remaining, None)
        elif not word.startswith("-"):
            command = word
    return PlainCall(program, command, arguments, folder, variables)


def _enter(folder: str, target: str) -> str:
    if target.partition("/")[0] == "~":
        target = os.path.expanduser(target)
    return os.path.join(folder, target)


def _skips_hooks(arguments: list[str]) -> bool:
    options = list(_list_commit_options(arguments))
    if any(option in _ONLY_SHOWING for option in options):
        return False
    choices = [option for option in options if option in (*_NO_VERIFY, "--verify")]
    return bool(choices) and choices[-1] != "--verify"


def _list_commit_options(arguments: list[str]) -> Iterator[str]:
    """Yield the options of `git commit` one by one, without their values."""
    remaining = iter(arguments)
    for word in remaining:
        if word == "--":
            return
        if word in _COMMIT_OPTIONS_WITH_VALUES:
            next(remaining, None)
        elif word.startswith("--"):
            yield word
        elif word.startswith("-"):
            letters = word[1:]
            while letters:
                letter, letters = letters[0], letters[1:]
                yield f"-{letter}"
                if letter in _COMMIT_LETTERS_WITH_VALUES and not letters:
                    next(remaining, None)
                if letter in _COMMIT_LETTERS_WITH_VALUES + _COMMIT_LETTERS_THAT_END_A_WORD:
                    break
