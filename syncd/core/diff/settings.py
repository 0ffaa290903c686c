"""What changed in the settings that a step or a contract inherits from its path."""

from collections.abc import Iterator, Sequence
from typing import Any

from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import GATE_DEFAULTS, MAX_RETRIES, MAX_VISITS
from syncd.core.diff.differences import Difference

_LIMITS = {"max_retries": MAX_RETRIES, "max_visits": MAX_VISITS}
_DEFAULTS = GATE_DEFAULTS | _LIMITS
SETTINGS = tuple(_DEFAULTS)


class SettingsDiff:
    """The settings of two versions of a path or a chain. A part is a step or a contract.

    A change that a part inherits is told once, for the path.
    """

    def __init__(self, old_path: Document, new_path: Document) -> None:
        self._old = _DEFAULTS | old_path
        self._new = _DEFAULTS | new_path

    def diff_shared(self, parts: Sequence[tuple[Document, Document]]) -> Iterator[Difference]:
        """Compare the path's own settings. `parts` pairs the two versions of each that it kept."""
        for key in SETTINGS:
            before = self._old[key]
            after = self._new[key]
            if before != after:
                is_inherited = any(self._inherits(old, new, key) for old, new in parts)
                text = _describe(key, before, after, gates="its gates are")
                yield Difference(text, weakens=is_inherited and _asks_less(key, before, after))

    def diff_part(self, old: Document, new: Document, prefix: str) -> Iterator[Difference]:
        for key in SETTINGS:
            before, after = self._read(old, new, key)
            if before != after and not self._inherits(old, new, key):
                text = _describe(key, before, after, gates="its gate is")
                yield Difference(prefix + text, weakens=_asks_less(key, before, after))

    def _read(self, old: Document, new: Document, key: str) -> tuple[Any, Any]:
        return old.get(key, self._old[key]), new.get(key, self._new[key])

    def _inherits(self, old: Document, new: Document, key: str) -> bool:
        return self._read(old, new, key) == (self._old[key], self._new[key])


def _asks_less(key: str, before: float, after: float) -> bool:
    return after > before if key in _LIMITS else after < before


def _describe(key: str, before: float, after: float, gates: str) -> str:
    if key == "evaluation_enabled":
        return f"{gates} turned {'on' if after else 'off'}"
    return f"{key} is now {after}, not {before}"
