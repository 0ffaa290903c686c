"""The functions that syncd adds to SQL. Each loads what it needs only if a query calls it."""

import json
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from syncd.core.definitions.conditions.model import Condition
    from syncd.storage.git.history import FileTimes

_NOT_A_STATE = """the state must be a JSON object, such as '{"tests.green": true}'"""


class Holds:
    """`holds(CONDITION, STATE)`. SQLite hides why a function failed, so the reason is kept here."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self.ran_out_of_memory = False

    def __call__(self, condition: object, state: object) -> bool:
        from syncd.core.definitions.conditions.parse_text import ConditionError

        try:
            return _evaluate_condition(condition, state)
        except ConditionError as error:
            self.failure = f"holds(): {error.message}"
            raise
        except RecursionError:
            self.failure = "holds(): an argument nests too deeply"
            raise
        except MemoryError:
            self.ran_out_of_memory = True
            raise
        except ValueError:
            self.failure = f"holds(): {_NOT_A_STATE}"
            raise


class FileTime:
    """`file_time(FILE, 0 or 1)`: when a file under a folder was first or last committed."""

    def __init__(self, location: list[str], commit: str | None, folder: str) -> None:
        self._location = location
        self._commit = commit
        self._folder = folder

    def __call__(self, file: str, which: int) -> str | None:
        return self._times.get(file, (None, None))[which]

    @cached_property
    def _times(self) -> "dict[str, FileTimes]":
        from syncd.base.location import Location
        from syncd.storage.git.history import read_file_times

        if not self._commit:
            return {}
        return read_file_times(Location(*self._location), self._commit, self._folder)


def _evaluate_condition(condition: object, state: object) -> bool:
    if state is None:
        state = {}
    elif isinstance(state, str):
        state = json.loads(state)
    if not isinstance(state, dict):
        raise ValueError(_NOT_A_STATE)
    return condition is None or bool(_parse_condition(str(condition)).holds(state))


@lru_cache(maxsize=256)
def _parse_condition(text: str) -> "Condition":
    """Parse a condition that is JSON, as the tables have it, or plain text."""
    from syncd.core.definitions.conditions.parse_map import parse_condition

    try:
        written = json.loads(text)
    except ValueError:
        written = text
    return parse_condition(written)
