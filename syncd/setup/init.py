"""The operations that set a repository up: `init`, and installing or removing the hooks."""

from collections.abc import Sequence

from syncd.agents.clients import require_clients
from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.replies.core import HookResult, SetUp
from syncd.base.wording import some
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.exchange.instructions.survey import list_files_to_include
from syncd.repo.check import warn_of_ignored
from syncd.repo.checkout import Checkout
from syncd.repo.file_writer import FileWriter
from syncd.setup.agents import set_up_agents
from syncd.setup.ci.write import require_ci, set_up_ci
from syncd.setup.editor import set_up_editor
from syncd.setup.git_hooks.install import Hooks
from syncd.setup.git_hooks.scripts import HOOKS
from syncd.setup.starter import add_starter_library
from syncd.storage.git.status import list_ignored, list_not_checked_out


def init(
    checkout: Checkout,
    *,
    starter: bool = False,
    root: str | None = None,
    hooks: bool = True,
    editor: bool = True,
    agents: Sequence[str] = (),
    guard: bool = True,
    ci: str | None = None,
    ci_shards: int | None = None,
) -> SetUp:
    """Write the configuration, set up the editor, agents and CI, and install the hooks.

    Commits nothing.
    """
    require_clients(agents)
    if not guard and not agents:
        raise UsageError(Code.USAGE, "--no-guard needs --agent", "name each client that it is for")
    require_ci(ci, ci_shards)

    writer = FileWriter(checkout.location.top, root, list_not_checked_out(checkout.location))
    writer.make_folders()
    if starter:
        add_starter_library(writer)
    if editor:
        set_up_editor(writer, checkout.location)
        writer.left_alone.clear()  # Nobody asked for the editor's settings, so a warning is enough.
    clients = set_up_agents(writer, checkout.location, agents, guard=guard)
    if ci:
        set_up_ci(writer, ci, ci_shards)

    for warning in writer.warnings:
        checkout.warn(warning)
    warn_of_ignored(checkout, writer.layout)
    settings = [file for file in writer.written if not writer.layout.slot(file)]
    _warn_of_unshared(checkout, [*settings, *clients.files])
    return {
        "top": checkout.location.top,
        "root": writer.layout.root,
        "written": writer.written,
        "updated": writer.updated,
        "removed": writer.removed,
        "kept": writer.kept,
        "left_alone": writer.left_alone,
        "hooks": install_hooks(checkout) if hooks else [],
        "user_steps": clients.user_steps,
        "instruction_files": list_files_to_include(checkout, writer.read(CONFIG_FILE) or b""),
    }


def _warn_of_unshared(checkout: Checkout, settings: Sequence[str]) -> None:
    """Warn of those files of settings that `git add` will pass over."""
    ignored = list_ignored(checkout.location, settings) if settings else []
    if ignored:
        checkout.warn(
            f"git ignores {some(ignored, 3)}, so no other clone or worktree gets that set-up; "
            "to share it, use `git add --force`"
        )


def install_hooks(checkout: Checkout) -> list[HookResult]:
    """Install syncd's hooks. Where another hook is in the way, return the lines to add to it."""
    hooks = Hooks(checkout.location)
    return [hooks.install(hook) for hook in HOOKS]


def uninstall_hooks(checkout: Checkout) -> list[HookResult]:
    """Remove the hooks that syncd installed, and no others."""
    hooks = Hooks(checkout.location)
    return [hooks.uninstall(hook) for hook in HOOKS]
