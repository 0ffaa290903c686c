"""The status of each contract of a chain at one moment, and which may be claimed."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

from syncd.base.replies.chains import ContractStatus
from syncd.base.replies.core import Status
from syncd.base.wording import counted, format_second, some
from syncd.core.definitions.chains.model import Chain, Contract
from syncd.core.engine.gate_verdict import explain_lapse

WORKED_ON = ("pending", "rework", "evaluating")
NEEDS_A_PERSON = ("escalated", "waiting")
_CLAIMABLE = ("pending", "failed")


class ContractState(NamedTuple):
    """What a contract's last record says."""

    status: ContractStatus = "pending"
    agent: str | None = None
    worktree: str | None = None
    expires: str | None = None
    criteria: str | None = None
    work: str | None = None
    has_feedback: bool = False
    # Of the evaluation that the status rests on, if it rests on one.
    best_score: float | None = None
    deliverables: Collection[str] | None = None


class ChainStatus(NamedTuple):
    status: Status
    why: str


_UNTOUCHED = ContractState()


class ChainState:
    """A chain at the moment `now`, worked out from the last record of each contract.

    `unavailable` maps each missing external dependency to the words that name it in a message.
    `finished` and `halted` are the spawned chains that have completed or were stopped.
    """

    def __init__(
        self,
        chain: Chain,
        contract_states: Mapping[str, ContractState],
        unavailable: Mapping[str, str],
        finished: Collection[str],
        now: str,
        *,
        is_stopped: bool = False,
        halted: Collection[str] = (),
    ) -> None:
        self.chain = chain
        self.is_stopped = is_stopped
        self.halted = halted
        self.contract_states = contract_states
        self.unavailable = unavailable
        self.held = {
            name: state
            for name, state in contract_states.items()
            if name in chain.contracts and (state.expires or "") > now
        }
        self.statuses = {
            name: self._read_status(name, contract) for name, contract in chain.contracts.items()
        }
        self._apply_spawned_chains(finished)

    @cached_property
    def ready(self) -> list[str]:
        """The contracts that may be claimed."""
        if self.is_stopped:
            return []
        contracts = self.chain.contracts
        return [
            name
            for name, status in self.statuses.items()
            if status in _CLAIMABLE and name not in self.held and self._can_start(contracts[name])
        ]

    @cached_property
    def passed(self) -> int:
        """How many contracts have passed."""
        return list(self.statuses.values()).count("passed")

    @cached_property
    def overall(self) -> ChainStatus:
        """The status of the chain as a whole."""
        total = len(self.statuses)
        progress = f"{self.passed:,} of {counted(total, 'contract')} passed"
        if self.is_stopped:
            return ChainStatus("stopped", f"{progress}; a person stopped it")
        if self.passed == total:
            if total > 1:
                return ChainStatus("completed", f"all of its {counted(total, 'contract')} passed")
            return ChainStatus("completed", "its contract passed")
        if self.ready or self.held:
            return ChainStatus("active", f"{progress}; {self._describe_activity()}")

        stuck = self._find_stuck()
        reasons = some([f"{name} {self.why(name)}" for name in stuck], 3)
        status: Status = "escalated" if self.statuses[stuck[0]] == "escalated" else "waiting"
        return ChainStatus(status, f"{progress}; {reasons}")

    def contract_state(self, name: str) -> ContractState:
        return self.contract_states.get(name, _UNTOUCHED)

    def obstacles(self, contract: Contract) -> list[str]:
        """What a contract waits for, in words."""
        contracts = [f"{name} to pass" for name in self._unpassed_dependencies(contract)]
        external = [self.unavailable[name] for name in contract.needs if name in self.unavailable]
        return contracts + external

    def why(self, name: str) -> str:
        """Explain a contract's status, in words that follow its name in a sentence."""
        status = self.statuses[name]
        if name in self.held:
            return _describe_claim(self.held[name], status)
        if status == "passed":
            return "has passed"
        if status == "escalated":
            return "is escalated, and needs a person"
        if status == "waiting":
            return "waits for a person's verdict"
        if self.is_stopped:
            return "is in a chain that was stopped"

        contract = self.chain.contracts[name]
        obstacles = self.obstacles(contract)
        if obstacles:
            return f"waits for {some(obstacles, 4)}"
        if contract.spawns in self.halted:
            return f"waits for the chain {contract.spawns}, which was stopped"
        if contract.spawns:
            return f"waits for the chain {contract.spawns}"
        if status == "failed":
            return "has failed, and is ready for rework"
        return "is ready"

    def _read_status(self, name: str, contract: Contract) -> ContractStatus:
        """The recorded status, unless the gate now asks more or the claim has expired."""
        state = self.contract_states.get(name)
        if state is None:
            return "pending"
        if state.status == "passed" and criteria_key(contract) is None:
            return "passed"  # With nothing left to ask, a pass stands.
        if state.status in ("passed", "waiting") and _has_lapsed(state, contract):
            return "pending"
        if state.status in WORKED_ON and name not in self.held:
            return "failed" if state.has_feedback else "pending"
        return state.status

    def _apply_spawned_chains(self, finished: Collection[str]) -> None:
        """Make each contract that spawns a chain follow that chain.

        A spawned chain's last pass may have come from another clone, with nobody here to record
        what follows from it.
        """
        fulfilled = []
        for contract in self.chain.contracts.values():
            if contract.spawns in finished:
                fulfilled.append(contract)
            elif contract.spawns:
                self.statuses[contract.id] = "pending"

        while True:
            due = [
                contract.id
                for contract in fulfilled
                if self.statuses[contract.id] == "pending" and not self.obstacles(contract)
            ]
            if not due:
                return
            for name in due:
                self.statuses[name] = "passed"

    def _can_start(self, contract: Contract) -> bool:
        for name in contract.depends_on:
            if self.statuses[name] != "passed":
                return False
        if contract.spawns in self.halted:
            return False
        return self.unavailable.keys().isdisjoint(contract.needs)

    def _unpassed_dependencies(self, contract: Contract) -> list[str]:
        return [name for name in contract.depends_on if self.statuses[name] != "passed"]

    def _describe_activity(self) -> str:
        activity = f"{len(self.ready):,} ready"
        if self.held:
            claims = [f"{name} by {state.agent}" for name, state in self.held.items()]
            activity += f"; claimed: {some(claims, 4)}"
        return activity

    def _find_stuck(self) -> list[str]:
        """The contracts that hold up the rest, escalated ones first."""
        escalated = [name for name, status in self.statuses.items() if status == "escalated"]
        waiting = [name for name, status in self.statuses.items() if status == "waiting"]
        next_in_line = [
            name
            for name, contract in self.chain.contracts.items()
            if self.statuses[name] in _CLAIMABLE and not self._unpassed_dependencies(contract)
        ]
        return escalated + waiting + next_in_line


def criteria_key(contract: Contract) -> str | None:
    """Identify what a contract asks for. A pass holds only while this stays the same."""
    if contract.spawns:
        return f"chain {contract.spawns}"
    if contract.path:
        return f"{contract.gate.key} path {contract.path}"
    return contract.gate.key


def _has_lapsed(state: ContractState, contract: Contract) -> bool:
    if state.criteria != criteria_key(contract):
        return True
    return explain_lapse(contract.gate, state.best_score, state.deliverables) is not None


def _describe_claim(state: ContractState, status: ContractStatus) -> str:
    action = "being evaluated for" if status == "evaluating" else "claimed by"
    expiry = format_second(state.expires or "")
    return f"is {action} {state.agent} until {expiry} UTC"
