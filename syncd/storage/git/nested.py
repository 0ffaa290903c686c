"""Repositories inside the work tree: submodules, and clones that git does not track."""

import os

from syncd.base.location import Location, locate
from syncd.storage.git.store import Store


def open_nested(location: Location, path: str) -> Store | None:
    """Open the repository at `path`. Another worktree of the outer one does not count."""
    top = os.path.normpath(os.path.join(location.top, path))
    if os.path.realpath(top) != top or not os.path.exists(os.path.join(top, ".git")):
        return None
    nested = locate(top)
    if nested.top != top or nested.common_dir == location.common_dir:
        return None
    return Store(nested)
