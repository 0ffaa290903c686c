"""What one file says, and what is wrong with it, before any other file is looked at."""

from typing import Any, NamedTuple

from syncd.core.formats.problems import Pointer, Problem


class Reference(NamedTuple):
    # A kind of definition, `service`, `model` or `trigger`; or of file: `file`, `skill`, `cases`, `input`, `fixture`.
    kind: str
    name: str
    pointer: Pointer


class Summary(NamedTuple):
    """All that linking needs to know of a file. It depends on the file's content alone, so it can be cached."""

    problems: list[Problem]
    references: list[Reference]

    @classmethod
    def from_json(cls, stored: Any) -> "Summary":
        return cls(
            [Problem(*problem) for problem in stored[0]], [Reference(*found) for found in stored[1]]
        )
