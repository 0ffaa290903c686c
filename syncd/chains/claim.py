"""Claim a contract of a chain, renew that claim, or release it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from syncd.base.assignment import require_unassigned
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Option
from syncd.base.locks import is_gate_held, take_turn
from syncd.base.replies.core import Position, Value
from syncd.base.wording import some
from syncd.chains.holder import DEFAULT_LEASE_SECONDS, Holder, identify_holder, parse_seconds
from syncd.chains.independence import Independence
from syncd.chains.log import ChainLog, append_to_chain
from syncd.chains.position import chain_position
from syncd.chains.spawning import require_ready_spawner, settle_spawners
from syncd.chains.status import LoadedChain, list_spawned, load_chain, split_contract
from syncd.core.definitions.chains.model import Contract
from syncd.core.engine.chain import ChainState, ContractState
from syncd.repo.checkout import Checkout
from syncd.storage.records.clock import now
from syncd.walks.log import derive_visit_id


class _Claimed(NamedTuple):
    """The chain that a claim ended up in, and the contract that it took or released, if any."""

    chain: str
    contract: str | None
    passed_over: tuple[str, ...] = ()  # Ready, but for someone independent of the caller.


def claim(
    checkout: Checkout,
    chain: str,
    *,
    agent: str | None = None,
    lease: int | str = DEFAULT_LEASE_SECONDS,
    release: bool = False,
    sync: bool = False,
    _transcript: str | None = None,
    _state: Mapping[str, Value] | None = None,
) -> Position:
    """Take a ready contract of CHAIN, or CHAIN/CONTRACT, for `lease` seconds.

    Claiming it again renews the lease. If it names a path, this starts that walk.
    """
    require_unassigned(checkout.location, "claim or release a contract")
    name, wanted = split_contract(chain)
    holder = identify_holder(checkout, agent)
    seconds = parse_seconds(lease, "lease")

    def decide(log: ChainLog) -> _Claimed:
        if release:
            return _release(checkout, log, load_chain(checkout, name), wanted, holder)
        claimer = _Claimer(checkout, log, holder, seconds, _transcript, _state or {}, sync=sync)
        return claimer.claim(name, wanted)

    # A claim on its way to the remote is in no record yet, so others in this clone wait for it.
    with take_turn(checkout.location.clone_path("claims.lock"), "claim"):
        if sync:
            claimed = _record_on_remote(checkout, decide)
        else:
            with append_to_chain(checkout) as log:
                claimed = decide(log)
    for spawned in list_spawned(load_chain(checkout, name).definition):
        settle_spawners(checkout, spawned)

    reply = chain_position(checkout, claimed.chain, claimed.contract, is_holder=not release)
    if claimed.contract is None and reply["status"] in ("active", "idle"):
        reply["status"] = "waiting"
    if claimed.passed_over:
        reply["why"] += (
            f"; another agent must do {some(claimed.passed_over)}, to be independent of your work"
        )
    return reply


def _record_on_remote(checkout: Checkout, decide: Callable[[ChainLog], _Claimed]) -> _Claimed:
    from syncd.chains.remote_claim import record_if_remote_accepts  # Slow to import.

    try:
        return record_if_remote_accepts(checkout, decide)
    except Refusal as refusal:
        # Followed without --sync, the hint could take what another clone holds.
        raise refusal.with_hint(refusal.remedy.add_options(("claim",), sync=True)) from None


class _Claimer:
    """Finds work for one holder, in a chain or in those that it spawns, and records the claim."""

    def __init__(
        self,
        checkout: Checkout,
        log: ChainLog,
        holder: Holder,
        seconds: int,
        transcript: str | None,
        state: Mapping[str, Value],
        *,
        sync: bool,
    ) -> None:
        self._sync = sync
        self._checkout = checkout
        self._log = log
        self._holder = holder
        self._seconds = seconds
        self._transcript = transcript
        self._state = state  # What a contract's walk begins with, besides the project's own.

    def claim(self, name: str, wanted: str | None, ancestors: tuple[str, ...] = ()) -> _Claimed:
        chain = load_chain(self._checkout, name)
        if chain.snapshot is None and not ancestors:
            require_ready_spawner(self._checkout, name)
        independence = Independence(self._checkout, chain)
        actor = self._log.journal.actor
        barred = [
            contract
            for contract in [*chain.state.held, *chain.state.ready]
            if not independence.allows(contract, actor)
        ]
        if wanted:
            choices = [_require_claimable(chain, wanted, self._holder)]
            independence.require(wanted, actor)
        else:
            choices = _list_choices(chain.state, self._holder, set(barred))
        if chain.snapshot is None:
            self._log.pin(name)

        lineage = (*ancestors, name)
        refusals = []
        for contract in choices:
            if contract.spawns is None:
                try:
                    walk = self._start_walk(chain, contract)
                except Refusal as refusal:
                    refusals.append(refusal)
                    continue
                if contract.id in chain.state.held:
                    self._renew(chain.name, contract.id, walk)
                else:
                    self._take(chain.name, contract.id, walk)
                return _Claimed(name, contract.id)
            if contract.spawns in lineage:
                continue
            claimed = self.claim(contract.spawns, None, lineage)
            # With nothing else going on here, the spawned chain can best say why there is no work.
            is_all_there_is = len(choices) == 1 and not chain.state.held
            if claimed.contract or wanted or is_all_there_is:
                return claimed
        if refusals:
            raise refusals[0]
        passed_over = [contract for contract in barred if contract not in chain.state.held]
        return _Claimed(name, None, tuple(passed_over))

    def _start_walk(self, chain: LoadedChain, contract: Contract) -> str | None:
        if contract.path is None:
            return None
        from syncd.chains.walking import WalkStarter  # Other contracts need not load it.

        return WalkStarter(self._checkout, self._log, chain.definition, contract).start(self._state)

    def _take(self, chain: str, contract: str, walk: str | None) -> None:
        head = self._log.contract_head(chain, contract)
        record = self._log.draft(chain, contract, "claim")
        record = record.replace(
            status=head.working_status,
            agent=self._holder.agent,
            worktree=self._holder.worktree,
            lease=self._seconds,
            expires=now(self._seconds),
            visit=derive_visit_id(record.id),
            claimed=record.time,
            transcript=self._transcript,
            walk=walk,
            synced=self._sync and walk is not None,
        )
        # Rework is judged along with the work that it mends, so it keeps that work's base.
        continues_earlier_work = head.work or head.worktree == self._holder.worktree
        if not (head.base and continues_earlier_work):
            record = record.replace(base=record.commit)
        if record.status == "rework":
            record = record.replace(rework_started_at=record.time)
        self._log.records.append(record)

    def _renew(self, chain: str, contract: str, walk: str | None) -> None:
        head = self._log.contract_head(chain, contract)
        status = head.working_status
        # An evaluation whose process has died is given up.
        if head.status == "evaluating" and is_gate_held(self._checkout.location, chain, contract):
            status = "evaluating"
        expires = now(self._seconds)
        synced = (self._sync or head.synced) and walk is not None
        self._log.add(
            chain,
            contract,
            "renew",
            status=status,
            lease=self._seconds,
            expires=expires,
            walk=walk,
            synced=synced,
        )


def _list_choices(state: ChainState, holder: Holder, barred: set[str]) -> list[Contract]:
    """List what the holder has already, or else the ready contracts in the order of the file.

    Its own rework comes first, as it knows that work.
    """
    held = [name for name, claim in state.held.items() if holder.owns(claim)]
    names = [name for name in held if name not in barred]
    if not names:
        own_rework = [
            name
            for name in state.ready
            if state.statuses[name] == "failed"
            and state.contract_state(name).worktree == holder.worktree
        ]
        names = [name for name in dict.fromkeys(own_rework + state.ready) if name not in barred]
    return [state.chain.contracts[name] for name in names]


def _require_claimable(chain: LoadedChain, name: str, holder: Holder) -> Contract:
    contract = chain.require_contract(name)
    state = chain.state
    claim = state.held.get(name)
    if name in state.ready or (claim and holder.owns(claim)):
        return contract
    message = f"{chain.name}/{name} {state.why(name)}"
    if claim and claim.agent == holder.agent:
        message += ", in another worktree"
    code = Code.ALREADY_CLAIMED if claim else Code.NOT_READY
    hint = chain.suggest_action(name)
    raise Refusal(code, message, hint, status=state.statuses[name], ready=state.ready)


def _release(
    checkout: Checkout, log: ChainLog, chain: LoadedChain, wanted: str | None, holder: Holder
) -> _Claimed:
    claims = chain.state.held
    if wanted:
        chain.require_contract(wanted)
        claims = {name: claim for name, claim in claims.items() if name == wanted}
    names = _list_releasable(claims, holder, is_named=bool(wanted))
    if not names:
        what = f"any contract of {chain.name}"
        if wanted:
            what = f"{chain.name}/{wanted}, which {chain.state.why(wanted)}"
        hint = Hint("there is nothing to release; a claim ends with its lease")
        if claims:
            hint = Hint("give the ", Option("agent"), " that claimed it")
        raise Refusal(Code.NOT_CLAIMED, f"{holder.agent} does not hold {what}", hint)
    for name in names:
        head = log.contract_head(chain.name, name)
        if head.walk:
            from syncd.chains.walking import stop_contracts_walk

            stop_contracts_walk(checkout, log, head, "it was released")
        log.add_release(head)
    return _Claimed(chain.name, names[0])


def _list_releasable(
    claims: dict[str, ContractState], holder: Holder, *, is_named: bool
) -> list[str]:
    names = [name for name, claim in claims.items() if holder.owns(claim)]
    if not names and is_named:
        # An agent may give up a named contract from anywhere, since its worktree may be gone.
        names = [name for name, claim in claims.items() if claim.agent == holder.agent]
    if not names and holder.agent == holder.worktree:
        # A caller with no name of its own speaks for its whole worktree.
        names = [name for name, claim in claims.items() if claim.worktree == holder.worktree]
    return names
