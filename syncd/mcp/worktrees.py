"""Chooses the worktree that a call acts on. It is always one of the server's own repository."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.actor import KNOWN_CLIENTS
from syncd.base.codes import Code
from syncd.base.errors import Refusal, SyncdError
from syncd.base.location import Location, locate
from syncd.base.wording import printable, some_files
from syncd.mcp.roots import Roots


class Choice(NamedTuple):
    location: Location
    doubt: str | None = None  # Why it may not be where the agent is.


class Worktrees:
    """The worktrees of the repository that `home`, where the server started, belongs to."""

    def __init__(self, home: Location) -> None:
        self.home = home
        self._seen = {home.top}

    def choose(self, roots: Roots, client: str, *, is_read: bool) -> Choice:
        """Choose by the client's roots. If none is in this repository, choose `home`."""
        is_at_home = roots.is_current and roots.folders in ([], [self.home.top])
        if is_at_home and os.path.isdir(self.home.top):
            return Choice(self.home)  # Most calls are, and need no search.

        found = [self._find_worktree(folder) for folder in roots.folders]
        worktrees = list(dict.fromkeys(filter(None, found)))
        self._seen.update(worktree.top for worktree in worktrees)
        is_ranked = any(known.ranks_roots for known in KNOWN_CLIENTS if known.name == client)

        # Of ranked roots, only the first says where the agent is.
        deciding = found[:1] if is_ranked else found
        if all(worktree is None for worktree in deciding):
            removed = self._find_removed([*roots.folders, self.home.top])
            # That the server's own folder is gone is no matter while a root leads to another.
            if removed and (removed != self.home.top or not worktrees):
                return self._stand_in_for(removed, is_read=is_read)

        chosen = self._pick(worktrees, is_ranked=is_ranked)
        used = f"so this call acted on {printable(chosen.top)}"
        if len(worktrees) > 1 and not is_ranked:
            tops = some_files(worktree.top for worktree in worktrees)
            return Choice(chosen, f"your client has several worktrees open ({tops}), {used}")
        if not roots.is_current and not is_read:
            return Choice(chosen, f"your client did not say which folder you are in, {used}")
        return Choice(chosen)

    def _pick(self, worktrees: Sequence[Location], *, is_ranked: bool) -> Location:
        """Pick the first, but among equals prefer `home`."""
        if not worktrees or (self.home in worktrees and not is_ranked):
            return self.home
        return worktrees[0]

    def _find_worktree(self, root: str) -> Location | None:
        """Return the worktree that holds a root, which may be a file, or in a submodule."""
        folder = os.path.dirname(root) if os.path.isfile(root) else root
        while True:
            try:
                location = locate(folder)
            except SyncdError:
                return None
            if location.top == self.home.top:
                return self.home  # GIT_DIR may have given it another git directory.
            if location.common_dir == self.home.common_dir:
                return location
            folder = os.path.dirname(location.top)
            if folder == location.top:
                return None

    def _find_removed(self, folders: Sequence[str]) -> str | None:
        """Return the first folder that was in one of the worktrees, and is gone."""
        for folder in map(os.path.realpath, folders):
            was_inside = any(f"{folder}/".startswith(f"{top}/") for top in self._seen)
            if was_inside and not os.path.exists(folder):
                return folder
        return None

    def _stand_in_for(self, removed: str, *, is_read: bool) -> Choice:
        """Answer a read from `home`. A gate there would check files that are not the agent's."""
        message = f"{printable(removed)}, where you were working, has been removed"
        if is_read and os.path.isdir(self.home.top):
            return Choice(self.home, f"{message}, so this is from {printable(self.home.top)}")
        hint = "move to a worktree that exists, or ask the user to start you in one"
        raise Refusal(Code.WORKTREE_REMOVED, message, hint)
