"""What the guard keeps of a conversation between its runs. It stays in this clone."""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from syncd.agents.guard.events import Event
from syncd.base import files
from syncd.base.canonical import digest
from syncd.base.location import Location

_LIFETIME_SECONDS = 30 * 24 * 3600


class Memory(NamedTuple):
    turn_began: float = 0.0  # When the user last spoke.
    has_tried_edit: bool = False  # In this turn.
    projects: str = ""  # Those that its calls of syncd have named, a line each, the latest first.
    refused_visit: str = ""  # The visit at which it was last kept from stopping,
    refusals: int = 0  # and how often.
    needs_context: bool = False
    summary: str = ""  # Of the last compaction.

    def list_projects(self) -> list[str]:
        return self.projects.splitlines()


def load_memory(location: Location, event: Event) -> Memory:
    try:
        memory = Memory(**json.loads(files.read(_name_file(location, event)) or b"{}"))
    except (OSError, ValueError, TypeError):
        return Memory()
    is_sound = list(map(type, memory)) == list(map(type, Memory()))
    return memory if is_sound else Memory()


def save_memory(location: Location, event: Event, memory: Memory) -> None:
    files.replace(_name_file(location, event), json.dumps(memory._asdict()).encode())


def forget_old_conversations(location: Location) -> None:
    with suppress(OSError), os.scandir(_name_folder(location)) as entries:
        for entry in entries:
            if time.time() - entry.stat().st_mtime > _LIFETIME_SECONDS:
                os.unlink(entry.path)


def _name_folder(location: Location) -> str:
    # An agent may move from one worktree to another, so they share it.
    return location.clone_path("guard")


def _name_file(location: Location, event: Event) -> str:
    conversation = digest(event.conversation.encode(errors="replace"))[:16]
    return os.path.join(_name_folder(location), f"{event.client}-{conversation}.json")
