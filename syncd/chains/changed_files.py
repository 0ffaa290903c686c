"""Which of a worktree's commits and files are the work of one contract."""

from collections.abc import Mapping
from contextlib import suppress

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import printable, some
from syncd.chains.position import foundations
from syncd.chains.status import LoadedChain
from syncd.core.definitions.chains.model import Contract
from syncd.gates.deliverables import Deliverables, collect, collect_own, taken_in
from syncd.gates.run import reads_the_text
from syncd.repo.checkout import Checkout
from syncd.storage.git.diffs import commit_before
from syncd.storage.git.proposal_base import branch_meant, tips
from syncd.storage.git.sources import Committed
from syncd.storage.index.chains.queries import line_of
from syncd.storage.records.journal import Record

_MOST_EVENTS = 1_000

Files = Mapping[str, str | None]  # with the id of each one's content


def work_of(
    checkout: Checkout, laid: LoadedChain, contract: Contract, claim: Record
) -> Deliverables:
    store = checkout.store
    if patterns := contract.gate.deliverables:
        return collect(store, patterns, None, committed_only=True)
    others = [
        one["commit"]
        for one in foundations(checkout, laid, contract)
        if one["contract"] != contract.id
    ]
    began, judged = claim["base"], _last_judged(checkout, claim)
    if is_lost := began is not None and not store.has(began):
        # It was on a branch of another clone, so the work here began with the first claim that was made here.
        commits = (one["commit"] for one in _since_it_began(checkout, claim))
        began = next((one for one in commits if one and store.has(one)), began)
    found = _less_main(checkout, claim, began, others, judged)
    if is_lost and judged and any(map(Committed(store, found.commit).node, judged)):
        base = stand_in_for_base(checkout, claim, found.base, judged)
        found = collect(store, (), base, committed_only=True, only={*found.files, *judged})
    if not found.files:
        # Whoever took the contract over may have merged the finished work before claiming it.
        first = _events(checkout, claim)[-1]["base"]
        found = collect_own(store, first, others) if first != claim["base"] else found
    if not found.files and reads_the_text(contract.gate):
        hint = "commit the work, or give the contract `deliverables`; no retry was used"
        raise Refusal(
            Code.NO_DELIVERABLES,
            f"nothing has been committed for {line_of(claim)} since it was claimed",
            hint,
        )
    return found


def stand_in_for_base(
    checkout: Checkout, claim: Record, tip: str | None, judged: Files
) -> str | None:
    """For a base that was squashed away: where `tip`'s history stood at the time. None is the empty tree."""
    base = (
        commit_before(checkout.store, tip, _since_it_began(checkout, claim)[0]["time"])
        if tip
        else None
    )
    then = Committed(checkout.store, base)
    # Clocks differ, and a commit that has the work already would hide it.
    if any(blob and (node := then.node(file)) and node.id == blob for file, blob in judged.items()):
        base = None
    read = f"as changed since {base[:10]}" if base else "whole"
    checkout.warn(
        f"this clone lacks the commit that {line_of(claim)} began at, so its files are read {read}"
    )
    return base


def _less_main(
    checkout: Checkout, claim: Record, began: str | None, others: list[str], judged: Files | None
) -> Deliverables:
    theirs = _from_main(checkout, claim, began, others, judged)
    found = collect_own(checkout.store, began, others, theirs)
    if theirs and not found.files:
        # The work was done elsewhere, and has been merged there already.
        return collect_own(checkout.store, began, others)
    if theirs:
        names = some(sorted(map(printable, theirs)), 3)
        checkout.warn(f"the gate leaves out what only the default branch changed: {names}")
    return found


def _from_main(
    checkout: Checkout, claim: Record, began: str | None, others: list[str], judged: Files | None
) -> set[str]:
    """What a branch takes in from main is other people's work, but for the earlier tries at this."""
    store = checkout.store
    # With no list of its files, a try cannot be told from the rest of a main that has it.
    last_try = claim["work"] if judged is None else None
    with suppress(Refusal):
        if (branch := branch_meant(store, None)) != store.head().branch and claim[
            "worktree"
        ] == checkout.project(None):
            mainline = [
                tip
                for tip in tips(store, branch)
                if not (last_try and store.contains(tip, last_try))
            ]
            return taken_in(store, began, others, branch, mainline, judged)
    return set()


def _last_judged(checkout: Checkout, claim: Record) -> Files | None:
    """The files of the work that was last handed in, if it was evaluated."""
    chains = checkout.records().chains
    events = _events(checkout, claim) if claim["work"] else []
    last = next(filter(None, (chains.evaluation(one["evaluation"]) for one in events)), None)
    return (
        last["deliverables"]["files"]
        if last and last["deliverables"]["commit"] == claim["work"]
        else None
    )


def _since_it_began(checkout: Checkout, claim: Record) -> list[Record]:
    """Oldest first."""
    return [one for one in reversed(_events(checkout, claim)) if one["base"] == claim["base"]]


def _events(checkout: Checkout, claim: Record) -> list[Record]:
    return checkout.records().chains.history(line_of(claim), _MOST_EVENTS)
