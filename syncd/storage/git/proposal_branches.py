"""Proposal branches as git has them: what each changes, and whether that has landed."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from syncd.storage.git import program
from syncd.storage.git.proposal_base import list_branch_tips, resolve_branch
from syncd.storage.git.sources import Committed
from syncd.storage.git.store import Store
from syncd.storage.git.trees import Blobs, diff_commits

PREFIX = "syncd/proposals/"
# In the commit and not in the config, so that any clone knows what a proposal is for.
TRAILER = "Syncd-Base"
_TRAILER_LINE = re.compile(rf"^{TRAILER}: (\S+) ([0-9a-f]{{40,64}})$", re.MULTILINE)


class _Trailer(NamedTuple):
    branch: str | None
    commit: str | None


class Proposal:
    """One proposal's branch. `local` and `pushed` are its commits here and on a remote."""

    def __init__(self, store: Store, branch: str, local: str | None, pushed: str | None) -> None:
        self._store = store
        self.branch = branch
        self.local = local
        self.pushed = pushed
        self.tip = local or pushed or ""
        if local and pushed and store.contains(pushed, local):
            self.tip = pushed  # A reviewer may have added to it on the remote.

    @cached_property
    def base(self) -> str:
        """The branch that it is for."""
        return resolve_branch(self._store, self._trailer.branch)

    @cached_property
    def fork(self) -> str | None:
        """The commit where it left its base, or last took that in."""
        store = self._store
        base_tips = list_branch_tips(store, self.base)
        merge_base = None
        if base_tips:
            merge_base = program.answer(store.location, "merge-base", self.tip, base_tips[0])

        start = self._trailer.commit
        if not start or not store.contains(self.tip, start):
            return merge_base
        if merge_base is None or merge_base == self.tip or store.contains(start, merge_base):
            return start
        return merge_base

    @cached_property
    def blobs(self) -> Blobs:
        """The files that it changes, as it leaves them."""
        changes = diff_commits(self._store, self.fork or self.tip, self.tip)
        return {file: blob for file, _, blob in changes}

    @cached_property
    def title(self) -> str:
        """The subject of its first commit."""
        span = f"{self.fork or self.tip}..{self.tip}"
        commits = self._run_git("rev-list", "--first-parent", span, "--").split()
        first = commits[-1] if commits else self.tip
        message = self._run_git("log", "-1", "--no-show-signature", "--format=%B", first, "--")
        return message.strip().partition("\n")[0]

    @cached_property
    def is_merged(self) -> bool:
        return any(
            self._store.contains(base_tip, self.tip) or self._is_squashed_into(base_tip)
            for base_tip in list_branch_tips(self._store, self.base)
        )

    def _is_squashed_into(self, base_tip: str) -> bool:
        if not (self.fork and self.blobs):
            return False
        # The files may have been edited again after the squash, so every commit is looked at.
        paths = program.literal_paths(self.blobs)
        commits = self._run_git("rev-list", f"{self.fork}..{base_tip}", "--", *paths).split()
        if not commits:
            return False
        if any(find_blobs(self._store, commit, self.blobs) == self.blobs for commit in commits):
            return True
        # If the base changed the same file meanwhile, the squash has only its edit in common.
        edit = self._read_edit(self.fork, self.tip)
        if not edit:
            return False
        return any(self._read_edit(f"{commit}^", commit) == edit for commit in commits)

    def _read_edit(self, old: str, new: str) -> list[str]:
        """Return the lines that were added to the proposal's files, or removed from them."""
        paths = program.literal_paths(self.blobs)
        patch = self._run_git("diff-tree", "-r", "-U0", "--no-renames", old, new, "--", *paths)
        return [line for line in patch.split("\n") if line.startswith(("+", "-"))]

    @cached_property
    def _trailer(self) -> _Trailer:
        options = ("-20", "--first-parent", "--no-show-signature", "-z", "--format=%B")
        for message in self._run_git("log", *options, self.tip, "--").split("\0"):
            trailers = _TRAILER_LINE.findall(message)
            if trailers:
                return _Trailer(*trailers[-1])
        return _Trailer(None, None)

    def _run_git(self, *arguments: str) -> str:
        return program.attempt(self._store.location, *arguments).stdout.decode(errors="replace")


def find_proposals(store: Store) -> list[Proposal]:
    """Return the local and remote-tracking proposals by name. With none, no process is started."""
    local: dict[str, str] = {}
    pushed: dict[str, str] = {}
    for ref in sorted(store.ref_names()):
        namespace, _, slug = ref.partition("/" + PREFIX)
        commit = store.ref(ref) if slug else None
        if commit and namespace == "refs/heads":
            local[PREFIX + slug] = commit
        elif commit and namespace.startswith("refs/remotes/"):
            pushed.setdefault(PREFIX + slug, commit)
    names = sorted(local | pushed)
    return [Proposal(store, name, local.get(name), pushed.get(name)) for name in names]


def find_blobs(store: Store, commit: str | None, files: Iterable[str]) -> Blobs:
    source = Committed(store, commit)
    nodes = {file: source.node(file) for file in files}
    return {file: node.id if node else None for file, node in nodes.items()}


def list_foreign_commits(store: Store, tip: str, published: Iterable[str]) -> list[str]:
    """Return the commits that a push of `tip` would publish, other than those of `propose`."""
    no_trailer = ("--invert-grep", "--fixed-strings", f"--grep={TRAILER}: ")
    command = ("rev-list", *no_trailer, tip, "--not", *published, "--")
    return program.output(store.location, *command).decode().split()
