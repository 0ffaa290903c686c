"""Writes the guard's hooks into a client's JSON file, beside the user's own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from syncd.agents.clients.edits import Edit, put_default
from syncd.agents.clients.launcher import DEFAULT_PROGRAM, quote_launcher
from syncd.agents.clients.workspace import Workspace, as_list, dig
from syncd.agents.guard.hooks import Hook, list_hooks
from syncd.core.formats.jsonc import Jsonc

CURRENT_HOOKS = "the guard's current hooks"


class InstalledHook(NamedTuple):
    """A hook in the file that calls the guard."""

    event: str
    keys: list[str | int]  # Where the handler is.
    handler: dict[str, Any]
    holder_keys: list[str | int]  # Where its matcher is: the group, or the handler itself.
    holder: dict[str, Any]

    @property
    def shares_matcher(self) -> bool:
        return len(as_list(self.holder.get("hooks"))) > 1


class GuardHooks(Protocol):
    """How a client is made to call the guard: by a file of hooks, or by a plugin."""

    def is_present(self, workspace: Workspace) -> bool: ...

    def plan_install(self, launcher: Sequence[str]) -> Edit: ...

    def plan_removal(self) -> Edit: ...


@dataclass(frozen=True, kw_only=True)
class HookFile:
    """Where one client keeps its hooks, and in what shape."""

    client: str
    file: str
    is_nested: bool  # Whether an event lists groups of handlers, and not the handlers themselves.
    handler: Mapping[str, Any]  # A new handler's keys, apart from its command.
    header: Mapping[str, Any] = field(default_factory=dict)  # The keys that the file must have.

    def find(self, workspace: Workspace) -> list[InstalledHook]:
        return list(self._find_in(workspace.read_setting(self.file, "hooks")))

    def is_present(self, workspace: Workspace) -> bool:
        return bool(self.find(workspace))

    def plan_install(self, launcher: Sequence[str]) -> Edit:
        return Edit(
            self.file, CURRENT_HOOKS, lambda text: self._write(text, quote_launcher(launcher))
        )

    def plan_removal(self) -> Edit:
        return Edit(self.file, CURRENT_HOOKS, self._remove_all)

    def _find_in(self, events: Any) -> Iterator[InstalledHook]:
        for hook in self._list_handlers(events):
            if re.search(rf"\sguard {self.client}\b", str(dig(hook.handler, "command"))):
                yield hook

    def _list_handlers(self, events: Any) -> Iterator[InstalledHook]:
        if not isinstance(events, dict):
            return
        for event, entries in events.items():
            for index, entry in enumerate(as_list(entries)):
                keys = ["hooks", event, index]
                if not self.is_nested:
                    yield InstalledHook(event, keys, entry, keys, entry)
                    continue
                for place, handler in enumerate(as_list(dig(entry, "hooks"))):
                    yield InstalledHook(event, [*keys, "hooks", place], handler, keys, entry)

    def _write(self, text: str, launcher: str) -> str:
        settings = Jsonc(text)
        for key, value in self.header.items():
            put_default(settings, [key], value)

        wanted = list_hooks(self.client, launcher)
        events = [hook.event for hook in wanted]
        # From the last, so that a removal does not move those that are still to come.
        for installed in reversed(list(self._find_in(settings.get("hooks")))):
            if installed.event not in events and self._is_as_written(installed, launcher):
                self._remove(settings, installed)

        for hook in wanted:
            hooks = self._find_in(settings.get("hooks"))
            present = [installed for installed in hooks if installed.event == hook.event]
            if not present:
                self._add(settings, hook)
            elif self._is_as_written(present[0], launcher):
                _upgrade(settings, present[0], hook)
        return settings.text

    def _is_as_written(self, installed: InstalledHook, launcher: str) -> bool:
        """Return whether a command is one that `init` wrote, which the user has not reworded.

        It starts syncd plainly, or with the server's program, whose arguments may have changed.
        """
        command = str(installed.handler["command"])
        match = re.fullmatch(rf"(.+) guard {self.client} \w+; exit 0", command)
        if not match:
            return False
        program = launcher.partition(" ")[0]
        has_servers_program = program != DEFAULT_PROGRAM and match[1].partition(" ")[0] == program
        return match[1] == DEFAULT_PROGRAM or has_servers_program

    def _add(self, settings: Jsonc, hook: Hook) -> None:
        entry: dict[str, Any] = {"matcher": hook.matcher} if hook.matcher else {}
        handler = {"command": hook.command, **self.handler}
        entry |= {"hooks": [handler]} if self.is_nested else handler
        settings.put(["hooks", hook.event, len(settings.get_list("hooks", hook.event))], entry)

    def _remove_all(self, text: str) -> str:
        settings = Jsonc(text)
        hooks = list(self._find_in(settings.get("hooks")))
        if not hooks:
            return text
        for installed in reversed(hooks):
            self._remove(settings, installed)
        has_comments = "//" in settings.text or "/*" in settings.text
        is_empty = settings.get().keys() <= self.header.keys() and not has_comments
        return "" if is_empty else settings.text

    def _remove(self, settings: Jsonc, installed: InstalledHook) -> None:
        """Remove a hook, and whatever held nothing else."""
        keys = installed.keys
        settings.remove(keys)
        if self.is_nested and not settings.get(*keys[:-1]):
            settings.remove(installed.holder_keys)
        for parent in (keys[:2], keys[:1]):
            if not settings.get(*parent):
                settings.remove(parent)


def _upgrade(settings: Jsonc, installed: InstalledHook, hook: Hook) -> None:
    settings.put([*installed.keys, "command"], hook.command)
    if installed.shares_matcher:
        return
    matcher = [*installed.holder_keys, "matcher"]
    if hook.matcher:
        settings.put(matcher, hook.matcher)
    elif "matcher" in installed.holder:
        settings.remove(matcher)
