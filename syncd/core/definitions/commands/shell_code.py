"""Splits a shell's code into simple commands, far enough to see where a value lands."""

import re
import shlex

from syncd.core.definitions.commands.words import MARK

OUTPUT = "output"  # Stands for what a `$(...)` prints.
MAX_CODE_LENGTH = 131_072  # Linux starts no program with a longer argument.
MAX_DEPTH = 64

_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")
_COMMENT_LINE = re.compile(r"^[ \t]*#[^\n\0]*$", re.MULTILINE)
_SEPARATOR = re.compile(r"[;|&()\n]+|[<>]\(")
_PARAMETER = re.compile(r"\$[0-9@*]|\$\{[0-9@*][^{}]*\}|\$argv\b")
_LOOP_OVER_PARAMETERS = re.compile(r"\bfor \w+(?= *[;\n]| +do\b)")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)[^{}]*\}")
_COPY = re.compile(r"\b(\w+)=\(?\"?[^\s;$\0]*[$\0]|\b(?:for|read(?: -r)?) (\w+)")
_QUOTED = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'[^']*'""", re.DOTALL)


def split_commands(code: str) -> list[list[str]]:
    """Return the words of each command, and of each inside `$(...)`. Raises ValueError."""
    if len(code) > MAX_CODE_LENGTH:
        raise ValueError("the code is too long")
    lines = []

    def take_out(substitution: re.Match[str]) -> str:
        lines.append(substitution[1] or substitution[2] or "")
        return MARK if MARK in substitution[0] else OUTPUT

    for _ in range(MAX_DEPTH):
        code, taken_out = _SUBSTITUTION.subn(take_out, code)
        if not taken_out:
            break
    if _SUBSTITUTION.search(code):
        raise ValueError("the code is nested too deeply")
    return [command for line in (code, *lines) for command in _split_line(line)]


def mark_parameters(code: str) -> str:
    """Put the mark in place of `$1` and its like, and of each variable that may be a copy."""
    spelt_out = _LOOP_OVER_PARAMETERS.sub(r'\g<0> in "$@"', code)
    marked = _PARAMETER.sub(MARK, spelt_out)
    if MARK not in marked:
        return marked
    copies = {assigned or looped for assigned, looped in _COPY.findall(marked)}
    return _VARIABLE.sub(lambda use: MARK if (use[1] or use[2]) in copies else use[0], marked)


def is_mark_quoted(code: str) -> bool:
    return MARK not in _QUOTED.sub("", code)


def _split_line(line: str) -> list[list[str]]:
    line = _COMMENT_LINE.sub("", line).replace("\\\n", "")
    lexer = shlex.shlex(line, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    commands: list[list[str]] = [[]]
    for word in lexer:
        if _SEPARATOR.fullmatch(word):
            commands.append([])
        else:
            commands[-1].append(word)
    return [command for command in commands if command]
