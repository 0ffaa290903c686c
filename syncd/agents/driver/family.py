"""A chain together with those that it spawns: which contracts are ready, and what they build on."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.agents.driver.course import RUN_AGAIN, Halt
from syncd.agents.driver.prompt import History, Note
from syncd.base.hints import Call, Hint, Option
from syncd.base.wording import some
from syncd.chains.start import start_chain
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord

_ALL = -1
_EVENT_WORDS = {
    "evaluate": "a try of it was handed in, and did not pass",
    "fail": "a try of it failed",
    "release": "a try of it was cut short, and its edits may still be there",
    "reject": "a person rejected it",
    "retry": "a person gave it new tries",
}


class Job(NamedTuple):
    """A contract of a chain, with the contracts that spawn that chain, the outermost first."""

    loaded: LoadedChain
    contract: Contract
    spawners: tuple["Job", ...]

    @property
    def chain(self) -> str:
        return self.loaded.name

    @property
    def label(self) -> str:
        return f"{self.chain}/{self.contract.id}"

    @property
    def status(self) -> str:
        return self.loaded.state.statuses[self.contract.id]

    @property
    def has_passed(self) -> bool:
        return self.status == "passed"

    @property
    def agent(self) -> str | None:
        """The agent that it names, or else that its nearest spawner names."""
        named = [job.contract.agent for job in (*self.spawners, self) if job.contract.agent]
        return named[-1] if named else None

    @property
    def is_ready(self) -> bool:
        return all(job.contract.id in job.loaded.state.ready for job in (*self.spawners, self))


class Family:
    """Each method reads the records anew."""

    def __init__(self, checkout: Checkout, name: str) -> None:
        self.name = name
        self._checkout = checkout

    def list_chains(self) -> list[str]:
        names = (job.chain for leaf in self.list_jobs() for job in (*leaf.spawners, leaf))
        return sorted({self.name, *names})

    def list_jobs(self) -> list[Job]:
        """List the contracts that an agent does, which are those that spawn no chain."""
        return list(self._list_below(self.name, ()))

    def list_ready(self) -> Iterator[Job]:
        """Yield the contracts that can be claimed, and start the chain of each."""
        for job in self.list_jobs():
            if job.is_ready:
                for each in (*job.spawners, job):
                    self.start(each.chain)
                yield job

    def start(self, chain: str) -> None:
        """Start a chain that never has. One that a person stopped stays so."""
        if self._checkout.records().chains.pinned_snapshot(chain) is None:
            start_chain(
                self._checkout,
                chain,
                refresh=False,
                worktree=False,
                has_reason=False,
                as_agent=True,
            )

    def find_foundations(self, job: Job) -> dict[str, str]:
        """Map to their commits the contracts that one depends on, and its own last try."""
        commits = self._find_work([*self._list_needed(job), job])
        for label, commit in commits.items():
            if not self._checkout.store.has(commit):
                why = f"{job.label} builds on {commit[:10]} of {label}, which this clone lacks"
                by_hand = Hint("if it was squashed, do this one with ", Call("claim", job.label))
                raise Halt("blocked", why, Hint(f"fetch it, and {RUN_AGAIN}; ", by_hand))
        return commits

    def find_all_work(self) -> dict[str, str]:
        """Map each contract to its commit, if this clone has that."""
        commits = self._find_work(self.list_jobs())
        lacking = [label for label in commits if not self._checkout.store.has(commits[label])]
        if lacking:
            self._checkout.warn(f"this clone lacks the work of {some(lacking)}; merge that too")
        return {label: commit for label, commit in commits.items() if label not in lacking}

    def read_history(self, job: Job) -> History:
        """Collect the notes of the contracts that one depends on, and of its own earlier tries."""
        chains = self._checkout.records().chains
        notes = [
            Note(f"{each.label} passed", chains.contract_head(each.chain, each.contract.id).note)
            for each in self._list_needed(job)
        ]
        evaluation = None
        for record in reversed(chains.list_records(job.label, _ALL)):
            if isinstance(record, ContractRecord) and record.event in _EVENT_WORDS:
                text = None if record.event == "release" else record.note
                notes.append(Note(_EVENT_WORDS[record.event], text))
                evaluation = record.evaluation or evaluation
        return History(notes, chains.find_evaluation(evaluation))

    def explain_standstill(self) -> Halt:
        """Say why no contract is ready, in a chain that is not complete."""
        jobs = [job for job in self.list_jobs() if not job.has_passed]
        escalated = [job.label for job in jobs if job.status == "escalated"]
        if escalated:
            retry = Call("resolve", escalated[0], retry=True, reason="TEXT")
            hint = Hint(retry, " gives it new tries, and ", Option("accept"), " lets it pass")
            why = f"{some(escalated, 3)} failed more often than max_retries allows"
            return Halt("escalated", why, Hint(hint, f"; then {RUN_AGAIN}"))
        waiting = [job.label for job in jobs if job.status == "waiting"]
        if waiting:
            accept = Call("resolve", waiting[0], accept=True, reason="TEXT")
            hint = Hint("look at the work, and decide with ", accept, " or ", Option("reject"))
            why = f"{some(waiting, 3)} waits for a person's verdict"
            return Halt("waiting", why, Hint(hint, f"; then {RUN_AGAIN}"))
        reasons = [
            f"{job.label} {job.loaded.state.why(job.contract.id)}"
            for leaf in jobs
            for job in (*leaf.spawners, leaf)
            if job.contract.id not in job.loaded.state.ready
        ]
        why = some(list(dict.fromkeys(reasons)), 3)
        return Halt("waiting", why, f"once that has changed, {RUN_AGAIN}")

    def _list_below(self, name: str, spawners: tuple[Job, ...]) -> Iterator[Job]:
        loaded = load_chain(self._checkout, name)
        lineage = [name, *(job.chain for job in spawners)]
        for contract in loaded.definition.contracts.values():
            job = Job(loaded, contract, spawners)
            if contract.spawns is None:
                yield job
            elif contract.spawns not in lineage:
                yield from self._list_below(contract.spawns, (*spawners, job))

    def _list_needed(self, job: Job) -> list[Job]:
        """List all that a contract or its spawners depend on, however indirectly."""
        needed: list[Job] = []
        for each in (*self._list_outer_spawners(), *job.spawners, job):
            contracts = each.loaded.definition.contracts
            names = list(each.contract.depends_on)
            for name in names:  # It grows as this runs.
                names += [other for other in contracts[name].depends_on if other not in names]
            for name in names:
                dependency = each._replace(contract=contracts[name])
                spawns = dependency.contract.spawns
                needed += self._list_below(spawns, (dependency,)) if spawns else [dependency]
        return needed

    def _list_outer_spawners(self) -> list[Job]:
        """List the contracts of other chains that spawn the one that is being run."""
        jobs = []
        for spawner in self._checkout.records().chains.spawners(self.name):
            loaded = load_chain(self._checkout, spawner.chain)
            jobs.append(Job(loaded, loaded.require_contract(spawner.contract), ()))
        return jobs

    def _find_work(self, jobs: list[Job]) -> dict[str, str]:
        chains = self._checkout.records().chains
        commits = {job.label: chains.contract_head(job.chain, job.contract.id).work for job in jobs}
        return {label: commit for label, commit in commits.items() if commit}
