"""What the adapters of the five clients share. Each client prints a JSON object on each line."""

import os
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import msgspec

from syncd.agents.headless.adapters.adapter import Adapter, Context, Exit
from syncd.agents.headless.cleaning import parse_json
from syncd.agents.headless.conversation import Conclusion, Ending
from syncd.agents.headless.environment import build_agent_environment
from syncd.agents.headless.server import SERVER, Server, describe_server
from syncd.agents.headless.spec import split_file_argument
from syncd.core.definitions.agents import find_flag
from syncd.core.definitions.source import join_path
from syncd.core.formats.atif import Json, ToolCall, Trajectory
from syncd.core.render.trajectories import describe_arguments
from syncd.effects.commands import Launch
from syncd.effects.place import Place
from syncd.effects.trust import Client

Shape = TypeVar("Shape")

_FILE_KEYS = ("file_path", "filePath", "notebook_path", "dir_path", "path")
_LONGEST_FAILURE = 600
# How long a client may go on trying to reach its model. Some would never give up.
_PATIENCE_AT_FIRST = 60
_PATIENCE_LATER = 600


def decode(event: object, shape: type[Shape]) -> Shape:
    """Give an event its type. If it does not fit, its line counts as unread."""
    return msgspec.convert(event, shape)


class _Retrying(NamedTuple):
    """A call of the model that the client is trying again."""

    reason: str
    since: float
    progress: int  # The recording's size, which any reply would change.


