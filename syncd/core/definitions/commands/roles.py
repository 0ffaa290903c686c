"""What a program makes of an argument, and so which values may be filled into it."""

import re
from enum import IntEnum, auto
from typing import NamedTuple


class Role(IntEnum):
    """From the safest to the least safe. Where there is doubt, the later one holds."""

    TEXT = auto()  # data, after `--`
    OPERAND = auto()  # data, where an option could stand too
    PHRASE = auto()  # among other words, which an unknown program may take for a command line
    WORD = auto()  # inside code, in a place where a plain word is data
    SCRIPT = auto()  # the name of a file to run
    NAME = auto()  # inside code, where a slash would end the data
    CODE = auto()  # code, a program or the name of an option

    def accepts(self, value: str) -> bool:
        return bool(_NUMBER.fullmatch(value) or re.fullmatch(_LIMITS[self].pattern, value))

    @property
    def danger(self) -> str:
        """What a value could be read as."""
        return _LIMITS[self].danger

    @property
    def wanted(self) -> str:
        """The values that are accepted, in words."""
        return _LIMITS[self].wanted


class _Limit(NamedTuple):
    pattern: str
    danger: str
    wanted: str


_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_LIMITS = {
    Role.TEXT: _Limit(r"(?s).*", "text", "any text"),
    Role.OPERAND: _Limit(r"(?s)(?!-).*", "an option", "text that does not start with -"),
    Role.PHRASE: _Limit(
        r"(?!-|.* -\S)[\w @%+=:,./\[\]?-]*", "code", "words with no quotes or signs of a shell"
    ),
    Role.WORD: _Limit(
        r"(?![-+])[\w@%+=:,./-]*", "code", "one word of letters, digits and _@%+=:,./-"
    ),
    Role.SCRIPT: _Limit(r"(?![-+/]|.*\.\.)[\w./-]+", "a program", "a path inside the folder"),
    Role.NAME: _Limit(r"\w[\w.-]*", "code", "one name of letters, digits and _.-"),
    Role.CODE: _Limit(r"(?!)", "code, a program or an option", "a number"),
}
