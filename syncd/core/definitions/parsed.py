"""What one file says, and what is wrong with it, before any other file is looked at."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem


class Reference(NamedTuple):
    """A name, in one file, of something outside that file.

    Its kind is a kind of definition, `service`, `model` or `trigger`; or a kind of file: `file`,
    `skill`, `cases`, `input`, `fixture` or `glob`. The text of instructions also has the kinds
    `link` and `import`.
    """

    kind: str
    name: str
    pointer: Pointer


class Summary(NamedTuple):
    """All that linking needs of a file. It depends on the content alone, so it can be cached."""

    problems: list[Problem]
    references: list[Reference]
    facts: Mapping[str, Any] = {}  # Any other results of the work, as JSON.

    @classmethod
    def from_json(cls, stored: Any) -> "Summary":
        problems, references, facts = stored
        return cls(
            [Problem(*fields) for fields in problems],
            [Reference(*fields) for fields in references],
            facts,
        )
