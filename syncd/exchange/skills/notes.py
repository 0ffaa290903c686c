"""What an import has to say about its sources."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from syncd.base.canonical import canonical
from syncd.base.replies.imports import ImportProblem
from syncd.exchange.sources import Unconvertible, read_json


class Notes:
    """A problem is something to mend in the source. A warning is about something that is not imported, and is sound."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.problems: list[ImportProblem] = []
        self.warn = warn

    def problem(self, file: Path | str, message: str, hint: str, record: str | None = None) -> None:
        problem = Unconvertible(message, hint).problem(str(file), record)
        if problem not in self.problems:
            self.problems.append(problem)

    def json(self, file: Path) -> Any:
        """None if the file is absent, or cannot be read, which is a problem."""
        if not file.is_file():
            return None
        try:
            value, faults = read_json(str(file))
            canonical(value)
        except Unconvertible as error:
            value, faults = None, [error]
        except (UnicodeEncodeError, RecursionError):
            value, faults = (
                None,
                [
                    Unconvertible(
                        "it holds half of a character, or nests too deep", "mend that value"
                    )
                ],
            )
        for fault in faults:
            self.problem(file, fault.message, fault.hint)
        return value

    def fields(self, file: Path) -> dict[str, Any]:
        return as_map(self.json(file))


def as_map(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def text_in(fields: dict[str, Any], *keys: str) -> str | None:
    """The first of these that holds text or a whole number."""
    found = (str(fields[key]).strip() for key in keys if type(fields.get(key)) in (str, int))
    return next(filter(None, found), None)
