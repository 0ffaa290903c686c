"""All the worktrees of a repository."""

import os

from syncd.base.git_folders import is_bare, read_core_setting, read_pointer
from syncd.base.location import Location, make_location


def list_worktrees(known: Location) -> list[Location]:
    """Return the worktrees that exist, starting with `known`.

    They are read from the git directory, as the daemon asks after every change of a ref.
    """
    common_dir = known.common_dir
    candidates = [known, _find_main_worktree(common_dir), *_find_linked_worktrees(common_dir)]
    return [
        worktree
        for worktree in dict.fromkeys(candidates)
        if worktree and worktree.common_dir == common_dir and _exists(worktree)
    ]


def _find_main_worktree(common_dir: str) -> Location | None:
    configured = read_core_setting(common_dir, "worktree")  # A submodule has this.
    if configured:
        top = os.path.realpath(os.path.join(common_dir, configured))
    elif os.path.basename(common_dir) == ".git" and not is_bare(common_dir):
        top = os.path.dirname(common_dir)
    else:
        return None
    return Location(top, common_dir, common_dir)


def _find_linked_worktrees(common_dir: str) -> list[Location]:
    folder = os.path.join(common_dir, "worktrees")
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    linked = []
    for name in names:
        git_dir = os.path.join(folder, name)
        dot_git = read_pointer(os.path.join(git_dir, "gitdir"))
        if dot_git:
            linked.append(make_location(os.path.dirname(dot_git), git_dir))
    return linked


def _exists(worktree: Location) -> bool:
    return os.path.isdir(worktree.top) and os.path.exists(os.path.join(worktree.git_dir, "HEAD"))
