"""Where each contract of a chain stands at one moment, and which may be claimed."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

from syncd.base.replies.chains import ContractStatus
from syncd.base.replies.core import Status
from syncd.base.wording import counted, some
from syncd.core.definitions.chains.model import Chain, Contract

WORKED_ON = ("pending", "rework", "evaluating")
NEEDS_A_PERSON = ("escalated", "waiting")


class Stand(NamedTuple):
    """What a contract's last record says."""

    status: ContractStatus = "pending"
    agent: str | None = None
    worktree: str | None = None
    expires: str | None = None
    criteria: str | None = None
    work: str | None = None
    has_feedback: bool = False


_UNTOUCHED = Stand()


class ChainState:
    """`unavailable` are external dependencies, with words for each. `finished` and `halted` are spawned chains."""

    def __init__(
        self,
        chain: Chain,
        stands: Mapping[str, Stand],
        unavailable: Mapping[str, str],
        finished: Collection[str],
        now: str,
        is_stopped: bool = False,
        halted: Collection[str] = (),
    ) -> None:
        self.chain = chain
        self.is_stopped = is_stopped
        self.halted = halted
        self.stands = stands
        self.unavailable = unavailable
        self.held = {
            name: one
            for name, one in stands.items()
            if name in chain.contracts and (one.expires or "") > now
        }
        self.statuses = {
            name: self._recorded(name, contract) for name, contract in chain.contracts.items()
        }
        spawners = [one for one in chain.contracts.values() if one.spawns]
        self.statuses.update({one.id: "pending" for one in spawners if one.spawns not in finished})
        spawning = [one for one in spawners if one.spawns in finished]
        # The last pass of a spawned chain may have come from another clone, with nobody here to record what follows.
        while due := [
            one
            for one in spawning
            if self.statuses[one.id] == "pending" and not self.obstacles(one)
        ]:
            self.statuses.update(dict.fromkeys((one.id for one in due), "passed"))

    @cached_property
    def ready(self) -> list[str]:
        if self.is_stopped:
            return []
        statuses, contracts = self.statuses, self.chain.contracts
        return [
            name
            for name, status in statuses.items()
            if status in ("pending", "failed")
            and name not in self.held
            and self._is_clear(contracts[name])
        ]

    @cached_property
    def passed(self) -> int:
        return list(self.statuses.values()).count("passed")

    @cached_property
    def overall(self) -> tuple[Status, str]:
        total = len(self.statuses)
        done = f"{self.passed:,} of {counted(total, 'contract')} passed"
        if self.is_stopped:
            return "stopped", f"{done}; a person stopped it"
        if self.passed == total:
            return (
                "completed",
                f"all of its {counted(total, 'contract')} passed"
                if total > 1
                else "its contract passed",
            )
        if self.ready or self.held:
            claimed = some([f"{name} by {one.agent}" for name, one in self.held.items()], 4)
            return "active", f"{done}; {len(self.ready):,} ready" + f"; claimed: {claimed}" * bool(
                claimed
            )
        stuck = sorted(
            (name for name, status in self.statuses.items() if status in NEEDS_A_PERSON),
            key=self.statuses.__getitem__,
        )
        stuck += (
            one.id
            for one in self.chain.contracts.values()
            if self.statuses[one.id] in ("pending", "failed") and not self._unpassed(one)
        )
        status: Status = "escalated" if self.statuses[stuck[0]] == "escalated" else "waiting"
        return status, f"{done}; " + some([f"{name} {self.why(name)}" for name in stuck], 3)

    def stand(self, name: str) -> Stand:
        return self.stands.get(name, _UNTOUCHED)

    def obstacles(self, contract: Contract) -> list[str]:
        waited_for = [f"{name} to pass" for name in self._unpassed(contract)]
        return waited_for + [
            self.unavailable[name] for name in contract.needs if name in self.unavailable
        ]

    def why(self, name: str) -> str:
        """Goes on from the contract's name."""
        status, contract = self.statuses[name], self.chain.contracts[name]
        if held := self.held.get(name):
            doing = "being evaluated for" if status == "evaluating" else "claimed by"
            return (
                f"is {doing} {held.agent} until {(held.expires or '')[:19].replace('T', ' ')} UTC"
            )
        if status == "passed":
            return "has passed"
        if status in NEEDS_A_PERSON:
            return (
                "is escalated, and needs a person"
                if status == "escalated"
                else "waits for a person's verdict"
            )
        if self.is_stopped:
            return "is in a chain that was stopped"
        if obstacles := self.obstacles(contract):
            return f"waits for {some(obstacles, 4)}"
        if contract.spawns:
            return f"waits for the chain {contract.spawns}" + ", which was stopped" * (
                contract.spawns in self.halted
            )
        return "has failed, and is ready for rework" if status == "failed" else "is ready"

    def _is_clear(self, contract: Contract) -> bool:
        for name in contract.depends_on:
            if self.statuses[name] != "passed":
                return False
        return (
            self.unavailable.keys().isdisjoint(contract.needs)
            and contract.spawns not in self.halted
        )

    def _unpassed(self, contract: Contract) -> list[str]:
        return [name for name in contract.depends_on if self.statuses[name] != "passed"]

    def _recorded(self, name: str, contract: Contract) -> ContractStatus:
        stand = self.stands.get(name)
        if stand is None:
            return "pending"
        if stand.status in ("passed", "waiting") and stand.criteria != demand_of(contract):
            # With nothing left to ask, a pass stands.
            return (
                "passed" if stand.status == "passed" and demand_of(contract) is None else "pending"
            )
        if stand.status in WORKED_ON and name not in self.held:
            return "failed" if stand.has_feedback else "pending"
        return stand.status


def demand_of(contract: Contract) -> str | None:
    """What a pass is a pass of."""
    return f"chain {contract.spawns}" if contract.spawns else contract.gate.key
