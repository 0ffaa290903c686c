"""Installs and removes syncd's hooks. Anyone else's is never overwritten, edited or moved."""

import os

from syncd.base import files
from syncd.base.location import Location
from syncd.base.replies.core import HookResult
from syncd.setup.git_hooks.foreign import ForeignHook, find_foreign_hook
from syncd.setup.git_hooks.scripts import build_config_command, build_script, is_ours
from syncd.setup.versions import parse_version
from syncd.storage.git import program

_CONFIG_HOOKS_SINCE = (2, 54)


class Hooks:
    """The hooks of one clone.

    A recent git runs hooks that are named in its config, beside any others, so syncd's go there.
    With an older git they are files in the hooks folder, if the name is free.
    """

    def __init__(self, location: Location) -> None:
        self.location = location
        self._folder = _find_hooks_folder(location)
        self.git_version = program.answer(location, "version") or ""
        self.has_config_hooks = parse_version(self.git_version) >= _CONFIG_HOOKS_SINCE
        git_dir = location.common_dir
        self._is_in_git_dir = os.path.commonpath([self._folder, git_dir]) == git_dir

    def file(self, hook: str) -> str:
        return os.path.join(self._folder, hook)

    def config_script(self, hook: str) -> str:
        """Return the script that the hook in git's config runs."""
        return self.location.clone_path("hooks", hook)

    def read_setting(self, hook: str, key: str, *options: str) -> str | None:
        return program.answer(self.location, "config", *options, "--get", f"{_section(hook)}.{key}")

    def find_foreign(self, hook: str) -> ForeignHook:
        return find_foreign_hook(self.location.top, self._folder, hook)

    def shorten(self, file: str) -> str:
        """Name `file` from the top of the work tree, if it is inside."""
        relative = os.path.relpath(file, self.location.top)
        return file if relative.startswith("..") else relative

    def install(self, hook: str) -> HookResult:
        is_upgraded = self._upgrade_earlier_installs(hook)
        result = self._install(hook)
        if is_upgraded and result["action"] == "present":
            result["action"] = "installed"
        return result

    def uninstall(self, hook: str) -> HookResult:
        places = []
        if self.read_setting(hook, "command", "--local") is not None:
            self._edit_config("--remove-section", _section(hook))
            places.append("git config")
        if is_ours(files.read(self.config_script(hook))):
            os.unlink(self.config_script(hook))
        # The pre-commit framework renames the hook that it finds, and goes on running it.
        for name in (hook, f"{hook}.legacy"):
            if self._has_own_file(name):
                os.unlink(self.file(name))
                places.append(self.shorten(self.file(name)))

        foreign = self.find_foreign(hook)
        if foreign.calls_syncd():
            return {"hook": hook, "action": "manual", "where": self.shorten(foreign.file)}
        if places:
            return {"hook": hook, "action": "removed", "where": " and ".join(places)}
        return {"hook": hook, "action": "absent", "where": ""}

    def _install(self, hook: str) -> HookResult:
        foreign = self.find_foreign(hook)
        is_own = self._has_own_file(hook)
        if not is_own and foreign.calls_syncd():
            return {"hook": hook, "action": "present", "where": self.shorten(foreign.file)}
        if self.has_config_hooks:
            return self._install_in_config(hook)

        file = self.file(hook)
        is_free = self._is_in_git_dir and not os.path.lexists(file)
        if is_own or is_free:
            is_changed = _write_script(file, hook)
            return _report_install(hook, self.shorten(file), is_changed=is_changed)
        return {
            "hook": hook,
            "action": "manual",
            "where": self.shorten(foreign.file),
            "line": foreign.suggest_call(),
        }

    def _has_own_file(self, name: str) -> bool:
        file = self.file(name)
        return self._is_in_git_dir and not os.path.islink(file) and is_ours(files.read(file))

    def _upgrade_earlier_installs(self, hook: str) -> bool:
        """Rewrite what still runs, though it is not where this would install the hook today."""
        is_changed = False
        if self._has_own_file(f"{hook}.legacy"):
            is_changed |= _write_script(self.file(f"{hook}.legacy"), hook)
        if self.read_setting(hook, "command", "--local") is not None:
            is_changed |= self._write_config_hook(hook)
        return is_changed

    def _install_in_config(self, hook: str) -> HookResult:
        is_changed = self._write_config_hook(hook)
        if self._has_own_file(hook):
            os.unlink(self.file(hook))  # From an older git; it would make the hook run twice.
        return _report_install(hook, "git config", is_changed=is_changed)

    def _write_config_hook(self, hook: str) -> bool:
        """Write the hook's script and its settings. Return whether anything changed."""
        is_changed = _write_script(self.config_script(hook), hook)
        settings = {"command": build_config_command(hook), "event": hook}
        for key, value in settings.items():
            if self.read_setting(hook, key) != value:
                self._edit_config("--replace-all", f"{_section(hook)}.{key}", value)
                is_changed = True
        return is_changed

    def _edit_config(self, *arguments: str) -> None:
        program.output(self.location, "config", "--local", *arguments)


def _find_hooks_folder(location: Location) -> str:
    output = program.output(location, "rev-parse", "--git-path", "hooks")
    folder = os.fsdecode(output).rstrip("\n")
    return os.path.realpath(os.path.join(location.top, folder))


def _section(hook: str) -> str:
    return f"hook.syncd-{hook}"


def _report_install(hook: str, where: str, *, is_changed: bool) -> HookResult:
    return {"hook": hook, "action": "installed" if is_changed else "present", "where": where}


def _write_script(file: str, hook: str) -> bool:
    """Write the hook's script, and return True, unless it is in place or the user has edited it."""
    script = build_script(hook)
    present = files.read(file)
    if present == script and os.access(file, os.X_OK):
        return False
    if present is not None and not is_ours(present):
        return False
    files.replace(file, script, 0o777)
    return True
