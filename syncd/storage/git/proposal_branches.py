"""Proposal branches as git has them: what each changes, and whether that has landed."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from syncd.storage.git import program
from syncd.storage.git import proposal_base as bases
from syncd.storage.git.sources import Committed
from syncd.storage.git.store import Store
from syncd.storage.git.trees import changed_files

PREFIX = "syncd/proposals/"
# In the commit and not in the config, so that any clone knows what a proposal is for.
TRAILER = "Syncd-Base"
_TRAILER_LINE = re.compile(rf"^{TRAILER}: (\S+) ([0-9a-f]{{40,64}})$", re.MULTILINE)

Blobs = Mapping[str, str | None]  # by path; None is a file that is absent


class Proposal:
    def __init__(self, store: Store, branch: str, local: str | None, pushed: str | None) -> None:
        self._store = store
        self.branch, self.local, self.pushed = branch, local, pushed
        # A reviewer may have added to it on the remote.
        is_behind = local and pushed and store.contains(pushed, local)
        self.tip = (pushed if is_behind else local or pushed) or ""

    @cached_property
    def base(self) -> str:
        return bases.branch_meant(self._store, self._recorded[0])

    @cached_property
    def fork(self) -> str | None:
        """Where it left its base, or last took that in."""
        store, began = self._store, self._recorded[1]
        began = began if began and store.contains(self.tip, began) else None
        tips = bases.tips(store, self.base)
        shared = program.answer(store.location, "merge-base", self.tip, tips[0]) if tips else None
        if began and (shared is None or shared == self.tip or store.contains(began, shared)):
            return began
        return shared

    @cached_property
    def blobs(self) -> Blobs:
        return changed_between(self._store, self.fork or self.tip, self.tip)

    @cached_property
    def title(self) -> str:
        commits = self._git(
            "rev-list", "--first-parent", f"{self.fork or self.tip}..{self.tip}", "--"
        ).split()
        message = self._git(
            "log", "-1", "--no-show-signature", "--format=%B", (commits or [self.tip])[-1], "--"
        )
        return message.strip().partition("\n")[0]

    @cached_property
    def is_merged(self) -> bool:
        tips = bases.tips(self._store, self.base)
        return any(
            self._store.contains(tip, self.tip) or self._is_squashed_into(tip) for tip in tips
        )

    def _is_squashed_into(self, tip: str) -> bool:
        """Every commit since the fork is looked at, as the files may have been edited again after the squash."""
        if not (self.fork and self.blobs):
            return False
        named = [f":(literal){file}" for file in self.blobs]
        commits = self._git("rev-list", f"{self.fork}..{tip}", "--", *named).split()
        if any(blobs_at(self._store, commit, self.blobs) == self.blobs for commit in commits):
            return True
        # Where the base changed the same file meanwhile, the squash has other content but the same edit.
        own = self._edit(self.fork, self.tip, named) if commits else []
        return bool(own) and any(
            self._edit(f"{commit}^", commit, named) == own for commit in commits
        )

    def _edit(self, old: str, new: str, named: list[str]) -> list[str]:
        patch = self._git("diff-tree", "-r", "-U0", "--no-renames", old, new, "--", *named)
        return [line for line in patch.split("\n") if line.startswith(("+", "-"))]

    @cached_property
    def _recorded(self) -> tuple[str | None, str | None]:
        options = ("-20", "--first-parent", "--no-show-signature", "-z", "--format=%B")
        for message in self._git("log", *options, self.tip, "--").split("\0"):
            if found := _TRAILER_LINE.findall(message):
                return found[-1][0], found[-1][1]
        return None, None

    def _git(self, *arguments: str) -> str:
        return program.attempt(self._store.location, *arguments).stdout.decode(errors="replace")


def all_proposals(store: Store) -> list[Proposal]:
    """Local and remote-tracking, by name. Where there are none, no process is started."""
    local: dict[str, str] = {}
    pushed: dict[str, str] = {}
    for ref in sorted(store.ref_names()):
        where, _, slug = ref.partition("/" + PREFIX)
        if (
            slug
            and (where == "refs/heads" or where.startswith("refs/remotes/"))
            and (commit := store.ref(ref))
        ):
            (local if where == "refs/heads" else pushed).setdefault(PREFIX + slug, commit)
    return [
        Proposal(store, name, local.get(name), pushed.get(name)) for name in sorted(local | pushed)
    ]


def changed_between(store: Store, old: str, new: str) -> Blobs:
    return {
        file: blob for file, _, blob in changed_files(store, store.tree_of(old), store.tree_of(new))
    }


def blobs_at(store: Store, commit: str | None, files: Iterable[str]) -> Blobs:
    source = Committed(store, commit)
    return {file: node.id if (node := source.node(file)) else None for file in files}


def foreign_commits(store: Store, tip: str, published: Iterable[str]) -> list[str]:
    """The commits that a push of `tip` would publish, other than those that `propose` made."""
    others = ("--invert-grep", "--fixed-strings", f"--grep={TRAILER}: ")
    return (
        program.output(store.location, "rev-list", *others, tip, "--not", *published, "--")
        .decode()
        .split()
    )
