"""What the guard keeps of a conversation between its runs. It stays in this clone."""

import json
import os
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from syncd.agents.guard.events import Event
from syncd.base import files
from syncd.base.location import Location

_LIFETIME_SECONDS = 30 * 24 * 3600


class Memory(NamedTuple):
    turn_began: float = 0.0  # When the user last spoke.
    has_tried_edit: bool = False  # In this turn.
    projects: Sequence[str] = ()  # Those that its calls of syncd have named, the latest first.
    refused_visit: str = ""  # The visit at which it was last kept from stopping,
    refusals: int = 0  # and how often.
    needs_context: bool = False
    compaction_id: str = ""  # Of the last one.


def load_memory(location: Location, event: Event) -> Memory:
    try:
        memory = Memory(**json.loads(files.read(_name_file(location, event)) or b"{}"))
    except (OSError, ValueError, TypeError):
        return Memory()
    if isinstance(memory.projects, list):
        memory = memory._replace(projects=tuple(map(str, memory.projects)))
    return memory if _is_valid(memory) else Memory()


def _is_valid(memory: Memory) -> bool:
    """Return whether each field has the type of its default."""
    pairs = zip(memory, Memory(), strict=True)
    return all(type(value) is type(default) for value, default in pairs)


def save_memory(location: Location, event: Event, memory: Memory) -> None:
    files.replace(_name_file(location, event), json.dumps(memory._asdict()).encode())


def forget_old_conversations(location: Location) -> None:
    files.remove_older_than(_name_folder(location), _LIFETIME_SECONDS)


def _name_folder(location: Location) -> str:
    # An agent may move from one worktree to another, so they share it.
    return location.clone_path("guard")


def _name_file(location: Location, event: Event) -> str:
    # hashlib would load OpenSSL before every edit.
    name = event.conversation.encode(errors="replace")
    conversation = f"{zlib.crc32(name):08x}{name[-8:].hex()}"
    return os.path.join(_name_folder(location), f"{event.client}-{conversation}.json")
