"""Finds the ways to code that pass through no argument: the environment, and files."""

import re
from collections.abc import Sequence
from itertools import pairwise

from syncd.core.definitions.commands import programs
from syncd.core.definitions.commands.programs import is_program
from syncd.core.definitions.commands.roles import Role
from syncd.core.definitions.commands.shell_code import OUTPUT
from syncd.core.definitions.commands.words import ASSIGNMENT, MARK, Words, is_option

_NAME = re.compile(r"[\w./-]+")
_REDIRECTION = re.compile(r"[&<]?>[>|&]?")
_NO_FILE = re.compile(r"[0-9-]|/dev/(null|stdout|stderr)")
_LOOP_OR_FUNCTION = re.compile(r"\b(do|function|trap)\b|\(\s*\)")


def starts_make(command: Words) -> bool:
    """Return whether a command may start make or its kind, even in a wrapper or in inline code."""
    if is_program(programs.READS_DATA, _find_program(command)):
        return False
    names = _NAME.findall(" ".join(command))
    return any(is_program(programs.EXPANDS_ENVIRONMENT, name) for name in names)


def follow_detours(code: str, commands: Sequence[Words]) -> Role:
    """Read what one command of a shell's code may leave behind for another."""
    if _LOOP_OR_FUNCTION.search(code):
        commands = [*commands, *commands]  # Any of them may run after any other.
    if _may_run_written_value(commands):
        return Role.CODE
    # Any variable may be exported, by `set -a` or because the shell's caller had one of its name.
    if any(map(_sets_variable, commands)) and any(map(starts_make, commands)):
        return Role.WORD
    return Role.TEXT


def _may_run_written_value(commands: Sequence[Words]) -> bool:
    names_beside_value: set[str] = set()
    has_met_value = False
    has_written = False
    for command in commands:
        may_hold_value = has_written or _find_script(command) in names_beside_value
        if has_met_value and may_hold_value and _runs_files(command):
            return True
        has_written = has_written or _writes_file(command)
        text = " ".join(command)
        if MARK in text:
            has_met_value = True
            if not is_program(programs.READS_DATA, command[0]):
                names = set(map(_drop_folders, _NAME.findall(text)))
                names_beside_value |= names - {_find_script(command)}
    return False


def _sets_variable(command: Words) -> bool:
    if "read" in command:
        return True
    marked = [word for word in command if MARK in word]
    return bool(marked) and ("for" in command or any(map(ASSIGNMENT.match, marked)))


def _writes_file(command: Words) -> bool:
    for word, following in pairwise(command):
        if _REDIRECTION.fullmatch(word) and not _NO_FILE.fullmatch(following):
            return True
    return any(is_program(programs.WRITES_INPUT, word) for word in command)


def _runs_files(command: Words) -> bool:
    """Return whether a command may run code that it finds in a file."""
    program = _find_program(command)
    if is_program(programs.READS_DATA, program):
        return False
    if is_program(programs.FILTERS, program):
        return any(word.startswith(("-f", "--file")) for word in command)
    if is_program(programs.RUNS_ARGUMENTS, program) or starts_make(command):
        return True
    is_file_or_unknown = "/" in program or "$" in program or program == OUTPUT
    return is_file_or_unknown or any(map(programs.runs_code, command))


def _find_program(command: Words) -> str:
    """Return the first word that is no assignment, option, number or wrapper."""
    for word in command:
        is_preamble = ASSIGNMENT.match(word) or is_option(word) or word.isdigit()
        if not is_preamble and not programs.find_wrapper(word):
            return word
    return ""


def _find_script(command: Words) -> str:
    """Return the name of the file that a command runs."""
    program = _find_program(command)
    if program and (programs.runs_code(program) or is_program(programs.RUNS_ARGUMENTS, program)):
        program = _find_program(command[command.index(program) + 1 :])
    return _drop_folders(program)


def _drop_folders(file: str) -> str:
    return file.rpartition("/")[2] or file
