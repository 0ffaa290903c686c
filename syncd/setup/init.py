"""Sets a repository up."""

from collections.abc import Sequence

from syncd.agents.clients import require_clients, set_up_agents
from syncd.base.replies.core import HookResult, SetUp
from syncd.repo.check import warn_of_ignored
from syncd.repo.checkout import Checkout
from syncd.repo.file_writer import FileWriter
from syncd.setup.ci import require_ci, set_up_ci
from syncd.setup.editor import set_up_editor
from syncd.setup.git_hooks.install import Hooks
from syncd.setup.git_hooks.scripts import HOOKS
from syncd.storage.git.sources import not_checked_out


def init(
    checkout: Checkout,
    *,
    starter: bool = False,
    root: str | None = None,
    hooks: bool = True,
    editor: bool = True,
    agents: Sequence[str] = (),
    ci: str | None = None,
    ci_shards: int | None = None,
) -> SetUp:
    """Writes the configuration, sets up the editor, agents and CI, and installs the hooks. Commits nothing."""
    require_clients(agents)
    require_ci(ci, ci_shards)
    workspace = FileWriter(checkout.location.top, root, not_checked_out(checkout.location))
    workspace.make_folders()
    if starter:
        workspace.add_starter_library()
    if editor:
        set_up_editor(workspace, checkout.location)
    unasked = len(
        workspace.left_alone
    )  # Nobody asked for the editor's settings, so a warning is enough.
    set_up_agents(workspace, agents)
    if ci:
        set_up_ci(workspace, ci, ci_shards or 1)
    checkout.warnings += workspace.warnings
    warn_of_ignored(checkout, workspace.layout)
    return {
        "root": workspace.layout.root,
        "written": workspace.written,
        "updated": workspace.updated,
        "kept": workspace.kept,
        "left_alone": workspace.left_alone[unasked:],
        "hooks": install_hooks(checkout) if hooks else [],
    }


def install_hooks(checkout: Checkout) -> list[HookResult]:
    """Installs syncd's hooks. Where another hook is in the way, the result has the lines to add to it."""
    hooks = Hooks(checkout.location)
    return [hooks.install(hook) for hook in HOOKS]


def uninstall_hooks(checkout: Checkout) -> list[HookResult]:
    """Removes the hooks that syncd installed, and no others."""
    hooks = Hooks(checkout.location)
    return [hooks.uninstall(hook) for hook in HOOKS]
