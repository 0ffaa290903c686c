"""Lends a chain's contracts to agents."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.locks import held, is_evaluating
from syncd.base.replies.core import Position
from syncd.chains.log import ChainLog, append_to_chain, settle_spawners
from syncd.chains.position import chain_position
from syncd.chains.status import LoadedChain, load_chain, split_contract, way_to_work
from syncd.core.definitions.chains.model import Contract
from syncd.core.engine.chain import ChainState
from syncd.repo.checkout import Checkout
from syncd.storage.records.layout import now
from syncd.walks.log import visit_opened_by

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_LONGEST_LEASE = 365 * 86_400


class Holder(NamedTuple):
    """Agents often share a name, so the worktree counts too."""

    agent: str
    worktree: str


Claimed = tuple[str, str | None]  # a chain, and the contract that the caller now holds in it


def claim(
    checkout: Checkout,
    chain: str,
    *,
    agent: str | None = None,
    lease: int | str = 3600,
    release: bool = False,
    sync: bool = False,
) -> Position:
    """Takes a ready contract of CHAIN, or CHAIN/CONTRACT, for `lease` seconds. Claiming it again renews that."""
    name, contract = split_contract(chain)
    holder, seconds = holder_named(checkout, agent), _seconds(lease)

    def decide(added: ChainLog) -> Claimed:
        if release:
            return _release(checkout, added, name, contract, holder)
        return _claim(checkout, added, name, contract, holder, seconds, ())

    # A claim that is on its way to the remote is in no record yet, so others in this clone wait for it.
    with held(checkout.location.of_clone("claims.lock"), "claim"):
        found, taken = _agreed(checkout, decide) if sync else _locally(checkout, decide)
    for spawned in {
        one.spawns
        for one in load_chain(checkout, name).board.chain.contracts.values()
        if one.spawns
    }:
        settle_spawners(checkout, spawned)
    reply = chain_position(checkout, found, taken, is_holder=not release)
    if taken is None and reply["status"] in ("active", "idle"):
        reply["status"] = "waiting"
    return reply


def holder_named(checkout: Checkout, agent: str | None) -> Holder:
    worktree = checkout.project(None)
    name = (os.environ.get("SYNCD_AGENT") or worktree) if agent is None else agent
    if not name.isprintable() or not 0 < len(name.strip()) <= 200:
        raise UsageError(
            Code.USAGE,
            f"{name[:60]!r} cannot name an agent",
            "use one line of up to 200 characters",
        )
    return Holder(name.strip(), worktree)


def _seconds(lease: int | str) -> int:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhd]?)", str(lease).strip().lower())
    seconds = round(float(found[1]) * _UNITS[found[2]]) if found else 0
    if not 1 <= seconds <= _LONGEST_LEASE:
        raise UsageError(
            Code.BAD_NUMBER,
            f"the lease cannot be `{lease}`",
            "give seconds, or a length such as 30m or 2h",
        )
    return seconds


def _locally(checkout: Checkout, decide: Callable[[ChainLog], Claimed]) -> Claimed:
    with append_to_chain(checkout) as added:
        return decide(added)


def _agreed(checkout: Checkout, decide: Callable[[ChainLog], Claimed]) -> Claimed:
    from syncd.chains.remote_claim import record_if_remote_accepts

    try:
        return record_if_remote_accepts(checkout, decide)
    except Refusal as refusal:
        # Followed without --sync, the hint could take what another clone holds.
        refusal.hint = re.sub(r"`(syncd claim [^` ]+)`", r"`\1 --sync`", refusal.hint)
        raise


def _claim(
    checkout: Checkout,
    added: ChainLog,
    name: str,
    wanted: str | None,
    holder: Holder,
    seconds: int,
    above: tuple[str, ...],
) -> Claimed:
    laid = load_chain(checkout, name)
    board = laid.board
    if laid.snapshot is None and not above:
        require_spawned(checkout, name)
    choices = (
        [_require_claimable(laid, laid.contract(wanted), holder)]
        if wanted
        else _choices(board, holder)
    )
    if laid.snapshot is None:
        added.pin(name)
    for contract in choices:
        if contract.spawns is None:
            _take(checkout, added, board, contract, holder, seconds)
            return name, contract.id
        if contract.spawns not in (*above, name):
            found = _claim(checkout, added, contract.spawns, None, holder, seconds, (*above, name))
            # With nothing else going on here, it is the spawned chain that says why there is no work.
            if found[1] or wanted or (len(choices) == 1 and not board.held):
                return found
    return name, None


def _choices(board: ChainState, holder: Holder) -> list[Contract]:
    """What it holds already; then its own rework, which it knows; then the rest in the order of the file."""
    own = [name for name, stand in board.held.items() if (stand.agent, stand.worktree) == holder]
    again = [
        name
        for name in board.ready
        if name in board.stands
        and board.stands[name].worktree == holder.worktree
        and board.statuses[name] == "failed"
    ]
    return [board.chain.contracts[name] for name in own or dict.fromkeys(again + board.ready)]


def _require_claimable(laid: LoadedChain, contract: Contract, holder: Holder) -> Contract:
    board = laid.board
    stand, status = board.held.get(contract.id), board.statuses[contract.id]
    if contract.id in board.ready or (stand and (stand.agent, stand.worktree) == holder):
        return contract
    message = f"{board.chain.name}/{contract.id} {board.why(contract.id)}"
    message += ", in another worktree" if stand and stand.agent == holder.agent else ""
    hint = way_to_work(board, contract.id)
    raise Refusal(
        "already-claimed" if stand else "not-ready", message, hint, status=status, ready=board.ready
    )


def require_spawned(checkout: Checkout, name: str) -> None:
    """A chain that others spawn must not start before one of them is ready for it."""
    spawners = dict.fromkeys(
        [*checkout.records().chains.spawners(name), *checkout.definitions().spawners(name)]
    )
    boards = {
        (parent, contract): load_chain(checkout, parent).board for parent, contract in spawners
    }
    waiting = {key: board for key, board in boards.items() if key[1] in board.statuses}
    if waiting and not any(contract in board.ready for (_, contract), board in waiting.items()):
        (parent, contract), board = next(iter(waiting.items()))
        message = f"{name} is spawned by {parent}/{contract}, which {board.why(contract)}"
        raise Refusal(Code.NOT_READY, message, f"`syncd claim {parent}` comes to it in its turn")


def _take(
    checkout: Checkout,
    added: ChainLog,
    board: ChainState,
    contract: Contract,
    holder: Holder,
    seconds: int,
) -> None:
    name = board.chain.name
    head, lease = added.head(name, contract.id), {"lease": seconds, "expires": now(seconds)}
    status = "rework" if head["feedback"] else "pending"
    if contract.id in board.held:
        # An evaluation whose process has died is given up.
        is_under_way = head["status"] == "evaluating" and is_evaluating(
            checkout.location, name, contract.id
        )
        added.add(
            name, contract.id, "renew", status="evaluating" if is_under_way else status, **lease
        )
        return
    record = added.add(name, contract.id, "claim", status=status, **holder._asdict(), **lease)
    record |= {"visit": visit_opened_by(record), "claimed": record["time"]}
    # Rework is judged along with the work that it mends.
    if not head["base"] or not (head["work"] or head["worktree"] == holder.worktree):
        record["base"] = record["commit"]
    if status == "rework":
        record["rework_started_at"] = record["time"]


def _release(
    checkout: Checkout, added: ChainLog, name: str, wanted: str | None, holder: Holder
) -> Claimed:
    laid = load_chain(checkout, name)
    names = [laid.contract(wanted).id] if wanted else list(laid.board.held)
    held_now = {one: stand for one in names if (stand := laid.board.held.get(one))}
    own = [one for one, stand in held_now.items() if (stand.agent, stand.worktree) == holder]
    # By name, an agent may give up what it holds from anywhere, since its worktree may be gone.
    own = own or [one for one, stand in held_now.items() if wanted and stand.agent == holder.agent]
    own = own or [
        one for one, stand in held_now.items() if stand.worktree == holder.worktree == holder.agent
    ]
    if not own:
        what = (
            f"{name}/{wanted}, which {laid.board.why(wanted)}"
            if wanted
            else f"any contract of {name}"
        )
        hint = (
            "give the --agent that claimed it"
            if held_now
            else "there is nothing to release; a claim ends with its lease"
        )
        raise Refusal(Code.NOT_CLAIMED, f"{holder.agent} does not hold {what}", hint)
    for one in own:
        added.add(
            name,
            one,
            "release",
            status="failed" if held_now[one].has_feedback else "pending",
            expires=None,
        )
    return name, own[0]
