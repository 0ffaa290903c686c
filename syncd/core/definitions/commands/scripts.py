"""Which of a command's arguments may be scripts that it runs."""

import re
from collections.abc import Sequence

from syncd.core.definitions.commands.programs import SCRIPT_ENDINGS

# How many of a check's arguments may name a script: the program, and the next one.
# A later argument is a file that the subject should have made.
SCRIPT_REACH = 2

UNDER_THE_ROOT = re.compile(r"\$\{?SYNCD_ROOT\}?\"?/([\w./-]+)")

_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[0-9.]*|node|ruby|perl")
_WRAPPER = re.compile(r"env|timeout|uv|poetry|pipenv")
_WRAPPER_ARGUMENT = re.compile(r"run|-.*|\w+=.*|[0-9.]+[smh]?")
_OPTION_WITH_A_VALUE = re.compile(r"-[WX]|-[a-z]*o")
_OPTIONS_IN_PLACE_OF_A_SCRIPT = ("-c", "-m")


def find_scripts(arguments: Sequence[str], reach: int | None) -> list[str]:
    """Return the possible scripts among the first `reach` words.

    Wrappers, such as `uv run`, and an interpreter's options do not count as words.
    """
    scripts = []
    if arguments and may_name_a_file(arguments[0], 0):
        scripts.append(arguments[0])  # A wrapper may be a file of the repository too.

    words = _skip_wrappers(arguments)
    is_interpreted = bool(words) and _is_program(_INTERPRETER, words[0])
    if is_interpreted:
        words = [words[0], *_skip_options(words[1:])]
    for position, word in enumerate(words[:reach]):
        is_run = position == 0 or (position == 1 and is_interpreted)
        if word.endswith(SCRIPT_ENDINGS) or (is_run and may_name_a_file(word, position)):
            scripts.append(word)
    return scripts


def may_name_a_file(argument: str, position: int) -> bool:
    """Return whether this could be a file. A program with no slash is looked up on PATH."""
    if position == 0:
        return "/" in argument
    return argument != ""


def _skip_wrappers(words: Sequence[str]) -> Sequence[str]:
    while words and _is_program(_WRAPPER, words[0]):
        words = words[1:]
        while words and _WRAPPER_ARGUMENT.fullmatch(words[0]):
            words = words[1:]
    return words


def _skip_options(words: Sequence[str]) -> Sequence[str]:
    while words and words[0].startswith("-") and words[0] not in _OPTIONS_IN_PLACE_OF_A_SCRIPT:
        length = 2 if _OPTION_WITH_A_VALUE.fullmatch(words[0]) else 1
        words = words[length:]
    return words


def _is_program(programs: re.Pattern[str], word: str) -> bool:
    return bool(programs.fullmatch(word.rpartition("/")[2]))
