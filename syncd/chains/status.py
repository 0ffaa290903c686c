"""A chain as it stands now: its pinned definitions, its contracts' records, and the dependencies at HEAD."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Status
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.chains.build import build_chain
from syncd.core.definitions.chains.model import Contract, is_chain
from syncd.core.engine.chain import NEEDS_A_PERSON, ChainState
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import any_path_documents, split_kind
from syncd.storage.records.layout import now

_AFTER_ANY_TIME = "9"  # Times are compared as text.


class LoadedChain(NamedTuple):
    """`snapshot` is None until the chain has started, and the board is then HEAD's."""

    board: ChainState
    snapshot: str | None
    is_outdated: bool

    @property
    def overall(self) -> tuple[Status, str]:
        return self.board.overall if self.snapshot else ("idle", "it has not started")

    def contract(self, name: str) -> Contract:
        contracts = self.board.chain.contracts
        if not name:
            message = f"{self.board.chain.name} is a chain, and one of its contracts is wanted"
            hint = f"write {self.board.chain.name}/CONTRACT; it has {some(list(contracts))}"
            raise Refusal(Code.IS_A_CHAIN, message, hint)
        if name not in contracts:
            refresh = f"`syncd start {self.board.chain.name} --refresh` takes up a new one"
            otherwise = refresh if self.is_outdated else f"it has {some(list(contracts))}"
            raise Refusal(
                Code.NOT_FOUND,
                f"{self.board.chain.name} has no contract `{name}`",
                did_you_mean(name, contracts, otherwise),
            )
        return contracts[name]


def names_a_chain(checkout: Checkout, name: str | None) -> bool:
    """A project of that name that was there first keeps its unfinished walk."""
    if name is None:
        return False
    records = checkout.records()
    if records.chains.snapshot_of(name):
        return True
    # Quietly, as the caller may be reading the work tree, where HEAD's faults are beside the point.
    (definitions := checkout.indexed()).refresh()
    if not definitions.is_chain(name):
        return False
    head = records.head(name)
    return not (head and head["walk"] and head["walk"]["ended"] is None)


def stands_for_a_chain(checkout: Checkout, step: str, project: str | None) -> bool:
    """Whether a started chain was named where a step belongs. A step of the project's last walk may share its name."""
    records = checkout.records()
    if not records.chains.snapshot_of(step):
        return False
    walk = (records.head(checkout.project(project)) or {}).get("walk")
    return not (walk and step in walk["steps"])


def split_contract(typed: str) -> tuple[str, str | None]:
    chain, _, contract = split_kind(typed, ("path", "chain"))[1].partition("/")
    return chain, contract or None


def way_to_work(board: ChainState, contract: str) -> str:
    """For a caller that does not hold this contract."""
    name = board.chain.name
    if board.statuses[contract] in NEEDS_A_PERSON:
        return f"a person can run `syncd resolve {name}/{contract}`"
    spawns = board.chain.contracts[contract].spawns
    if board.is_stopped or spawns in board.halted:
        return (
            f"a person can let it go on with `syncd start {name if board.is_stopped else spawns}`"
        )
    if contract in board.ready:
        return f"`syncd claim {name}/{contract}` takes it"
    return (
        f"`syncd claim {name}` takes one that is ready"
        if board.ready
        else f"`syncd claim {name}` says what is left"
    )


def load_chain(checkout: Checkout, name: str, above: tuple[str, ...] = ()) -> LoadedChain:
    records, definitions, moment = checkout.records(), checkout.definitions(), now()
    key = (records.tips, definitions.commit)
    if (known := checkout.boards.get(name)) and known[0] == key and moment < known[1]:
        laid: LoadedChain = known[2]
        return laid
    snapshot = records.chains.snapshot_of(name)
    if snapshot is None:
        documents = any_path_documents(definitions, name)
        if not is_chain(documents[1]):
            raise Refusal(
                Code.NOT_A_CHAIN,
                f"{name} has steps, and no contracts",
                f"`syncd start {name}` begins a walk of it",
            )
        chain = build_chain(*documents)
    elif (pinned := records.chain(snapshot)) is not None:
        chain = pinned
    else:
        message = f"the definitions that {name} started with are redacted or missing"
        raise Refusal(
            Code.MISSING_SNAPSHOT, message, f"`syncd start {name} --refresh` pins it anew"
        )
    at_head = definitions.chain_facts(name)
    # With the chain gone or broken at HEAD, nothing says that a dependency has become available.
    unknown = (one["id"] for one in chain.specified.get("external_dependencies", ()))
    unavailable = (
        at_head[1] if at_head else {one: f"{one}, of which HEAD says nothing" for one in unknown}
    )
    spawned = {
        one.spawns
        for one in chain.contracts.values()
        if one.spawns and one.spawns not in (*above, name)
    }
    started = (one for one in spawned if records.chains.snapshot_of(one))
    finished = [
        one
        for one in started
        if load_chain(checkout, one, (*above, name)).board.overall[0] == "completed"
    ]
    is_stopped, halted = (
        records.chains.is_stopped(name),
        {one for one in spawned if records.chains.is_stopped(one)},
    )
    board = ChainState(
        chain, records.chains.stands(name), unavailable, finished, moment, is_stopped, halted
    )
    laid = LoadedChain(
        board, snapshot, snapshot is not None and (at_head is None or at_head[0] != snapshot)
    )
    # It holds until something is recorded or committed, or a lease runs out.
    until = min((one.expires or "" for one in board.held.values()), default=_AFTER_ANY_TIME)
    checkout.boards[name] = (key, until, laid)
    return laid
