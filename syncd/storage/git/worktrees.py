"""All the worktrees of a repository."""

import contextlib
import os

from syncd.base.location import Location, at, is_bare, own_setting, read_pointer


def worktrees(known: Location) -> list[Location]:
    """Read from the git directory, as the daemon asks after every change of a ref."""
    common = known.common_dir
    found = [known]
    if named := own_setting(common, "worktree"):  # as in a submodule
        found.append(Location(os.path.realpath(os.path.join(common, named)), common, common))
    elif os.path.basename(common) == ".git" and not is_bare(common):
        found.append(Location(os.path.dirname(common), common, common))
    with contextlib.suppress(OSError):
        for name in sorted(os.listdir(os.path.join(common, "worktrees"))):
            git_dir = os.path.join(common, "worktrees", name)
            if dot_git := read_pointer(os.path.join(git_dir, "gitdir")):
                found.append(at(os.path.dirname(dot_git), git_dir))
    return [
        place for place in dict.fromkeys(found) if place.common_dir == common and _exists(place)
    ]


def _exists(place: Location) -> bool:
    return os.path.isdir(place.top) and os.path.exists(os.path.join(place.git_dir, "HEAD"))
