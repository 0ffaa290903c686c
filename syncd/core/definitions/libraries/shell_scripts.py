"""The scripts that a shell's code runs, as in `[sh, -c, "scripts/lint.sh && scripts/test.sh"]`."""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile

from syncd.core.definitions.commands.scripts import SCRIPT_REACH, find_scripts
from syncd.core.definitions.commands.shell_code import split_commands

_SHELL = re.compile(r"(.*/)?(ba|da|z)?sh")
_CODE_OPTION = re.compile(r"-[a-z]*c[a-z]*")
_BEFORE_A_PROGRAM = re.compile(r"if|then|elif|else|while|until|do|exec|time|!|\{|\w+=.*")
_CHANGE_OF_FOLDER = re.compile(r"(?<![\w./-])(cd|pushd)\s")
_WHOLE_WORD = re.compile(r"""[^\s;|&()<>`'"]+""")


def find_shell_code(words: Sequence[str]) -> int | None:
    """Return the position of the word that a shell takes for code."""
    has_shell = False
    for position, word in enumerate(words[:-1]):
        if has_shell and _CODE_OPTION.fullmatch(word):
            return position + 1
        has_shell = has_shell or bool(_SHELL.fullmatch(word))
    return None


def list_scripts_in_code(code: str) -> list[str]:
    """List the words that may be scripts, as far as they are named from the first folder."""
    try:
        commands = split_commands(code)
    except ValueError:
        return []
    scripts = []
    for command in commands:
        words = list(dropwhile(_BEFORE_A_PROGRAM.fullmatch, command))
        if words[:1] in (["cd"], ["pushd"]):
            break
        scripts += find_scripts(words, SCRIPT_REACH)
    return [script for script in scripts if _WHOLE_WORD.fullmatch(script)]


def rewrite_words(code: str, rewrite: Callable[[str], str]) -> str:
    """Rewrite the words that come before any change of folder."""
    change = _CHANGE_OF_FOLDER.search(code)
    end = change.start() if change else len(code)
    return _WHOLE_WORD.sub(lambda word: rewrite(word[0]), code[:end]) + code[end:]
