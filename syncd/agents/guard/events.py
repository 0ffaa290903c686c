"""What a client's hook reports, in one form for all clients."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple


class Moment(Enum):
    """When a hook runs, and so what the guard's words do there."""

    START = auto()  # They are context.
    PROMPT = auto()  # It has none, and only notes that a turn begins.
    BEFORE_TOOL = auto()  # They deny the call.
    AFTER_TOOL = auto()  # They are context.
    COMPACTION = auto()  # They would be lost, so the context is given after the next tool.
    STOP = auto()  # They send the agent back to work.


class FileEdit(NamedTuple):
    """A call of an edit tool. The files are as the agent named them."""

    written: tuple[str, ...]
    removed: tuple[str, ...] = ()


class ShellCall(NamedTuple):
    command: str
    folder: str = ""  # Where it runs, if that is not where the agent is.


class SyncdCall(NamedTuple):
    """A call of one of syncd's MCP tools."""

    tool: str
    arguments: Mapping[str, object]
    call_id: str


Action = FileEdit | ShellCall | SyncdCall


class Event(NamedTuple):
    client: str
    name: str  # The client's own name for it.
    moment: Moment
    conversation: str
    folder: str
    model: str = ""
    prompt: str = ""
    action: Action | None = None  # Before a tool that the guard knows.
    is_compacted: bool = False  # At a start that follows a compaction.
    compaction_id: str = ""  # Tells one from the next, where a client repeats itself.