class ClientAdapter(Adapter):
    """A subclass gives the client's arguments, and reads its events."""

    def __init__(self, context: Context, client: Client) -> None:
        self.context = context
        self.client = client
        self.recording = context.recording
        self.recording.model = client.model
        request = context.request
        place = Place(request.folder, request.root, request.variables, is_scratch=False)
        self.environment = build_agent_environment(place)
        self.has_ended = False  # Whether the stream has said that the turn is over.
        self.failure: Conclusion | None = None  # Why it did not go well, if the stream has said.
        self.is_hopeless = False  # Whether it would go on trying, to no end.
        self._retrying: _Retrying | None = None

    @abstractmethod
    def prepare_client(self, server: Server | None) -> list[str]:
        """Return what goes before the model and the user's `args`. It may add to `environment`."""

    @abstractmethod
    def read_event(self, kind: str, event: Json) -> None: ...

    def prepare(self) -> Launch:
        request = self.context.request
        server = None
        if request.has_server:
            variables = [*request.variables, *self.context.agent.key_variables]
            server = describe_server(request.folder, variables, self.context.seconds)
        arguments = [self.client.name, *self.prepare_client(server)]
        if self.client.model and not self.has_flag("--model", "-m"):
            arguments.append(f"--model={self.client.model}")
        arguments += map(self._locate_input, self.client.args)
        return Launch(self.client.name, arguments, request.folder, self.environment, request.prompt)

    def read_line(self, line: bytes) -> None:
        self.read_json_line(line, self.read_event)

    def read_json_line(self, line: bytes, read: Callable[[str, Json], None]) -> None:
        if not line.strip():
            return
        try:
            event = decode(parse_json(line), Json)
            read(decode(event.get("type", ""), str), event)
        except (ValueError, RecursionError, msgspec.ValidationError):
            self.recording.unread_lines += 1

    def read_files(self) -> None:
        return

    def find_early_ending(self, *, is_out_of_time: bool) -> Conclusion | None:
        retrying = self._retrying
        if retrying and retrying.progress == self.recording.size and not self.has_ended:
            patience = _PATIENCE_LATER if self.recording.has_replies else _PATIENCE_AT_FIRST
            if is_out_of_time or time.monotonic() - retrying.since > patience:
                self.fail_at_api(retrying.reason)
                self.is_hopeless = True
        return self.failure if self.is_hopeless else None

    def is_over(self) -> bool:
        return self.has_ended

    def conclude(self, ended: Exit) -> Conclusion:
        name = self.client.name
        if self.failure:
            return self.failure
        if ended.code > 0 and not self.recording.has_replies:
            hint = f"see that `{name}` works in this folder, with the agent's `model` and `args`"
            return Conclusion(Ending.UNAVAILABLE, f"{name} {ended.describe()}", hint)
        if ended.code:
            return Conclusion(Ending.FAILED, f"{name} {ended.describe()}")
        if not self.has_ended:
            problem = f"what {name} printed stops before the end of its turn"
            return Conclusion(Ending.FAILED, problem, "see that syncd knows this version of it")
        return Conclusion(Ending.FINISHED)

    def build_trajectory(self) -> Trajectory:
        return self.recording.build_trajectory(self.client.name, self.context.request.prompt)

    def has_flag(self, *flags: str) -> bool:
        return find_flag(self.client.args, flags) is not None

    def has_args(self, *choices: Sequence[str]) -> bool:
        """Return whether `args` has one of these flags with its value, as one word or as two."""
        args = self.client.args
        given = {*args, *map("=".join, pairwise(args))}
        return any("=".join(choice) in given for choice in choices)

    def note_retry(self, reason: str) -> None:
        if self._retrying is None or self._retrying.progress != self.recording.size:
            self._retrying = _Retrying(reason, time.monotonic(), self.recording.size)

    def note_server_status(self, name: str, status: str) -> None:
        if self.context.request.has_server and name == SERVER and status == "failed":
            self.fail_at_server()

    def fail_at_api(self, message: str) -> None:
        name = self.client.name
        reason = self.recording.cleaner.clean_line(message, _LONGEST_FAILURE) or "no reason given"
        hint = f"see that `{name}` is logged in and can reach its model, and try again"
        self.failure = Conclusion(Ending.UNAVAILABLE, f"{name} got no answer: {reason}", hint)

    def fail_at_server(self) -> None:
        problem = f"{self.client.name} could not start syncd's MCP server"
        hint = "see that `syncd mcp` starts here, and that the client's settings allow the server"
        self.failure = Conclusion(Ending.UNAVAILABLE, problem, hint)
        self.is_hopeless = True

    def deny(self, call: ToolCall, *remedies: Sequence[str]) -> None:
        """Record a denial, with the first of the remedies that the agent does not have yet."""
        untried = [remedy for remedy in remedies if not self.has_args(remedy)]
        args = untried[0] if untried else ()
        self.recording.add_denial(call.function_name, describe_arguments(call), *args)

    def find_outside_folder(self, file: str | None) -> str | None:
        """Return the folder that a file is in, or is, unless that lies in the worktree."""
        if not file or "\0" in file:
            return None
        top = os.path.realpath(self.context.request.folder)
        file = os.path.realpath(os.path.join(top, os.path.expanduser(file)))
        if os.path.commonpath([top, file]) == top:
            return None
        while not os.path.isdir(file):
            file = os.path.dirname(file)
        return file

    def _locate_input(self, argument: str) -> str:
        """Point an argument at the file that was approved, which another worktree may not have."""
        lead, name = split_file_argument(argument)
        file = join_path(name)
        if file in self.client.inputs and self.context.request.folder != self.context.request.root:
            return lead + os.path.join(self.context.request.root, file)
        return argument


def find_file(call: ToolCall) -> str | None:
    """Return the file or the folder that a call is about."""
    return find_text(call.arguments, *_FILE_KEYS)


def find_text(arguments: Any, *keys: str) -> str | None:
    if isinstance(arguments, Mapping):
        for key in keys:
            value = arguments.get(key)
            if isinstance(value, str):
                return value
    return None


class Block(msgspec.Struct):
    """A piece of a tool's result, as MCP and the models' APIs have it."""

    type: str = ""
    text: str | None = None


def join_blocks(content: str | list[Block] | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "\n".join(f"[{block.type}]" if block.text is None else block.text for block in content)
