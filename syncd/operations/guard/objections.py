"""Why an edit tool may not change a file: the step's `edits`, and the rules of `require`."""

import os
from collections.abc import Sequence
from functools import cached_property

from syncd.base import files
from syncd.base.hints import Call
from syncd.base.wording import printable
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.require import Rule
from syncd.core.formats.problems import has_error
from syncd.operations.guard.contracts import object_to_late_edit
from syncd.operations.guard.head_rules import find_head_rules
from syncd.operations.guard.walks import (
    OpenWalk,
    find_claimed_chain,
    list_named_walks,
    list_walks_here,
    load_open_walk,
)
from syncd.repo.checkout import Checkout
from syncd.storage.git.branches import Branch
from syncd.storage.git.status import is_ignored, is_staged
from syncd.storage.git.versions import Versions
from syncd.walks.work.baseline import Baseline, rebuild_baseline


def is_always_open(checkout: Checkout, file: str) -> bool:
    """Return whether a file is no part of the work, or is settings that need mending."""
    if file == CONFIG_FILE:
        from syncd.core.definitions.config import read_config
        from syncd.core.formats.text import MAX_FILE_BYTES

        content = files.read(os.path.join(checkout.location.top, file), MAX_FILE_BYTES + 1)
        _, problems = read_config(content or b"")
        return has_error(problems)
    return is_ignored(checkout.location, file)


def _find_visit(checkout: Checkout, project: str | None) -> str | None:
    from syncd.operations.next import next_step

    return next_step(checkout, project=project)["visit"]


class EditCheck:
    """Checks the files of one call of an edit tool. It loads only what it needs, once."""

    def __init__(
        self,
        checkout: Checkout,
        project: str | None,
        named_projects: Sequence[str],
        visit: str | None,
    ) -> None:
        self._checkout = checkout
        self._versions = Versions(checkout.store)
        self._is_run = visit is not None
        self._is_reported = self._is_run and _find_visit(checkout, project) != visit
        self._named_walks = list_named_walks(checkout, named_projects)
        # Only the walks that the conversation is known to be on can deny it anything.
        own = load_open_walk(checkout, project)
        self._own_walks = [own] if own else []
        self._own_walks += [walk for walk in self._named_walks if walk.baseline]

    def find_objection(self, file: str, *, is_removal: bool) -> str | None:
        if self._is_reported:
            return "your step is reported, and the next is not yours. Change nothing more; stop."
        if not self._own_walks:
            objection = object_to_late_edit(self._checkout, file)
            if objection:
                return objection
        rules = [rule for rule in self._rules if rule.files.allows(file)]
        if rules and is_removal and not self._is_tracked(file):
            rules = []  # A review never saw the file, so its removal needs no walk.
        if not rules and not self._own_walks:
            return None

        objections = []
        for walk in self._list_walks():
            objection = self._ask_walk(walk, file, rules, is_removal=is_removal)
            if objection is None:
                return None
            objections.append(objection)
        if self._own_walks:
            return objections[0]  # Its own walks were asked first.
        # A contract's gate accepts the work, whether or not a review will ask for a walk too.
        return None if find_claimed_chain(self._checkout) else _explain_no_walk(file, rules[0])

    def _list_walks(self) -> list[OpenWalk]:
        """List the walks that the edit may be for. Another's does not widen one's own scope."""
        walks = [*self._own_walks, *self._named_walks]
        if not self._own_walks:
            walks += list_walks_here(self._checkout)
        return list({walk.walk.id: walk for walk in walks}.values())

    def _ask_walk(
        self, walk: OpenWalk, file: str, rules: Sequence[Rule], *, is_removal: bool
    ) -> str | None:
        """Return why a change to a file could not be this walk's work."""
        unmet = [rule for rule in rules if not self._satisfies(walk, rule)]
        if walk.scope.allows(file) and not unmet:
            return None
        if unmet and file in walk.so_far.work.changes:
            return None  # A path that recovers may take out the work that it inherits.
        if self._may_undo(walk, file, is_removal=is_removal):
            return None
        if unmet:
            return _explain_wrong_path(walk, file, unmet[0], is_run=self._is_run)
        return _explain_scope(walk, file)

    def _may_undo(self, walk: OpenWalk, file: str, *, is_removal: bool) -> bool:
        """Return whether the edit may be one that puts a file back, or resolves a conflict.

        Not every agent can do that with git: it may have no shell, or a read-only git directory.
        """
        from syncd.walks.work.edits import find_own_edits
        from syncd.walks.work.measure import has_just_restarted, is_protected

        earlier = walk.so_far.work.changes
        if file in earlier and has_just_restarted(walk.so_far):
            return True
        if is_removal and file in walk.so_far.work.strays and not self._is_tracked(file):
            return True
        if not is_removal and not is_protected(file, earlier, is_tracked=self._is_tracked(file)):
            return False  # The way to undo a new file is to remove it.
        baseline = walk.baseline or rebuild_baseline(self._checkout.store, walk.so_far)
        current = self._current_files
        return file in find_own_edits(self._versions, baseline, current, earlier, walk.scope)

    def _satisfies(self, walk: OpenWalk, rule: Rule) -> bool:
        if walk.path in rule.paths:
            return True
        if not rule.names_path(walk.path):
            return False
        from syncd.review.cover.cover import may_follow_up  # It is slow to load.

        assert self._branch is not None
        return may_follow_up(
            self._checkout, self._branch, self._current_files.work_tree, rule, walk.walk.id
        )

    def _is_tracked(self, file: str) -> bool:
        is_committed = self._versions.find(self._checkout.store.head().commit, file) is not None
        return is_committed or is_staged(self._checkout.location, file)

    @cached_property
    def _branch(self) -> Branch | None:
        from syncd.review.cover.rules import load_branch_off_default

        return load_branch_off_default(self._checkout)

    @cached_property
    def _rules(self) -> list[Rule]:
        if find_head_rules(self._checkout) == []:  # There are surely none.
            return []
        from syncd.review.cover.rules import load_rules

        return load_rules(self._checkout, self._branch) if self._branch else []

    @cached_property
    def _current_files(self) -> Baseline:
        from syncd.walks.work.measure import take_baseline

        return take_baseline(self._checkout.store)


