"""Load a chain: its pinned definitions, its contracts' records, and its dependencies at HEAD."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Status
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.chains.build import build_chain
from syncd.core.definitions.chains.model import Chain, Contract, is_chain
from syncd.core.engine.chain import NEEDS_A_PERSON, ChainState
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path_or_chain, split_kind
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.records.queries import Records
from syncd.storage.records.clock import now

_NEVER = "9"  # Times are compared as text, so this is after all of them.


class LoadedChain(NamedTuple):
    """A chain as it stands. Until it starts it has no `snapshot`, and is as HEAD defines it."""

    state: ChainState
    snapshot: str | None
    is_outdated: bool  # HEAD defines it differently from the snapshot.

    @property
    def definition(self) -> Chain:
        return self.state.chain

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def status(self) -> Status:
        return self.state.overall.status if self.snapshot else "idle"

    @property
    def why(self) -> str:
        return self.state.overall.why if self.snapshot else "it has not started"

    def require_contract(self, name: str) -> Contract:
        contracts = self.definition.contracts
        if name in contracts:
            return contracts[name]
        listing = f"it has {some(list(contracts))}"
        if not name:
            message = f"{self.name} is a chain, and one of its contracts is wanted"
            raise Refusal(Code.IS_A_CHAIN, message, f"write {self.name}/CONTRACT; {listing}")
        refresh = Hint(Call("start", self.name, refresh=True), " takes up a new one")
        hint = did_you_mean(name, contracts, refresh if self.is_outdated else listing)
        raise Refusal(Code.NOT_FOUND, f"{self.name} has no contract `{name}`", hint)

    def suggest_action(self, contract: str) -> Hint:
        """Say what can be done about a contract that the caller does not hold."""
        state = self.state
        label = f"{self.name}/{contract}"
        spawns = self.definition.contracts[contract].spawns
        if state.statuses[contract] in NEEDS_A_PERSON:
            return leave_to_person("a person can run ", Call("resolve", label))
        if state.is_stopped:
            return leave_to_person("a person can let it go on with ", Call("start", self.name))
        if spawns and spawns in state.halted:
            return leave_to_person("a person can let it go on with ", Call("start", spawns))
        if contract in state.ready:
            return Hint(Call("claim", label), " takes it")
        if state.ready:
            return Hint(Call("claim", self.name), " takes one that is ready")
        return Hint(Call("claim", self.name), " says what is left")


class _CachedChain(NamedTuple):
    """A loaded chain. It holds until something is recorded or committed, or a lease runs out."""

    chain: LoadedChain
    version: object
    expires: str


class _ChainCache(dict[str, _CachedChain]):
    """The chains that one checkout has loaded, by name."""


def leave_to_person(advice: str, command: Call) -> Hint:
    """Build a hint whose command is a person's, and so is never offered to an agent as a tool."""
    return Hint(advice, command, for_agent=f"{advice}{command}")


def split_contract(typed: str) -> tuple[str, str | None]:
    """Split CHAIN or CHAIN/CONTRACT into the chain, and the contract if there is one."""
    _, name = split_kind(typed, ("path", "chain"))
    chain, _, contract = name.partition("/")
    return chain, contract or None


def load_chain(checkout: Checkout, name: str, ancestors: tuple[str, ...] = ()) -> LoadedChain:
    """Load a chain. `ancestors` spawn it and are being loaded, so a circle ends there."""
    records = checkout.records()
    definitions = checkout.definitions()
    moment = now()
    version = (records.tips, definitions.commit)
    cache = checkout.cache(_ChainCache)
    cached = cache.get(name)
    if cached and cached.version == version and moment < cached.expires:
        return cached.chain

    snapshot = records.chains.pinned_snapshot(name)
    if snapshot is None:
        chain = _build_unstarted(definitions, name)
    else:
        chain = _read_pinned(records, name, snapshot)
    head_snapshot, unavailable = definitions.chain_facts(name) or (None, _assume_unavailable(chain))

    lineage = (*ancestors, name)
    spawned = list_spawned(chain).difference(lineage)
    state = ChainState(
        chain,
        finished=[child for child in spawned if _is_completed(checkout, records, child, lineage)],
        halted={child for child in spawned if records.chains.is_stopped(child)},
        is_stopped=records.chains.is_stopped(name),
        contract_states=records.chains.contract_states(name),
        unavailable=unavailable,
        now=moment,
    )
    loaded = LoadedChain(state, snapshot, is_outdated=snapshot not in (None, head_snapshot))
    expires = min((claim.expires or "" for claim in state.held.values()), default=_NEVER)
    cache[name] = _CachedChain(loaded, version, expires)
    return loaded


def list_spawned(chain: Chain) -> set[str]:
    """List the chains that this one's contracts spawn."""
    return {contract.spawns for contract in chain.contracts.values() if contract.spawns}


def _build_unstarted(definitions: Definitions, name: str) -> Chain:
    full_name, document, directives = read_path_or_chain(definitions, name)
    if not is_chain(document):
        hint = Hint(Call("start", name), " begins a walk of it")
        raise Refusal(Code.NOT_A_CHAIN, f"{name} has steps, and no contracts", hint)
    return build_chain(full_name, document, directives)


def _read_pinned(records: Records, name: str, snapshot: str) -> Chain:
    chain = records.chain(snapshot)
    if chain is None:
        message = f"the definitions that {name} started with are redacted or missing"
        hint = Hint(Call("start", name, refresh=True), " pins it anew")
        raise Refusal(Code.MISSING_SNAPSHOT, message, hint)
    return chain


def _assume_unavailable(chain: Chain) -> Mapping[str, str]:
    """Count every external dependency as unavailable, for a chain gone or broken at HEAD."""
    names = [dependency["id"] for dependency in chain.specified.get("external_dependencies", ())]
    return {name: f"{name}, of which HEAD says nothing" for name in names}


def _is_completed(
    checkout: Checkout, records: Records, name: str, ancestors: tuple[str, ...]
) -> bool:
    if not records.chains.pinned_snapshot(name):
        return False
    return load_chain(checkout, name, ancestors).status == "completed"
