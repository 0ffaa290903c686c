"""Runs a chain: several contracts at once, each in a worktree of its own."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from syncd.agents.driver.copies import describe_undoing, name_aside_ref
from syncd.agents.driver.course import RUN_AGAIN, Halt, Result, Turn, hold_run
from syncd.agents.driver.crew import Crew
from syncd.agents.driver.family import Family, Job
from syncd.agents.driver.prompt import write_prompt
from syncd.agents.driver.task import Order, refuse_other_task
from syncd.agents.driver.worktrees import WHOLE_CHAIN, Worktree
from syncd.base.actor import acting_as
from syncd.base.assignment import Assignment
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.core import Position
from syncd.base.wording import printable, some
from syncd.chains.claim import claim
from syncd.chains.log import append_to_chain
from syncd.chains.position import chain_position
from syncd.chains.status import load_chain
from syncd.core.definitions.litter import is_by_product
from syncd.repo.checkout import Checkout
from syncd.storage.git import own_worktrees
from syncd.storage.git.status import list_status
from syncd.storage.records.chain_records import ChainRecord, ContractRecord
from syncd.storage.records.clock import now
from syncd.storage.records.transcripts import conversation_reference

# Short enough that the claims of a run that was killed soon go to others.
LEASE_SECONDS = 900
_RENEWALS_PER_LEASE = 3
_ALL = -1

_RESULTS = {
    "passed": Result("success", "passed"),
    "failed": Result("failure", "failed, and goes back for rework"),
    "escalated": Result("failure", "failed, and is escalated"),
    "waiting": Result("waiting", "handed in, for a person's verdict"),
}


@contextmanager
def open_chain(checkout: Checkout, crew: Crew, order: Order) -> Iterator["ChainCourse"]:
    """Start a chain or take it up, and tidy its worktrees away afterwards."""
    if order.given:
        hint = Hint("leave ", Option("set"), " out")
        raise Refusal(Code.IS_A_CHAIN, f"{order.path} is a chain, and has no state", hint)
    family = Family(checkout, order.path)
    with ExitStack() as stack:
        for name in family.list_chains():
            stack.enter_context(hold_run(checkout.location, f"the chain {name}"))
        task = _choose_task(checkout, order)
        for job in family.list_jobs():
            if not job.has_passed:
                crew.enlist(checkout, job.label, job.agent, job.contract.gate)
        family.start(order.path)
        _record_task(checkout, order.path, task)

        course = ChainCourse(checkout, crew, family, task)
        stack.callback(course.tidy)
        course.tidy()  # After a run that was killed.
        yield course


class ChainCourse:
    def __init__(self, checkout: Checkout, crew: Crew, family: Family, task: str | None) -> None:
        self.task = task
        self._checkout = checkout
        self._crew = crew
        self._family = family
        self._worktrees: dict[tuple[str, str], Worktree] = {}
        self._renewed: dict[str, float] = {}  # When, by actor.
        head = checkout.store.head().commit
        assert head is not None  # The chain is defined there.
        self._head = head
        uncommitted = sorted(map(printable, list_status(checkout.location)))
        if uncommitted and not all(job.has_passed for job in family.list_jobs()):
            checkout.warn(f"the contracts begin at HEAD, without {some(uncommitted, 3)}")

    def begin_turn(self, running: Sequence[Turn]) -> Turn | None:
        # A contract that has just failed is ready, while its conversation may still be ending.
        busy = {turn.label for turn in running}
        for job in self._family.list_ready():
            if job.label in busy:
                continue
            try:
                return self._take(job)
            except Refusal as refusal:
                if refusal.code != Code.ALREADY_CLAIMED:
                    raise
        return None

    def keep_open(self, turn: Turn) -> None:
        assignment = turn.assignment
        if time.monotonic() - self._renewed[assignment.actor] < LEASE_SECONDS / _RENEWALS_PER_LEASE:
            return
        self._renewed[assignment.actor] = time.monotonic()
        with acting_as(assignment.actor), append_to_chain(self._checkout) as log:
            head = log.contract_head(assignment.project, assignment.step)
            if _is_open(head, turn):
                log.add(head.chain, head.contract, "renew", expires=now(LEASE_SECONDS))

    def find_result(self, turn: Turn) -> Result | None:
        head = self._find_head(turn)
        if _is_open(head, turn):
            return None
        if head.visit != turn.assignment.visit or head.event == "release":
            return Result(None, "overtaken, as someone else ended its claim")
        return _RESULTS.get(head.status, _RESULTS["failed"])

    def close_turn(self, turn: Turn) -> None:
        head = self._find_head(turn)
        worktree = self._open_worktree(head.chain, head.contract)
        if head.visit == turn.assignment.visit and head.event != "release" and head.commit:
            # A failure hands in no work, but its record has the commit that it was reported at.
            self._set_aside_since(head.commit if head.event == "fail" else head.work, turn)
        if head.status != "failed":
            worktree.remove()

    def fail_turn(self, turn: Turn, note: str) -> None:
        assignment = turn.assignment
        note = self._crew.runtime.mask(note)
        feedback = "The last try ended without a report."
        with append_to_chain(self._checkout) as log:
            chain = load_chain(self._checkout, assignment.project)
            contract = chain.require_contract(assignment.step)
            if _is_open(log.contract_head(chain.name, contract.id), turn):
                log.add_failure(chain.name, contract, "fail", feedback, note=note, evaluation=None)

    def abandon_turn(self, turn: Turn, reason: str) -> None:
        self._release(self._open_worktree(turn.assignment.project, turn.assignment.step))

    def conclude(self) -> Halt | None:
        chain = load_chain(self._checkout, self._family.name)
        if chain.status == "completed":
            return Halt("completed", f"{chain.name} is complete", self._gather())
        if chain.status == "stopped":
            hint = Hint(Call("start", chain.name), f" lets it go on; then {RUN_AGAIN}")
            return Halt("stopped", f"a person stopped {chain.name}", hint)
        if any(self._family.list_ready()):
            return None
        return self._family.explain_standstill()

    def find_position(self) -> Position:
        return chain_position(self._checkout, self._family.name)

    def list_branches(self) -> list[str]:
        return [worktree.branch for worktree in self._list_worktrees() if worktree.tip]

    def tidy(self) -> None:
        """Give back this clone's claims, and remove the worktrees and the branches with no work."""
        for worktree in self._list_worktrees():
            self._release(worktree)
            worktree.remove()
            worktree.drop_branch(kept_in=self._head)

    def _take(self, job: Job) -> Turn:
        worktree = self._open_worktree(job.chain, job.contract.id)
        worktree.prepare({"HEAD": self._head} | self._family.find_foundations(job))
        checkout = worktree.checkout
        self._crew.reload()
        agent, actor = self._crew.enlist(checkout, job.label, job.agent, job.contract.gate)
        with acting_as(actor):
            position = claim(
                checkout,
                job.label,
                agent=actor,
                lease=LEASE_SECONDS,
                _transcript=conversation_reference(actor),
            )
        self._renewed[actor] = time.monotonic()

        visit = str(position["visit"])
        clone = checkout.location.common_dir
        assignment = Assignment(actor, job.chain, job.contract.id, visit, clone)
        prompt = write_prompt(self.task, position, assignment, self._family.read_history(job))
        return Turn(job.label, agent, assignment, worktree.folder, prompt)

    def _find_head(self, turn: Turn) -> ContractRecord:
        chains = self._checkout.records().chains
        return chains.contract_head(turn.assignment.project, turn.assignment.step)

    def _release(self, worktree: Worktree) -> None:
        """End a claim that a conversation in this worktree has left open. No retry is used."""
        for held in self._checkout.records().chains.open_claims(worktree.project):
            with append_to_chain(self._checkout) as log:
                head = log.contract_head(held.chain, held.contract)
                if head.worktree == worktree.project and head.expires:
                    status = "failed" if head.feedback else "pending"
                    log.add(head.chain, head.contract, "release", status=status, expires=None)

    def _set_aside_since(self, reported: str | None, turn: Turn) -> None:
        """Take a worktree back to the commit that was reported, and keep what came after it."""
        worktree = self._open_worktree(turn.assignment.project, turn.assignment.step)
        store = worktree.checkout.store
        why = f"after the report of {turn.label}"
        worktree.commit(f"Changes by {turn.assignment.actor} {why}")
        if reported is None or store.head().commit == reported:
            return
        changed = own_worktrees.list_changed(store.location, reported)
        edited = [file for file in changed if not is_by_product(file)]
        if edited:
            ref = name_aside_ref(turn.assignment)
            own_worktrees.keep_head(store.location, ref)
            self._checkout.warn(describe_undoing(edited, why, ref))
        own_worktrees.reset(store.location, reported)

    def _gather(self) -> Hint:
        """Merge the work of all contracts on one branch, and say what is left to do."""
        self.tidy()
        whole = self._open_worktree(self._family.name, WHOLE_CHAIN)
        if set(self.list_branches()) - {whole.branch}:
            whole.prepare(self._family.find_all_work())
            whole.remove()
        tip = whole.tip
        if tip is None:
            return Hint("this run has no work to merge; ", Call("review"), " judges the branch")
        for worktree in self._list_worktrees():
            if worktree is not whole:
                worktree.drop_branch(kept_in=tip)
        verify = Call("coverage", self._family.name, verify=True)
        return Hint(f"`git merge {whole.branch}` brings the work in; then check it with ", verify)

    def _open_worktree(self, chain: str, contract: str) -> Worktree:
        if (chain, contract) not in self._worktrees:
            self._worktrees[chain, contract] = Worktree(self._checkout, chain, contract)
        return self._worktrees[chain, contract]

    def _list_worktrees(self) -> list[Worktree]:
        """List every worktree that the chain may have, whether or not it is there."""
        self._open_worktree(self._family.name, WHOLE_CHAIN)
        for job in self._family.list_jobs():
            self._open_worktree(job.chain, job.contract.id)
        return list(self._worktrees.values())


def _is_open(head: ContractRecord, turn: Turn) -> bool:
    return head.visit == turn.assignment.visit and bool(head.expires)


def _list_chain_records(checkout: Checkout, chain: str) -> list[ChainRecord]:
    records = checkout.records().chains.list_records(chain, _ALL)
    return [record for record in records if isinstance(record, ChainRecord)]


def _choose_task(checkout: Checkout, order: Order) -> str | None:
    """Return the chain's task. It can change only once the chain is complete, or was stopped."""
    may_change = load_chain(checkout, order.path).status == "completed"
    for record in _list_chain_records(checkout, order.path):
        may_change = may_change or record.stopped
        if record.task is None:
            continue
        if order.task not in (None, record.task) and not may_change:
            raise refuse_other_task(order.path, record.task, Call("stop", project=order.path))
        return order.task or record.task
    return order.task


def _record_task(checkout: Checkout, chain: str, task: str | None) -> None:
    with append_to_chain(checkout) as log:
        tasks = [record.task for record in _list_chain_records(checkout, chain) if record.task]
        is_unfinished = load_chain(checkout, chain).status not in ("completed", "stopped")
        if task and is_unfinished and tasks[:1] != [task]:
            log.add_task(chain, task)
