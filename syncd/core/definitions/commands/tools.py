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


def read_data(words: Words, *, is_grep: bool = False) -> Role:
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
    before, marked, after = split_at_mark(words)
    previous = before[-1] if before else ""
    if programs.EVALUATES.search(" ".join(words)) or is_option(marked):
        return Role.CODE
    if previous == "-v":
        has_pipe = any(re.search(r"\|\s*\"", word) for word in after)
        return Role.CODE if has_pipe or not ASSIGNMENT.match(marked) else Role.TEXT
    has_program = any(
        word and not is_option(word) and not _FILTER_OPTION_WITH_VALUE.fullmatch(option)
        for option, word in pairwise(["", *before])
    )
    if has_program and (previous == "--" or not is_option(previous)):
        return read_data(words)
    is_enclosed = is_mark_quoted(_BETWEEN_SLASHES.sub("", marked))
    may_run = "|" in marked or re.search(r"/[a-zA-Z]*e\b[^/]*$", marked)
    return Role.NAME if is_enclosed and not may_run and previous != "-f" else Role.CODE
