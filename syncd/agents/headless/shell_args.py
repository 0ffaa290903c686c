"""The `args` that let each client run commands and commit, for `syncd run --allow-shell`."""

import os

_SHELL_ARGS = {
    "claude": ("--allowedTools", "Bash"),
    "codex": ("--add-dir", ".git"),  # It has a shell already, in a sandbox that cannot commit.
    "gemini": ("--allowed-tools", "run_shell_command"),
    "opencode": ("--auto",),
    "copilot": ("--allow-tool", "shell"),
}


def list_shell_args(client: str, top: str) -> tuple[str, ...]:
    """Return the `args` for a client that works in the worktree `top`. None lifts a sandbox."""
    if client == "codex" and not os.path.isdir(os.path.join(top, ".git")):
        return ()  # In a linked worktree, Codex can commit only with no sandbox at all.
    return _SHELL_ARGS[client]
