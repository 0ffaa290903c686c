"""Whether a hook would really run."""

import os
import subprocess

from syncd.base import files
from syncd.base.replies.core import Checkup
from syncd.setup.git_hooks.foreign import ForeignHook
from syncd.setup.git_hooks.install import Hooks
from syncd.setup.git_hooks.scripts import is_ours
from syncd.storage.git.program import environment_without_git

_INSTALL = "run `syncd hooks install`"


def examine(hooks: Hooks, hook: str) -> Checkup:
    def problem(message: str, hint: str) -> Checkup:
        return {"name": hook, "status": "problem", "message": message, "hint": hint}

    def probed(script: str, where: str) -> Checkup:
        complaint = _probe(script, hooks.location.top)
        if complaint is not None:
            return problem(f"the hook in {where} cannot start syncd: {complaint}", _INSTALL)
        return {"name": hook, "status": "ok", "message": f"runs from {where}", "hint": ""}

    is_configured = hooks.setting(hook, "event") == hook
    if is_configured and hooks.can_configure:
        if hooks.setting(hook, "enabled", "--type=bool") == "false":
            return problem(
                "it is turned off in git's config",
                f"run `git config --unset hook.syncd-{hook}.enabled`",
            )
        return probed(hooks.configured_script(hook), "git config")
    file, shown = hooks.file(hook), hooks.shown(hooks.file(hook))
    if not os.path.exists(file):
        why = (
            f"it is in git's config, which {hooks.git_version} does not read"
            if is_configured
            else f"there is no {shown}"
        )
        return problem(why, _INSTALL)
    if not os.access(file, os.X_OK):
        return problem(f"{shown} is not executable, so git skips it", f"run `chmod +x {shown}`")
    if is_ours(files.read(file)):
        return probed(file, shown)
    foreign = ForeignHook(hooks.location.top, hooks.folder, hook)
    if not foreign.calls_syncd():
        return problem(
            f"{hooks.shown(foreign.place)} never reaches a call to syncd",
            f"{_INSTALL} for the lines to add",
        )
    return {
        "name": hook,
        "status": "ok",
        "message": f"{hooks.shown(foreign.place)} calls syncd",
        "hint": "",
    }


def _probe(script: str, top: str) -> str | None:
    environment = environment_without_git() | {"SYNCD_HOOK_PROBE": "1"}
    try:
        done = subprocess.run(
            ["sh", script], cwd=top, env=environment, capture_output=True, text=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return done.stderr.strip().partition("\n")[0] if done.returncode else None
