"""Takes one contract that names a path through its walk, in its worktree, and hands it in."""

import secrets
from collections.abc import Sequence

from syncd.agents.driver.agents import Agents
from syncd.agents.driver.chain_tree import Node
from syncd.agents.driver.copies import describe_undoing
from syncd.agents.driver.prompt import History, write_contract_task
from syncd.agents.driver.runnable import Attempt, Result
from syncd.agents.driver.walk import WalkRun, choose_step_agent
from syncd.agents.driver.worktrees import Worktree, describe_delivery
from syncd.base.actor import acting_as
from syncd.base.assignment import Assignment
from syncd.chains.claim import claim
from syncd.chains.submit import submit_contract
from syncd.chains.walked_work import WalkedWork
from syncd.core.definitions.state import State
from syncd.repo.checkout import Checkout
from syncd.storage.git.set_aside import set_aside
from syncd.storage.git.work_tree import inspect_work_tree
from syncd.storage.records.snapshots import decode_snapshot, encode_snapshot
from syncd.walks.project import Project


class ContractWalk:
    """The run holds the claim itself, as each step has a conversation of its own.

    Making one claims the contract, which starts its walk or takes it up.
    """

    def __init__(
        self,
        agents: Agents,
        node: Node,
        worktree: Worktree,
        task: str | None,
        history: History,
        state: State,
        lease: int,
    ) -> None:
        self.node = node
        self.worktree = worktree
        self._checkout = worktree.checkout
        holder = f"run/{secrets.token_hex(6)}"
        with acting_as(holder):
            position = claim(self._checkout, node.label, agent=holder, lease=lease, _state=state)
        head = self._checkout.records().chains.contract_head(node.chain, node.contract.id)
        clone = self._checkout.location.common_dir
        self.claim = Assignment(holder, node.chain, node.contract.id, str(head.visit), clone)

        walk = self._load_project().latest_walk
        assert walk is not None and position["contract"] is not None
        task = write_contract_task(task, node.label, position["contract"]["brief"], history)
        self.run = WalkRun(self._checkout, agents, worktree.project, walk.id, task, node.agent)

    @property
    def is_complete(self) -> bool:
        walk = self._load_project().latest_walk
        return walk is not None and walk.status == "completed"

    def begin_attempt(self) -> Attempt | None:
        attempt = self.run.begin_attempt([])
        return attempt._replace(label=f"{self.node.label}/{attempt.label}") if attempt else None

    def is_among(self, attempts: Sequence[Attempt]) -> bool:
        return any(attempt.assignment.project == self.worktree.project for attempt in attempts)

    def find_result(self, attempt: Attempt) -> Result | None:
        return self.run.find_result(attempt)

    def close_attempt(self, attempt: Attempt) -> None:
        self.run.close_attempt(attempt)
        if self.is_complete:
            # The run may end before the hand-in, and then commits all that is in the worktree.
            self._set_aside_unwalked_edits()
        self.worktree.pass_on_warnings()

    def fail_attempt(self, attempt: Attempt, note: str) -> None:
        self.run.fail_attempt(attempt, note)
        self.worktree.pass_on_warnings()

    def abandon_attempt(self, attempt: Attempt, reason: str) -> None:
        self.run.abandon_attempt(attempt, reason)
        self.worktree.pass_on_warnings()

    def hand_in(self) -> str:
        """Commit what the walk made, run the contract's gate, and return the contract's status."""
        node = self.node
        self._set_aside_unwalked_edits()
        self.worktree.commit(describe_delivery(node.label, node.contract))
        walk = self._load_project().latest_walk
        note = walk.last.note if walk and walk.last else None
        with acting_as(self.claim.actor):
            reply = submit_contract(
                self._checkout,
                node.chain,
                node.contract.id,
                "success",
                note,
                self.claim.visit,
                self.claim.actor,
            )
        assert reply["contract"] is not None
        return reply["contract"]["status"]

    def _set_aside_unwalked_edits(self) -> None:
        node = self.node
        store = self._checkout.store
        head = self._checkout.records().chains.contract_head(node.chain, node.contract.id)
        work = WalkedWork(self._checkout, node.loaded.definition, node.contract, head)
        edits = work.find_differences(inspect_work_tree(store))
        why = f"outside the steps of {node.label}"
        ref = f"refs/syncd/set-aside/{secrets.token_hex(6)}"
        put_back = set_aside(store, ref, edits, f"Changes {why}")
        if put_back:
            self._checkout.warn(describe_undoing(put_back, why, ref))

    def _load_project(self) -> Project:
        return Project(self._checkout, self.worktree.project)


def require_ready_to_walk(checkout: Checkout, agents: Agents, node: Node) -> None:
    """Refuse unless each step of a contract's path has an agent, and every gate can run."""
    name = str(node.contract.path)
    content = encode_snapshot(name, *node.loaded.definition.read_walked_path(name))
    snapshot = decode_snapshot(content)
    for step in snapshot.path.steps.values():
        choose_step_agent(checkout, agents, snapshot, step, node.agent)
    agents.require_gate(checkout, node.contract.gate)
