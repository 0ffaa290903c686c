"""Checks whether a hook would really run."""

import os
import subprocess

from syncd.base import files
from syncd.base.replies.core import Checkup
from syncd.setup import checkups
from syncd.setup.git_hooks.install import Hooks
from syncd.setup.git_hooks.scripts import is_ours
from syncd.storage.git.program import environment_without_git

_INSTALL = "run `syncd hooks install`"


def check_hook(hooks: Hooks, hook: str) -> Checkup:
    is_configured = hooks.read_setting(hook, "event") == hook
    if is_configured and hooks.has_config_hooks:
        return _check_config_hook(hooks, hook)
    if is_configured and not os.path.exists(hooks.file(hook)):
        message = f"it is in git's config, which {hooks.git_version} does not read"
        return checkups.problem(hook, message, _INSTALL)
    return _check_hook_file(hooks, hook)


def _check_config_hook(hooks: Hooks, hook: str) -> Checkup:
    if hooks.read_setting(hook, "enabled", "--type=bool") == "false":
        hint = f"run `git config --unset hook.syncd-{hook}.enabled`"
        return checkups.problem(hook, "it is turned off in git's config", hint)
    return _check_own_script(hooks, hook, hooks.config_script(hook), "git config")


def _check_hook_file(hooks: Hooks, hook: str) -> Checkup:
    file = hooks.file(hook)
    where = hooks.shorten(file)
    if not os.path.exists(file):
        return checkups.problem(hook, f"there is no {where}", _INSTALL)
    if not os.access(file, os.X_OK):
        message = f"{where} is not executable, so git skips it"
        return checkups.problem(hook, message, f"run `chmod +x {where}`")
    if is_ours(files.read(file)):
        return _check_own_script(hooks, hook, file, where)

    foreign = hooks.find_foreign(hook)
    where = hooks.shorten(foreign.file)
    if foreign.calls_syncd():
        return checkups.ok(hook, f"{where} calls syncd")
    message = f"{where} never reaches a call to syncd"
    return checkups.problem(hook, message, f"{_INSTALL} for the lines to add")


def _check_own_script(hooks: Hooks, hook: str, script: str, where: str) -> Checkup:
    error = _probe_script(script, hooks.location.top)
    if error is None:
        return checkups.ok(hook, f"runs from {where}")
    return checkups.problem(hook, f"the hook in {where} cannot start syncd: {error}", _INSTALL)


def _probe_script(script: str, top: str) -> str | None:
    """Have one of syncd's scripts start syncd and do no more. Return what went wrong, or None."""
    environment = environment_without_git() | {"SYNCD_HOOK_PROBE": "1"}
    try:
        process = subprocess.run(
            ["sh", script], cwd=top, env=environment, capture_output=True, text=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if process.returncode == 0:
        return None
    return process.stderr.strip().partition("\n")[0]
