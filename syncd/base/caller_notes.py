"""Notes by which the guard says who is about to call syncd, and from which worktree.

A client tells its hooks both, and tells an MCP server or a shell little or nothing. So the guard
leaves a note before each call. A note counts only for a process of the client that ran the guard.
Notes are a help: one that cannot be written or read is passed over.
"""

import json
import os
import re
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from syncd.base import files
from syncd.base.ancestors import find_parent, list_ancestors
from syncd.base.caller import get_caller_process
from syncd.base.canonical import digest
from syncd.base.location import Location

# A call may wait this long for the user's permission, or behind a long command.
_LIFETIME_SECONDS = 12 * 3600
_SHELL = "shell"
_SYNCD_COMMAND = re.compile(r"\bsyncd\s+([a-z]+)")


class Note(NamedTuple):
    client: str
    conversation: str | None
    model: str | None
    top: str  # Of the worktree that the agent is in.
    call_id: str | None  # The client's own id for the call of a tool.
    commands: list[str]  # The syncd commands that a shell command names.
    ancestors: list[int]  # The guard's.
    written: float


def note_tool_call(
    location: Location,
    tool: str,
    arguments: Mapping[str, Any],
    *,
    client: str,
    conversation: str | None,
    model: str | None = None,
    call_id: str | None = None,
) -> None:
    """Say that an agent in the worktree at `location` is about to call an MCP tool."""
    ancestors = list_ancestors()[1:]
    note = Note(client, conversation, model, location.top, call_id, [], ancestors, time.time())
    _write_note(location, _name_call(tool, arguments), note)


def note_shell_command(
    location: Location,
    command: str,
    *,
    client: str,
    conversation: str | None,
    model: str | None = None,
) -> None:
    """Say that an agent is about to run a command. Any command may start syncd, as `make` does."""
    ancestors = list_ancestors()[1:]
    commands = _SYNCD_COMMAND.findall(command)
    note = Note(client, conversation, model, location.top, None, commands, ancestors, time.time())
    _write_note(location, _SHELL, note)


def take_tool_note(
    location: Location,
    tool: str,
    arguments: Mapping[str, Any],
    *,
    client: str,
    call_id: str | None,
    is_own_child: bool,
) -> Note | None:
    """Return the note of a call, and remove it.

    `is_own_child` says that the client started this process. Otherwise only a call's id will do.
    """
    ranked = []
    for file, note in _read_notes(location, _name_call(tool, arguments)):
        if call_id and note.call_id:
            distance = 0 if call_id == note.call_id else None
        else:
            distance = _measure_distance(note) if is_own_child else None
        if distance is not None:
            is_elsewhere = note.top != location.top
            rank = (distance, note.client != client, is_elsewhere, -note.written)
            ranked.append((rank, file, note))

    for _, file, note in sorted(ranked):
        try:
            os.unlink(file)
        except FileNotFoundError:
            continue  # A call with the same arguments has taken it.
        except OSError:
            pass
        return note
    return None


def find_shell_note(
    location: Location, client: str, conversation: str | None, words: Collection[str]
) -> Note | None:
    """Return the note of the shell command that started this process, whose arguments are `words`.

    With `conversation`, only a note of that one will do.
    It stays, since one command may run syncd many times. The conversation's next one replaces it.
    """
    ranked = []
    for file, note in _read_notes(location, _SHELL):
        is_own = note.client == client and conversation in (None, note.conversation)
        distance = _measure_distance(note) if is_own else None
        if distance is not None:
            is_other_command = bool(note.commands) and set(note.commands).isdisjoint(words)
            ranked.append(((distance, is_other_command, -note.written), file, note))
    return min(ranked)[2] if ranked else None


def _measure_distance(note: Note) -> int | None:
    """Count the processes from this one up to the note's client. None if that did not start it."""
    # Whatever lay between the guard and its client, such as a shell, ended with the guard.
    living = (process for process in note.ancestors if find_parent(process) is not None)
    client_process = next(living, None)
    ancestors = list_ancestors()
    return ancestors.index(client_process) if client_process in ancestors else None


def _name_call(tool: str, arguments: Mapping[str, Any]) -> str:
    """Name a call by a hash, since its arguments may hold a secret."""
    given = {name: value for name, value in arguments.items() if value is not None}
    # A client may write one number as 1.0 for its hooks, and as 1 for the server.
    return _hash(json.loads(json.dumps([tool, given]), parse_float=_read_number))


def _read_number(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _hash(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True).encode())[:16]


def _notes_folder(location: Location) -> str:
    return location.clone_path("callers")


def _write_note(location: Location, subject: str, note: Note) -> None:
    folder = _notes_folder(location)
    name = f"{subject}-{_hash([note.client, note.conversation, note.call_id])}"
    # `files.replace` would wait for the disk, and this runs before each of an agent's tools.
    draft = os.path.join(folder, f"draft-{get_caller_process()}")
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        with open(draft, "w", encoding="utf-8") as stream:
            json.dump(note._asdict(), stream)
        os.replace(draft, os.path.join(folder, name))
    files.remove_older_than(folder, _LIFETIME_SECONDS)


def _has_expired(written: float) -> bool:
    return time.time() - written > _LIFETIME_SECONDS


def _read_notes(location: Location, subject: str) -> Iterator[tuple[str, Note]]:
    folder = _notes_folder(location)
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for name in names:
        if not name.startswith(subject):
            continue
        file = os.path.join(folder, name)
        try:
            note = Note(**json.loads(files.read(file) or b""))
            is_current = not _has_expired(note.written)
        except (OSError, ValueError, TypeError):
            continue
        if is_current:
            yield file, note
