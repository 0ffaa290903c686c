"""Work out which of a worktree's commits and files are the work of one contract."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import printable, some_files
from syncd.chains.foundations import list_foundations
from syncd.chains.status import LoadedChain
from syncd.core.definitions.chains.model import Contract
from syncd.gates.collect import collect_committed, names_files, require_all_matched
from syncd.gates.deliverables import Deliverables
from syncd.gates.needs import reads_text
from syncd.repo.checkout import Checkout
from syncd.storage.git.diffs import find_commit_before, find_diff_base
from syncd.storage.git.own_work import find_files_made_here, find_own_work
from syncd.storage.git.proposal_base import list_branch_tips, resolve_branch
from syncd.storage.git.sources import Committed
from syncd.storage.records.chain_records import ContractRecord

_MOST_EVENTS = 1_000

BlobIds = Mapping[str, str | None]  # By file.


def collect_contract_work(
    checkout: Checkout, chain: LoadedChain, contract: Contract, claim: ContractRecord
) -> Deliverables:
    """Collect the files that a contract names, or else what has been committed for it."""
    patterns = contract.gate.deliverables
    if names_files(patterns):
        deliverables = collect_committed(checkout.store, patterns, None)
        require_all_matched(checkout.store, deliverables)
        return deliverables

    foundations = list_foundations(checkout, chain, contract)
    built_on = [work["commit"] for work in foundations if work["contract"] != contract.id]
    deliverables = _ContractWork(checkout, claim, built_on, patterns).collect()
    if not deliverables.files and reads_text(contract.gate):
        raise Refusal(
            Code.NO_DELIVERABLES,
            f"nothing has been committed for {claim.label} since it was claimed",
            "commit the work, or give the contract `deliverables`; no retry was used",
        )
    return deliverables


def replace_lost_base(
    checkout: Checkout, claim: ContractRecord, tip: str | None, judged: BlobIds
) -> str | None:
    """Find a commit to stand for a base that was squashed away. None is the empty tree.

    It is where the history of `tip` stood when the work began.
    """
    base = None
    if tip:
        began = _list_events_since_base(checkout, claim)[0].time
        base = find_commit_before(checkout.store, tip, began)
    # Clocks differ, and a commit that has the work already would hide it.
    if _has_any_blob(Committed(checkout.store, base), judged):
        base = None
    how = f"as changed since {base[:10]}" if base else "whole"
    checkout.warn(
        f"this clone lacks the commit that {claim.label} began at, so its files are read {how}"
    )
    return base


class _ContractWork:
    """The commits since a contract's base, less those that it builds on and others' work."""

    def __init__(
        self,
        checkout: Checkout,
        claim: ContractRecord,
        built_on: list[str],
        exclusions: Sequence[str],
    ) -> None:
        self._checkout = checkout
        self._store = checkout.store
        self._claim = claim
        self._built_on = built_on
        self._exclusions = exclusions
        self._judged = _find_judged_files(checkout, claim)

    def collect(self) -> Deliverables:
        base = self._claim.base
        if base is None or self._store.has(base):
            deliverables = self._collect_without_mainline(base)
        else:
            deliverables = self._collect_without_base()
        if not deliverables.files:
            # Whoever took the contract over may have merged the finished work before claiming it.
            first_base = _list_events(self._checkout, self._claim)[0].base
            if first_base != base:
                deliverables = self._collect_own(first_base)
        return deliverables

    def _collect_without_base(self) -> Deliverables:
        """Collect work whose base this clone lacks."""
        # The base was on another clone's branch, so the work here began with the first claim here.
        commits = (event.commit for event in _list_events_since_base(self._checkout, self._claim))
        known = (commit for commit in commits if commit and self._store.has(commit))
        deliverables = self._collect_without_mainline(next(known, self._claim.base))

        head = Committed(self._store, deliverables.commit)
        if not self._judged or not any(head.node(file) for file in self._judged):
            return deliverables
        base = replace_lost_base(self._checkout, self._claim, deliverables.base, self._judged)
        return collect_committed(
            self._store, self._exclusions, base, only={*deliverables.files, *self._judged}
        )

    def _collect_without_mainline(self, began: str | None) -> Deliverables:
        """Collect the work, less the files that only the default branch changed."""
        left_out: set[str] = set()
        with suppress(Refusal):  # There may be no default branch.
            left_out = self._find_mainline_files(began)
        deliverables = self._collect_own(began, without=left_out)
        if not left_out:
            return deliverables
        if not deliverables.files:
            # The work was done elsewhere, and has been merged into the default branch already.
            return self._collect_own(began)
        names = some_files(sorted(left_out))
        self._checkout.warn(f"the gate leaves out what only the default branch changed: {names}")
        return deliverables

    def _collect_own(self, began: str | None, without: Collection[str] = ()) -> Deliverables:
        """Collect the commits since `began`, less what they build on, and less some files."""
        head = self._store.head().commit
        if head is None or not (self._built_on or without):
            return collect_committed(self._store, self._exclusions, began)
        base = find_diff_base(self._store, began, head)
        start, files = find_own_work(self._store, base, head, self._built_on)
        since = start if self._built_on else base
        return collect_committed(
            self._store, self._exclusions, since, only=files.difference(without)
        )

    def _find_mainline_files(self, began: str | None) -> set[str]:
        """Find the files that only the default branch changed, in commits not made here.

        They are other people's work. But files that were judged at an earlier try are this
        contract's, however they reached the default branch.
        """
        store = self._store
        head = store.head()
        mainline = resolve_branch(store, None)
        if mainline == head.branch or self._claim.worktree != self._checkout.project(None):
            return set()
        mainline_tips = self._list_mainline_tips(mainline)
        if head.commit is None or not mainline_tips:
            return set()

        base = find_diff_base(store, began, head.commit)
        changed = self._list_changed(base, head.commit, self._built_on)
        own = self._list_changed(base, head.commit, [*self._built_on, *mainline_tips])
        if not changed - own:
            return set()
        is_rework = self._judged is not None
        made_here = find_files_made_here(store, began, head.commit, mainline, is_rework=is_rework)
        if made_here is None:
            return set()

        theirs = {file for tip in mainline_tips for file in self._list_changed(base, tip, ())}
        made_here |= {file for file in changed | theirs if printable(file) in (self._judged or ())}
        # Work that the default branch has since renamed could be in any of its files.
        at_head = Committed(store, head.commit)
        if not all(at_head.node(file) for file in made_here & theirs):
            return set()
        return changed - own - made_here

    def _list_mainline_tips(self, mainline: str) -> list[str]:
        mainline_tips = list(list_branch_tips(self._store, mainline))
        last_try = self._claim.work
        if last_try and self._judged is None:
            # With no list of its files, a try cannot be told from the rest of a branch that has it.
            return [tip for tip in mainline_tips if not self._store.contains(tip, last_try)]
        return mainline_tips

    def _list_changed(self, base: str | None, tip: str, excluded: Sequence[str]) -> set[str]:
        _, files = find_own_work(self._store, base, tip, excluded)
        return files


def _find_judged_files(checkout: Checkout, claim: ContractRecord) -> BlobIds | None:
    """Return the files of the work that was last handed in, if it was evaluated."""
    if not claim.work:
        return None
    chains = checkout.records().chains
    for event in reversed(_list_events(checkout, claim)):
        evaluation = chains.find_evaluation(event.evaluation)
        if evaluation:
            judged = evaluation.deliverables
            return judged.files if judged.commit == claim.work else None
    return None


def _has_any_blob(commit: Committed, blobs: BlobIds) -> bool:
    for file, blob in blobs.items():
        node = commit.node(file)
        if node and blob and node.id == blob:
            return True
    return False


def _list_events(checkout: Checkout, claim: ContractRecord) -> list[ContractRecord]:
    """List a contract's records, oldest first."""
    records = checkout.records().chains.list_records(claim.label, _MOST_EVENTS)
    return [record for record in reversed(records) if isinstance(record, ContractRecord)]


def _list_events_since_base(checkout: Checkout, claim: ContractRecord) -> list[ContractRecord]:
    return [event for event in _list_events(checkout, claim) if event.base == claim.base]
