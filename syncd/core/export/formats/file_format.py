"""One way to give an item to clients: where it goes, and how it is written there."""

from collections.abc import Callable
from typing import NamedTuple

from syncd.core.export.items import Item


class Draft(NamedTuple):
    """A file before it is marked."""

    head: str  # Its front matter.
    body: str
    losses: list[str]  # What the format cannot express.
    needs_policy: bool = False  # Whether Codex must be told, in a file, not to invoke the skill.


class Format(NamedTuple):
    """A folder in which each item has a file of its own."""

    pattern: str  # `{}` is the item's name.
    write: Callable[[Item, str], Draft]  # Takes the text as it must read in this place.

    @property
    def folder(self) -> str:
        return self.pattern.partition("/{}")[0]

    @property
    def is_for_skills(self) -> bool:
        return self.pattern.endswith("/SKILL.md")
