"""Which of a command's arguments may be scripts that it runs."""

import re
from collections.abc import Sequence

from syncd.effects.commands import names_a_file

_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[0-9.]*|node|ruby|perl")
_WRAPPER = re.compile(r"env|timeout|uv|poetry|pipenv")
_OF_A_WRAPPER = re.compile(r"run|-.*|\w+=.*|[0-9.]+[smh]?")
_TAKES_A_VALUE = re.compile(r"-[WX]|-[a-z]*o")
_NAMES_NO_SCRIPT = ("-c", "-m")


def scripts_named(arguments: Sequence[str], reach: int | None) -> list[str]:
    """Among the first `reach` words, not counting what wraps the program or an interpreter's options."""
    words = list(arguments)
    while words and _is(_WRAPPER, words[0]):
        del words[0]
        while words and _OF_A_WRAPPER.fullmatch(words[0]):
            del words[0]
    is_interpreted = bool(words) and _is(_INTERPRETER, words[0])
    while (
        is_interpreted
        and words[1:]
        and words[1].startswith("-")
        and words[1] not in _NAMES_NO_SCRIPT
    ):
        del words[1 : 3 if _TAKES_A_VALUE.fullmatch(words[1]) else 2]
    named = [
        word
        for at, word in enumerate(words[:reach])
        if word.endswith(_ENDINGS)
        or (word and at == 1 and is_interpreted)
        or (at == 0 and names_a_file(word, 0))
    ]
    # A wrapper may be a file of the repository too.
    return [one for one in arguments[:1] if names_a_file(one, 0)] + named


def _is(programs: re.Pattern[str], word: str) -> bool:
    return bool(programs.fullmatch(word.rpartition("/")[2]))
