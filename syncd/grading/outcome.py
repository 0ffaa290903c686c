"""What a check gives, and the time limit on a user's pattern."""

import time
from typing import NamedTuple

from syncd.effects.runtime import EffectError

_REGEX_SECONDS = 5


class Outcome(NamedTuple):
    passed: bool
    evidence: str


class TimedSearch:
    """Searches for patterns. All the searches for one assertion share one time limit."""

    def __init__(self) -> None:
        self._seconds_left: float = _REGEX_SECONDS

    def find_span(self, pattern: str, text: str) -> tuple[int, int] | None:
        import regex

        start = time.monotonic()
        try:
            if self._seconds_left <= 0:
                raise TimeoutError
            match = regex.search(pattern, text, timeout=self._seconds_left)
        except (TimeoutError, MemoryError):
            message = f"the pattern ran for more than {_REGEX_SECONDS} s"
            raise EffectError(message, "avoid nested repeats") from None
        self._seconds_left -= time.monotonic() - start
        return (match.start(), match.end()) if match else None
