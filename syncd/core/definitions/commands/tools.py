"""Reads the arguments of the programs that hand no command on: plain tools, make, sed and awk."""

import re
from itertools import pairwise

from syncd.core.definitions.commands import programs
from syncd.core.definitions.commands.roles import Role
from syncd.core.definitions.commands.shell_code import is_mark_quoted
from syncd.core.definitions.commands.words import (
    ASSIGNMENT,
    MARK,
    Words,
    is_option,
    split_at_mark,
)

_OPTION_NAMED_BY_VALUE = re.compile(r"-[\w-]*\0")
_FILTER_OPTION_WITH_VALUE = re.compile(r"-[vFlW]|--(assign|field-separator|line-length)")
_BETWEEN_SLASHES = re.compile(r"/[^/;\0]*\0[^/;]*(?=/)")
_SED_EXECUTE_FLAG = re.compile(r"/[a-zA-Z]*e\b[^/]*$")


def read_data(words: Words, *, is_grep: bool = False) -> Role:
    """Read the arguments of a program that runs none of them, but has options."""
    before, marked, _ = split_at_mark(words)
    if "--" in before or (is_grep and before[-1:] == ["-e"]):
        return Role.TEXT
    if _OPTION_NAMED_BY_VALUE.match(marked):
        return Role.CODE
    return Role.OPERAND if marked.startswith(MARK) else Role.TEXT


def read_make(words: Words) -> Role:
    before, marked, _ = split_at_mark(words)
    assignment = ASSIGNMENT.match(marked)
    if assignment and re.fullmatch(programs.CODE_VARIABLE, assignment[1]):
        return Role.CODE
    if is_option(marked) or before[-1:] in (["-f"], ["--file"], ["-E"], ["--eval"]):
        return Role.CODE
    return Role.WORD if assignment else Role.NAME


def read_filter(words: Words) -> Role:
    """Read the arguments of sed or awk: options, then a script, then files."""
    before, marked, after = split_at_mark(words)
    previous = before[-1] if before else ""
    if programs.EVALUATES.search(" ".join(words)) or is_option(marked):
        return Role.CODE
    if previous == "-v":
        return _read_awk_variable(marked, after)
    if _has_filter_script(before) and (previous == "--" or not is_option(previous)):
        return read_data(words)
    if previous == "-f":  # The value names the script's file.
        return Role.CODE
    return _read_filter_script(marked)


def _read_awk_variable(assignment: str, following: Words) -> Role:
    pipes_to_command = any(re.search(r"\|\s*\"", word) for word in following)
    if pipes_to_command or not ASSIGNMENT.match(assignment):
        return Role.CODE
    return Role.TEXT


def _has_filter_script(words: Words) -> bool:
    return any(
        word and not is_option(word) and not _FILTER_OPTION_WITH_VALUE.fullmatch(previous)
        for previous, word in pairwise(["", *words])
    )


def _read_filter_script(script: str) -> Role:
    """A value is data only between quotes or slashes, in a script that starts no command."""
    is_enclosed = is_mark_quoted(_BETWEEN_SLASHES.sub("", script))
    may_run = "|" in script or _SED_EXECUTE_FLAG.search(script)
    return Role.NAME if is_enclosed and not may_run else Role.CODE
