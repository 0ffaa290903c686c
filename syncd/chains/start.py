"""Start a chain, pin it anew, or let a stopped one go on. All worktrees share the one pin."""

from collections.abc import Collection

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.core import Position
from syncd.base.wording import some
from syncd.chains.log import ChainLog, append_to_chain
from syncd.chains.position import chain_position
from syncd.chains.spawning import list_descendants, require_ready_spawner, settle_spawners
from syncd.chains.status import leave_to_person, load_chain
from syncd.core.definitions.chains.build import build_chain
from syncd.core.engine.chain import NEEDS_A_PERSON, ChainState
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path_or_chain, require_still_defined
from syncd.storage.records.chain_records import ChainRecord
from syncd.storage.records.clock import now


def start_chain(
    checkout: Checkout,
    name: str,
    *,
    refresh: bool,
    worktree: bool,
    has_reason: bool,
    as_agent: bool,
) -> Position:
    with append_to_chain(checkout) as log:
        head = checkout.records().chains.chain_head(name)
        if head is None:
            if not worktree:
                require_ready_spawner(checkout, name)
            log.pin(name, worktree=worktree)
        else:
            if head.stopped and as_agent:
                message = f"a person stopped {name}, and only a person may let it go on"
                raise Refusal(Code.ENDS_WAIT, message, _tell_the_user(Call("start", name)))
            if refresh:
                _refresh(
                    checkout, log, head, worktree=worktree, has_reason=has_reason, as_agent=as_agent
                )
            if head.stopped:
                _resume(checkout, log, name)
    settle_spawners(checkout, name)
    return chain_position(checkout, name)


def _refresh(
    checkout: Checkout,
    log: ChainLog,
    head: ChainRecord,
    *,
    worktree: bool,
    has_reason: bool,
    as_agent: bool,
) -> None:
    name = head.chain
    is_readable = checkout.records().chain(head.snapshot) is not None
    before = load_chain(checkout, name).state if is_readable else None
    definitions = checkout.definitions(worktree)
    require_still_defined(definitions, name, Call("stop", project=name))
    snapshot = log.pin(name, worktree=worktree)
    if snapshot is None or before is None:
        return
    if not has_reason and not worktree:
        _require_up_to_date(checkout, head, snapshot)
    chain = build_chain(*read_path_or_chain(definitions, name))
    after = ChainState(chain, before.contract_states, unavailable={}, finished=(), now=now())
    _review_ended_waits(checkout, before, after, as_agent=as_agent)
    _warn_of_lost_work(checkout, before, after)


def _resume(checkout: Checkout, log: ChainLog, name: str) -> None:
    chains = checkout.records().chains
    is_pinned_anew = bool(log.records)  # A new pin lets the chain go on by itself.
    if is_pinned_anew:
        checkout.warn(f"{name} was stopped, and now goes on")
    stopped = [child for child in list_descendants(checkout, name) if chains.is_stopped(child)]
    if stopped:
        checkout.warn(f"what it spawned goes on too: {some(stopped)}")
    for child in stopped:
        log.resume(child)
    if not is_pinned_anew:
        log.resume(name)


def _require_up_to_date(checkout: Checkout, head: ChainRecord, snapshot: str) -> None:
    """Refuse a new pin that would take the chain back to older definitions."""
    store = checkout.store
    here = store.head().commit
    if not here or not head.commit or store.contains(here, head.commit):
        return
    is_behind = store.contains(head.commit, here)
    if is_behind or checkout.records().chains.was_ever_pinned(head.chain, snapshot):
        raise Refusal(
            Code.BEHIND,
            f"{head.chain} was pinned at {head.commit[:10]}, which this worktree lacks, "
            "so this would take it back",
            Hint("merge that commit; to go back for everyone, give ", Option("reason")),
        )


def _review_ended_waits(
    checkout: Checkout, before: ChainState, after: ChainState, *, as_agent: bool
) -> None:
    """Warn where a new pin ends a wait for a person. An agent may not do that at all."""
    freed = _list_changed(before, after, NEEDS_A_PERSON)
    if not freed:
        return
    if as_agent:
        message = f"this would end the wait at {some(freed)}, which only a person may do"
        hint = _tell_the_user(Call("start", before.chain.name, refresh=True))
        raise Refusal(Code.ENDS_WAIT, message, hint)
    checkout.warn(f"{some(freed)} no longer waits for a person")


def _warn_of_lost_work(checkout: Checkout, before: ChainState, after: ChainState) -> None:
    removed = before.statuses.keys() - after.statuses.keys()
    abandoned = [name for name in before.contract_states if name in removed]
    if abandoned:
        checkout.warn(f"{some(abandoned)} had been worked on, and is no longer in the chain")
    reopened = [name for name in _list_changed(before, after, ["passed"]) if name not in removed]
    if reopened:
        checkout.warn(f"the gate of {some(reopened)} changed, so that work must pass again")


def _list_changed(before: ChainState, after: ChainState, statuses: Collection[str]) -> list[str]:
    """List the contracts that had one of `statuses`, and have lost it. Spawners are left out."""
    return [
        name
        for name, status in before.statuses.items()
        if status in statuses
        and after.statuses.get(name) != status
        and not before.chain.contracts[name].spawns
    ]


def _tell_the_user(command: Call) -> Hint:
    return leave_to_person("tell the user, whose command for it is ", command)
