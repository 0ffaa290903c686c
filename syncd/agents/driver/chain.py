"""Runs a chain: several contracts at once, each in a worktree of its own."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from syncd.agents.driver.agents import Agents
from syncd.agents.driver.chain_tree import ChainTree, Node
from syncd.agents.driver.contract_walk import ContractWalk, require_ready_to_walk
from syncd.agents.driver.hints import RUN_AGAIN
from syncd.agents.driver.plain_contract import PlainContract, describe_status
from syncd.agents.driver.prompt import write_prompt
from syncd.agents.driver.runnable import Attempt, AttemptHandler, RunEnd, hold_run
from syncd.agents.driver.task import RunRequest, choose_chain_task, record_chain_task
from syncd.agents.driver.worktrees import WHOLE_CHAIN, Worktree
from syncd.base.actor import acting_as
from syncd.base.assignment import Assignment
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.core import Position
from syncd.base.wording import some_files
from syncd.chains.claim import claim
from syncd.chains.holder import is_claim_open
from syncd.chains.log import append_to_chain
from syncd.chains.position import chain_position
from syncd.chains.status import load_chain
from syncd.core.definitions.state import keep_project_keys
from syncd.repo.checkout import Checkout
from syncd.storage.git.status import list_status
from syncd.storage.records.clock import now
from syncd.storage.records.transcripts import conversation_reference
from syncd.walks.project import Project

# Short enough that the claims of a run that was killed soon go to others.
LEASE_SECONDS = 900
_RENEWALS_PER_LEASE = 3


@contextmanager
def open_chain(checkout: Checkout, agents: Agents, request: RunRequest) -> Iterator["ChainRun"]:
    """Start a chain or take it up, and tidy its worktrees away afterwards."""
    if request.given:
        hint = Hint("leave ", Option("set"), " out")
        raise Refusal(Code.IS_A_CHAIN, f"{request.path} is a chain, and has no state", hint)
    tree = ChainTree(checkout, request.path)
    with ExitStack() as stack:
        for name in tree.list_chains():
            stack.enter_context(hold_run(checkout.location, f"the chain {name}"))
        task = choose_chain_task(checkout, request)
        for node in tree.list_nodes():
            if node.has_passed:
                continue
            if node.contract.path:
                require_ready_to_walk(checkout, agents, node)
            else:
                agents.choose(checkout, node.label, node.agent, node.contract.gate)
        tree.start(request.path)
        record_chain_task(checkout, request.path, task)

        runnable = ChainRun(checkout, agents, tree, task)
        stack.callback(runnable.tidy)
        runnable.tidy()  # After a run that was killed.
        yield runnable


class ChainRun:
    def __init__(
        self, checkout: Checkout, agents: Agents, tree: ChainTree, task: str | None
    ) -> None:
        self.task = task
        self._checkout = checkout
        self._agents = agents
        self._tree = tree
        self._worktrees: dict[tuple[str, str], Worktree] = {}
        self._renewed: dict[str, float] = {}  # When, by actor.
        self._walks: dict[str, ContractWalk] = {}  # By project, while the run holds their claims.
        self._halted: dict[str, RunEnd] = {}  # Why each of these contracts' walks cannot go on.
        head = checkout.store.head().commit
        assert head is not None  # The chain is defined there.
        self._head = head
        uncommitted = sorted(list_status(checkout.location))
        if uncommitted and not all(node.has_passed for node in tree.list_nodes()):
            checkout.warn(f"the contracts begin at HEAD, without {some_files(uncommitted)}")

    def begin_attempt(self, running: Sequence[Attempt]) -> Attempt | None:
        while True:  # Each round begins or ends a walk, and a contract has only so many tries.
            idle = [walk for walk in self._walks.values() if not walk.is_among(running)]
            if idle:
                attempt = self._go_on(idle[0])
                if attempt:
                    return attempt
                continue
            claimed = self._claim_next(running)
            if not isinstance(claimed, ContractWalk):
                return claimed
            self._walks[claimed.worktree.project] = claimed
            self._renewed[claimed.claim.actor] = time.monotonic()

    def keep_open(self, attempt: Attempt) -> None:
        walk = self._walks.get(attempt.assignment.project)
        assignment = walk.claim if walk else attempt.assignment
        if time.monotonic() - self._renewed[assignment.actor] < LEASE_SECONDS / _RENEWALS_PER_LEASE:
            return
        self._renewed[assignment.actor] = time.monotonic()
        with acting_as(assignment.actor), append_to_chain(self._checkout) as log:
            head = log.contract_head(assignment.project, assignment.step)
            if is_claim_open(head, assignment.visit):
                log.add(head.chain, head.contract, "renew", expires=now(LEASE_SECONDS))

    def find_handler(self, attempt: Attempt) -> AttemptHandler:
        assignment = attempt.assignment
        if assignment.project in self._walks:
            return self._walks[assignment.project]
        worktree = self._get_worktree(assignment.project, assignment.step)
        return PlainContract(self._checkout, worktree, self._agents.runtime.mask)

    def conclude(self) -> RunEnd | None:
        for walk in list(self._walks.values()):
            self._leave(walk)
        chain = load_chain(self._checkout, self._tree.name)
        if chain.status == "completed":
            return RunEnd("completed", f"{chain.name} is complete", self._gather())
        if chain.status == "stopped":
            hint = Hint(Call("start", chain.name), f" lets it go on; then {RUN_AGAIN}")
            return RunEnd("stopped", f"a person stopped {chain.name}", hint)
        if self._list_ready():
            return None
        ends = list(self._halted.values())
        for other in ends[1:]:
            self._checkout.warn(Hint(f"{other.why}; ", other.hint))
        return ends[0] if ends else self._tree.explain_standstill()

    def find_position(self) -> Position:
        return chain_position(self._checkout, self._tree.name)

    def list_branches(self) -> list[str]:
        return [worktree.branch for worktree in self._list_worktrees() if worktree.tip]

    def tidy(self) -> None:
        """Give back this clone's claims, and remove the worktrees and the branches with no work."""
        for worktree in self._list_worktrees():
            worktree.release_claims()
            if self._is_being_walked(worktree):
                worktree.close()
                continue
            worktree.remove()
            worktree.drop_branch(kept_in=self._head)

    def _is_being_walked(self, worktree: Worktree) -> bool:
        """Return whether a walk needs its worktree, for the next run or for a person's step."""
        is_unfinished = Project(self._checkout, worktree.project).walk is not None
        return is_unfinished and not self._checkout.records().chains.is_stopped(self._tree.name)

    def _list_ready(self) -> list[Node]:
        return [node for node in self._tree.list_ready() if node.label not in self._halted]

    def _claim_next(self, running: Sequence[Attempt]) -> Attempt | ContractWalk | None:
        # A contract that has just failed is ready, while its conversation may still be ending.
        busy = {attempt.label for attempt in running}
        busy.update(walk.node.label for walk in self._walks.values())
        for node in self._list_ready():
            if node.label in busy:
                continue
            try:
                return self._take(node)
            except Refusal as refusal:
                if refusal.code != Code.ALREADY_CLAIMED:
                    raise
        return None

    def _go_on(self, walk: ContractWalk) -> Attempt | None:
        """Begin the next step of a contract's walk. With none to begin, hand it in or leave it."""
        label = walk.node.label
        try:
            if walk.is_complete:
                self._hand_in(walk)
            elif not self._checkout.records().chains.is_stopped(walk.node.chain):
                attempt = walk.begin_attempt()
                if attempt:
                    return attempt
                raise walk.run.conclude() or RunEnd("stopped", "its walk was moved", RUN_AGAIN)
        except RunEnd as end:
            # Other contracts need not wait for the person that this one needs.
            hint = Hint(f"in {walk.worktree.folder}, ", end.hint)
            self._halted[label] = RunEnd(end.ending, f"in {label}, {end.why}", hint)
        finally:
            walk.worktree.pass_on_warnings()
        self._leave(walk)
        if self._find_status(walk.node) == "passed":
            walk.worktree.remove()
        return None

    def _find_status(self, node: Node) -> str:
        return load_chain(self._checkout, node.chain).state.statuses[node.contract.id]

    def _hand_in(self, walk: ContractWalk) -> None:
        status = walk.hand_in()
        if status != "passed":
            words = describe_status(status).words
            self._checkout.warn(f"after its walk, {walk.node.label} {words}")

    def _leave(self, walk: ContractWalk) -> None:
        """Give a contract back, if it is still held. Its walk stays where it is."""
        walk.worktree.release_claims()
        del self._walks[walk.worktree.project]

    def _take(self, node: Node) -> Attempt | ContractWalk:
        self._tree.start_chains(node)
        worktree = self._get_worktree(node.chain, node.contract.id)
        worktree.prepare({"HEAD": self._head} | self._tree.find_foundations(node))
        checkout = worktree.checkout
        if node.contract.path:
            history = self._tree.read_history(node)
            state = keep_project_keys(Project(self._checkout, None).state)
            return ContractWalk(
                self._agents, node, worktree, self.task, history, state, LEASE_SECONDS
            )
        self._agents.reload()
        agent, actor = self._agents.choose(checkout, node.label, node.agent, node.contract.gate)
        with acting_as(actor):
            position = claim(
                checkout,
                node.label,
                agent=actor,
                lease=LEASE_SECONDS,
                _transcript=conversation_reference(actor),
            )
        self._renewed[actor] = time.monotonic()

        visit = str(position["visit"])
        clone = checkout.location.common_dir
        assignment = Assignment(actor, node.chain, node.contract.id, visit, clone)
        prompt = write_prompt(self.task, position, assignment, self._tree.read_history(node))
        return Attempt(node.label, agent, assignment, worktree.folder, prompt)

    def _gather(self) -> Hint:
        """Merge the work of all contracts on one branch, and say what is left to do."""
        self.tidy()
        whole = self._get_worktree(self._tree.name, WHOLE_CHAIN)
        has_branches = bool(set(self.list_branches()) - {whole.branch})
        work = self._tree.find_all_work() if has_branches else {}
        if work:
            whole.prepare(work)
            whole.remove()
        tip = whole.tip
        if tip is None:
            return Hint("this run has no work to merge; ", Call("review"), " judges the branch")
        for worktree in self._list_worktrees():
            if worktree is not whole:
                worktree.drop_branch(kept_in=tip)
        verify = Call("coverage", self._tree.name, verify=True)
        return Hint(f"`git merge {whole.branch}` brings the work in; then check it with ", verify)

    def _get_worktree(self, chain: str, contract: str) -> Worktree:
        if (chain, contract) not in self._worktrees:
            self._worktrees[chain, contract] = Worktree(self._checkout, chain, contract)
        return self._worktrees[chain, contract]

    def _list_worktrees(self) -> list[Worktree]:
        """List every worktree that the chain may have, whether or not it is there."""
        whole = self._get_worktree(self._tree.name, WHOLE_CHAIN)
        nodes = self._tree.list_nodes()
        return [whole, *(self._get_worktree(node.chain, node.contract.id) for node in nodes)]