def _explain_no_walk(file: str, rule: Rule) -> str:
    return (
        f"{printable(file)} may change only in {rule.describe_need()}, and no walk is under way. "
        f"Start the one that fits, as with {Call('start', rule.paths[0])}, and make the change in "
        "the step that allows it. To undo a change that needs no keeping, use `git restore`."
    )


def _explain_wrong_path(walk: OpenWalk, file: str, rule: Rule, *, is_run: bool) -> str:
    problem = (
        f"{printable(file)} may change only in {rule.describe_need()}, "
        f"so this walk of {walk.path} would not cover it. "
    )
    if is_run:
        return problem + _suggest_failure(walk)
    restart = walk.suggest("start", rule.paths[0], reason="TEXT")
    return problem + f"Finish this walk first, or leave it with {restart}."


def _explain_scope(walk: OpenWalk, file: str) -> str:
    step = walk.step
    problem = (
        f"{printable(file)} is outside the scope of the current step. "
        f"In this walk of {walk.path}, {step} may change {walk.scope}. "
    )
    if walk.status != "active":
        return f"{problem}The walk is {walk.status}; {walk.suggest('next')} says what it needs."
    return (
        f"{problem}Do that step, which {walk.suggest('next')} shows, "
        f"and report it with {walk.suggest('done', step)}. {_suggest_failure(walk)} "
        "Keep scratch files outside the repository, or where git ignores them."
    )


def _suggest_failure(walk: OpenWalk) -> str:
    report = walk.suggest("done", walk.step, outcome="failure", note="TEXT")
    return f"If the step cannot be done without this change, say so with {report}."
