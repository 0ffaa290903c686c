"""What `review`, `status` and `waive` say of files that need a walk."""

from typing import TypedDict


class Unwalked(TypedDict):
    """A file that `require` wants walks to cover, and why they do not."""

    file: str
    why: str


class Waived(TypedDict):
    """A file that a person let go without a walk."""

    file: str
    reason: str
    author: str
    time: str


class Waiver(TypedDict):
    """What `waive` recorded."""

    id: str
    base: str
    reason: str
    author: str
    time: str
    files: list[Unwalked]
