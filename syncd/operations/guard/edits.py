"""Whether `done` and `review` would accept a change to a file. In doubt, they would."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from syncd.base.hints import Call
from syncd.base.wording import printable
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.require import Rule
from syncd.operations.guard.briefing import describe_need, find_claimed_chain
from syncd.operations.guard.walks import OpenWalk, list_named_walks, list_walks_here, load_open_walk
from syncd.operations.next import next_step
from syncd.repo.checkout import Checkout
from syncd.review.cover.rules import load_branch_off_default, load_rules
from syncd.storage.git.branches import Branch
from syncd.storage.git.status import is_ignored, is_staged
from syncd.storage.git.versions import Versions
from syncd.walks.work.baseline import Baseline, rebuild_baseline
from syncd.walks.work.edits import find_own_edits
from syncd.walks.work.measure import has_just_restarted, is_protected, take_baseline


def judge_edit(
    checkout: Checkout,
    *,
    written: Sequence[str] = (),
    removed: Sequence[str] = (),
    project: str | None = None,
    named: Sequence[str] = (),
    visit: str | None = None,
) -> str | None:
    """Return why these files may not change now, and what to do instead. None if they may.

    `named` are the projects that the conversation has named. Under `run`, `visit` is its own.
    """
    with checkout.refreshing_once():
        judge = _Judge(checkout, project, named, visit)
        for file in (*written, *removed):
            objection = judge.find_objection(file, is_removal=file not in written)
            if objection and not is_ignored(checkout.location, file):
                return objection
    return None


class _Judge:
    def __init__(
        self, checkout: Checkout, project: str | None, named: Sequence[str], visit: str | None
    ) -> None:
        self._checkout = checkout
        self._versions = Versions(checkout.store)
        self._is_run = visit is not None
        self._is_reported = self._is_run and next_step(checkout, project=project)["visit"] != visit
        self._named = list_named_walks(checkout, named)
        # Only the walks that the conversation is known to be on can deny it anything.
        own = load_open_walk(checkout, project)
        self._binding = [own] if own else []
        self._binding += [walk for walk in self._named if walk.baseline]

    def find_objection(self, file: str, *, is_removal: bool) -> str | None:
        if self._is_reported:
            return "your step is reported, and the next is not yours. Change nothing more; stop."
        rules = [rule for rule in self._rules if rule.files.allows(file)]
        if rules and (is_removal or is_by_product(file)) and not self._is_tracked(file):
            rules = []
        if not rules and not self._binding:
            return None

        objections = []
        for walk in self._list_walks():
            objection = self._ask_walk(walk, file, rules)
            if objection is None:
                return None
            objections.append(objection)
        if self._binding:
            return objections[0]
        # A contract's gate accepts the work, whether or not a review will ask for a walk too.
        return None if find_claimed_chain(self._checkout) else _explain_no_walk(file, rules[0])

    def _list_walks(self) -> Iterator[OpenWalk]:
        yield from self._binding
        yield from self._named
        yield from list_walks_here(self._checkout)

    def _ask_walk(self, walk: OpenWalk, file: str, rules: Sequence[Rule]) -> str | None:
        """Return why a change to a file could not be this walk's work."""
        unmet = [rule for rule in rules if not self._counts(walk, rule)]
        scope = walk.snapshot.build_scope(walk.walk.current_step)
        is_measured = walk.so_far.last_look is not None  # Not if an older release began it.
        if (scope.allows(file) or not is_measured) and not unmet:
            return None
        earlier = walk.so_far.work.changes
        if not rules and not is_protected(file, earlier, is_tracked=self._is_tracked(file)):
            return None

        # The edit may be one that puts the file back, or that resolves a conflict.
        if file in earlier and (unmet or has_just_restarted(walk.so_far)):
            return None
        baseline = walk.baseline or rebuild_baseline(self._checkout.store, walk.so_far)
        if file in find_own_edits(self._versions, baseline, self._now, earlier, scope):
            return None

        if unmet:
            return _explain_wrong_path(walk, file, unmet[0], is_run=self._is_run)
        return _explain_scope(walk, file)

    def _counts(self, walk: OpenWalk, rule: Rule) -> bool:
        if walk.walk.path in rule.paths:
            return True
        if not rule.names_path(walk.walk.path):
            return False
        from syncd.review.cover.cover import may_follow_up  # It is slow to load.

        assert self._branch is not None
        return may_follow_up(self._checkout, self._branch, self._now.work_tree, rule, walk.walk.id)

    def _is_tracked(self, file: str) -> bool:
        is_committed = self._versions.find(self._checkout.store.head().commit, file) is not None
        return is_committed or is_staged(self._checkout.location, file)

    @cached_property
    def _branch(self) -> Branch | None:
        return load_branch_off_default(self._checkout)

    @cached_property
    def _rules(self) -> list[Rule]:
        return load_rules(self._checkout, self._branch) if self._branch else []

    @cached_property
    def _now(self) -> Baseline:
        return take_baseline(self._checkout.store)


def _explain_no_walk(file: str, rule: Rule) -> str:
    return (
        f"{printable(file)} may change only in {describe_need(rule)}, and no walk is under way. "
        f"Start the one that fits, as with {Call('start', rule.paths[0])}, and make the change in "
        "the step that allows it. To undo a change that needs no keeping, use `git restore`."
    )


def _explain_wrong_path(walk: OpenWalk, file: str, rule: Rule, *, is_run: bool) -> str:
    problem = (
        f"{printable(file)} may change only in {describe_need(rule)}, "
        f"so this walk of {walk.walk.path} would not cover it. "
    )
    if is_run:
        return problem + _suggest_failure(walk)
    restart = walk.suggest("start", rule.paths[0], reason="TEXT")
    return problem + f"Finish this walk first, or leave it with {restart}."


def _explain_scope(walk: OpenWalk, file: str) -> str:
    step = walk.walk.current_step
    scope = walk.snapshot.build_scope(step)
    problem = (
        f"{printable(file)} is outside the scope of the current step. "
        f"In this walk of {walk.walk.path}, {step} may change {scope}. "
    )
    if walk.walk.status != "active":
        return (
            f"{problem}The walk is {walk.walk.status}; {walk.suggest('next')} says what it needs."
        )
    return (
        f"{problem}Do that step, which {walk.suggest('next')} shows, "
        f"and report it with {walk.suggest('done', step)}. {_suggest_failure(walk)}"
    )


def _suggest_failure(walk: OpenWalk) -> str:
    report = walk.suggest("done", walk.walk.current_step, outcome="failure", note="TEXT")
    return f"If the step cannot be done without this change, say so with {report}."
