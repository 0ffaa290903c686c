"""Installs hooks beside other people's. A hook that is not syncd's is never overwritten, edited or moved."""

import os
import re

from syncd.base import files
from syncd.base.location import Location
from syncd.base.replies.core import HookResult
from syncd.setup.git_hooks.foreign import ForeignHook
from syncd.setup.git_hooks.scripts import HOOKS, is_ours, script_for
from syncd.storage.git import program

_CONFIG_HOOKS_SINCE = (2, 54)


class Hooks:
    def __init__(self, location: Location) -> None:
        self.location = location
        folder = os.fsdecode(program.output(location, "rev-parse", "--git-path", "hooks")).rstrip(
            "\n"
        )
        self.folder = os.path.realpath(os.path.join(location.top, folder))
        self.git_version = program.answer(location, "version") or ""
        self.can_configure = (
            tuple(map(int, re.findall(r"\d+", self.git_version)[:2])) >= _CONFIG_HOOKS_SINCE
        )
        self._is_in_git_dir = (
            os.path.commonpath([self.folder, location.common_dir]) == location.common_dir
        )

    def file(self, hook: str) -> str:
        return os.path.join(self.folder, hook)

    def configured_script(self, hook: str) -> str:
        return self.location.of_clone("hooks", hook)

    def setting(self, hook: str, key: str, *options: str) -> str | None:
        return program.answer(self.location, "config", *options, "--get", f"{_section(hook)}.{key}")

    def shown(self, file: str) -> str:
        relative = os.path.relpath(file, self.location.top)
        return file if relative.startswith("..") else relative

    def install(self, hook: str) -> HookResult:
        foreign = ForeignHook(self.location.top, self.folder, hook)
        is_own = self._has_own_file(hook)
        if not is_own and foreign.calls_syncd():
            return {"hook": hook, "action": "present", "where": self.shown(foreign.place)}
        if self.can_configure:
            return self._configure(hook)
        if is_own or (self._is_in_git_dir and not os.path.lexists(self.file(hook))):
            was_there = _write_script(self.file(hook), hook)
            return {
                "hook": hook,
                "action": "present" if was_there else "installed",
                "where": self.shown(self.file(hook)),
            }
        return {
            "hook": hook,
            "action": "manual",
            "where": self.shown(foreign.place),
            "line": foreign.advice(HOOKS[hook]),
        }

    def uninstall(self, hook: str) -> HookResult:
        places = []
        if self.setting(hook, "command", "--local") is not None:
            program.output(self.location, "config", "--local", "--remove-section", _section(hook))
            places.append("git config")
        if is_ours(files.read(self.configured_script(hook))):
            os.unlink(self.configured_script(hook))
        # The pre-commit framework renames the hook that it finds, and goes on running it.
        for name in (hook, f"{hook}.legacy"):
            if self._has_own_file(name):
                os.unlink(self.file(name))
                places.append(self.shown(self.file(name)))
        foreign = ForeignHook(self.location.top, self.folder, hook)
        if foreign.calls_syncd():
            return {"hook": hook, "action": "manual", "where": self.shown(foreign.place)}
        return {
            "hook": hook,
            "action": "removed" if places else "absent",
            "where": " and ".join(places),
        }

    def _has_own_file(self, name: str) -> bool:
        return (
            self._is_in_git_dir
            and not os.path.islink(self.file(name))
            and is_ours(files.read(self.file(name)))
        )

    def _configure(self, hook: str) -> HookResult:
        # The path is worked out when the hook runs, so the repository can be moved.
        command = f'sh "$(git rev-parse --git-common-dir)/syncd/hooks/{hook}"'
        was_there = _write_script(self.configured_script(hook), hook)
        for key, value in (("command", command), ("event", hook)):
            if self.setting(hook, key) != value:
                program.output(
                    self.location,
                    "config",
                    "--local",
                    "--replace-all",
                    f"{_section(hook)}.{key}",
                    value,
                )
                was_there = False
        if self._has_own_file(hook):
            os.unlink(self.file(hook))  # From an older git; it would make the hook run twice.
        return {
            "hook": hook,
            "action": "present" if was_there else "installed",
            "where": "git config",
        }


def _section(hook: str) -> str:
    return f"hook.syncd-{hook}"


def _write_script(file: str, hook: str) -> bool:
    """True if it was already in place."""
    content, script = files.read(file), script_for(hook)
    if (content == script and os.access(file, os.X_OK)) or (
        content is not None and not is_ours(content)
    ):
        return True
    files.replace(file, script, 0o777)
    return False
