"""The unfinished walks that a conversation may be working on."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from syncd.base.hints import Call, OptionValue
from syncd.core.definitions.scopes import Scope
from syncd.repo.checkout import Checkout
from syncd.storage.records.clock import now
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.project import Project
from syncd.walks.work.baseline import (
    Baseline,
    WalkSoFar,
    add_up_records,
    has_baselines,
    load_baseline,
)


class OpenWalk:
    """An unfinished walk, as it is seen from one worktree."""

    def __init__(self, project: Project, walk: Walk, snapshot: Snapshot) -> None:
        self.project = project
        self.walk = walk
        self.snapshot = snapshot
        self.path = walk.path
        self.status = walk.status

    @property
    def step(self) -> str:
        return self.walk.current_step

    @cached_property
    def scope(self) -> Scope:
        """The files that its step may change."""
        return self.snapshot.build_scope(self.step)

    @cached_property
    def so_far(self) -> WalkSoFar:
        return add_up_records(self.project.records.list_walk(self.walk.id))

    @cached_property
    def baseline(self) -> Baseline | None:
        """What it last saw, if that was in this worktree."""
        return load_baseline(self.project, self.so_far)

    def suggest(self, command: str, *operands: str, **options: OptionValue) -> Call:
        """Return a command that acts on this walk."""
        if self.project.name != self.project.checkout.project(None):
            options["project"] = self.project.name
        return Call(command, *operands, **options)


def load_open_walk(checkout: Checkout, name: str | None) -> OpenWalk | None:
    project = Project(checkout, name)
    walk = project.walk
    if walk is None:
        return None
    snapshot = project.require_snapshot(walk)
    return None if snapshot.is_firing else OpenWalk(project, walk, snapshot)


def list_named_walks(checkout: Checkout, names: Sequence[str]) -> list[OpenWalk]:
    """List the walks of these projects. An agent gave the names, so they may be no project's."""
    known = [name for name in names if checkout.records().latest_record(name)]
    return list(filter(None, (load_open_walk(checkout, name) for name in known)))


def list_walks_here(checkout: Checkout) -> Iterator[OpenWalk]:
    """Yield the walks, of any project, that last looked at this worktree."""
    for head in checkout.records().list_unfinished():
        if has_baselines(checkout.location, head.project):
            walk = load_open_walk(checkout, head.project)
            if walk and walk.baseline:
                yield walk


def find_claimed_chain(checkout: Checkout) -> str | None:
    """Return the chain in which this worktree holds a contract."""
    claims = checkout.records().chains.open_claims(checkout.project(None))
    return next((claim.chain for claim in claims if claim.expires > now()), None)
