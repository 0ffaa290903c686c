"""Starts a chain, pins it anew or stops it. Every worktree shares the pin, so this is felt in all."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Position
from syncd.base.wording import some
from syncd.chains.claim import require_spawned
from syncd.chains.log import ChainLog, append_to_chain, settle_spawners
from syncd.chains.position import chain_position
from syncd.chains.status import load_chain
from syncd.core.definitions.chains.build import build_chain
from syncd.core.engine.chain import NEEDS_A_PERSON, ChainState
from syncd.core.engine.walk import ENDED
from syncd.effects.secrets import Masker
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import any_path_documents, require_still_defined
from syncd.storage.records.journal import Record
from syncd.storage.records.layout import now


def start_chain(
    checkout: Checkout,
    name: str,
    *,
    refresh: bool,
    worktree: bool,
    has_reason: bool,
    as_agent: bool,
) -> Position:
    with append_to_chain(checkout) as added:
        chains = checkout.records().chains
        pin = chains.head(name)
        if pin is None and not worktree:
            require_spawned(checkout, name)
        before = (
            load_chain(checkout, name).board
            if pin and checkout.records().chain(pin["snapshot"])
            else None
        )
        if pin and pin.get("stopped") and as_agent:
            hint = f"tell the user, whose command for it is `syncd start {name}`"
            raise Refusal(
                Code.ENDS_WAIT, f"a person stopped {name}, and only a person may let it go on", hint
            )
        if refresh or pin is None:
            if pin:
                require_still_defined(
                    checkout.definitions(worktree), name, f"syncd stop --project {name}"
                )
            added.pin(name, worktree)
        if pin and before and added.records:
            if not has_reason and not worktree:
                _require_up_to_date(checkout, pin, added.records[-1]["snapshot"])
            chain = build_chain(*any_path_documents(checkout.definitions(worktree), name))
            _compare(checkout, before, ChainState(chain, before.stands, {}, (), now()), as_agent)
        if pin and pin.get("stopped"):
            _resume(checkout, added, name)
    settle_spawners(checkout, name)
    return chain_position(checkout, name)


def stop_chain(checkout: Checkout, name: str, reason: str | None) -> Position:
    said = clean_text(reason, "reason", Masker(checkout.config()))
    with append_to_chain(checkout) as added:
        status = chain_position(checkout, name)["status"]
        if status in ("idle", "stopped", "completed"):
            message = f"the chain {name} is {status}, so there is nothing to stop"
            raise Refusal(
                Code.NO_WALK, message, "`syncd status` lists the chains under way", status=status
            )
        below = _only_for(checkout, name)
        for one in (*below, name):
            snapshot = checkout.records().chains.snapshot_of(one)
            added.mark(one, str(snapshot), stopped=True, **({"reason": said} if said else {}))
    if below:
        checkout.warn(f"this also stops what it spawned: {some(below)}")
    return chain_position(checkout, name)


def _resume(checkout: Checkout, added: ChainLog, name: str) -> None:
    chains = checkout.records().chains
    if is_pinned_anew := bool(added.records):
        checkout.warn(f"{name} was stopped, and now goes on")
    if below := [one for one in _spawned_by(checkout, name) if chains.is_stopped(one)]:
        checkout.warn(f"what it spawned goes on too: {some(below)}")
    for one in below if is_pinned_anew else (*below, name):
        added.mark(one, str(chains.snapshot_of(one)))


def _spawned_by(checkout: Checkout, name: str) -> list[str]:
    """The started chains below this one, at any depth."""
    chains, found = checkout.records().chains, [name]
    parents = {one: {parent for parent, _ in chains.spawners(one)} for one in chains.started()}
    for parent in found:
        found.extend(
            [one for one, above in parents.items() if parent in above and one not in found]
        )
    return found[1:]


def _only_for(checkout: Checkout, name: str) -> list[str]:
    """The chains under way below this one that no other chain still waits for."""
    chains = checkout.records().chains
    below = [
        one
        for one in _spawned_by(checkout, name)
        if chain_position(checkout, one)["status"] not in ENDED
    ]
    while needed := [
        one
        for one in below
        if any(
            parent not in (name, *below) and not chains.is_stopped(parent)
            for parent, _ in chains.spawners(one)
        )
    ]:
        below = [one for one in below if one not in needed]
    return below


def _require_up_to_date(checkout: Checkout, pin: Record, snapshot: str) -> None:
    store, head, commit = checkout.store, checkout.store.head().commit, pin["commit"]
    if not (head and commit) or store.contains(head, commit):
        return
    if store.contains(commit, head) or snapshot in checkout.records().chains.snapshots_of(
        pin["chain"]
    ):
        message = f"{pin['chain']} was pinned at {commit[:10]}, which this worktree lacks, so this would take it back"
        raise Refusal(
            Code.BEHIND, message, "merge that commit; to go back for everyone, give --reason"
        )


def _compare(checkout: Checkout, before: ChainState, after: ChainState, as_agent: bool) -> None:
    changed = {
        name: status
        for name, status in before.statuses.items()
        if after.statuses.get(name) != status
        and name in before.stands
        and not before.chain.contracts[name].spawns
    }
    if freed := [name for name, status in changed.items() if status in NEEDS_A_PERSON]:
        if as_agent:
            hint = f"tell the user, whose command for it is `syncd start {before.chain.name} --refresh`"
            raise Refusal(
                Code.ENDS_WAIT,
                f"this would end the wait at {some(freed)}, which only a person may do",
                hint,
            )
        checkout.warn(f"{some(freed)} no longer waits for a person")
    if gone := [
        name for name in before.stands if name in before.statuses and name not in after.statuses
    ]:
        checkout.warn(f"{some(gone)} had been worked on, and is no longer in the chain")
    if reopened := [
        name for name, status in changed.items() if status == "passed" and name in after.statuses
    ]:
        checkout.warn(f"the criteria of {some(reopened)} changed, so that work must pass again")
