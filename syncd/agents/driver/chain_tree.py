"""A chain together with those that it spawns: which contracts are ready, and what they build on."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from syncd.agents.driver.hints import RUN_AGAIN, suggest_retry, suggest_verdict, then_run_again
from syncd.agents.driver.prompt import History, Note
from syncd.agents.driver.runnable import RunEnd
from syncd.agents.driver.worktrees import name_branch
from syncd.base.hints import Call, Hint
from syncd.base.wording import some
from syncd.chains.start import start_chain
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ContractRecord

_EVENT_WORDS = {
    "evaluate": "a try of it was handed in, and did not pass",
    "fail": "a try of it failed",
    "release": "a try of it was cut short, and its edits may still be there",
    "reject": "a person rejected it",
    "retry": "a person gave it new tries",
}


class Node(NamedTuple):
    """A contract in the tree, with the contracts that spawn that chain, the outermost first."""

    loaded: LoadedChain
    contract: Contract
    spawners: tuple["Node", ...]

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
        named = [node.contract.agent for node in (*self.spawners, self) if node.contract.agent]
        return named[-1] if named else None

    @property
    def is_ready(self) -> bool:
        return all(node.contract.id in node.loaded.state.ready for node in (*self.spawners, self))


class ChainTree:
    """Each method reads the records anew."""

    def __init__(self, checkout: Checkout, name: str) -> None:
        self.name = name
        self._checkout = checkout

    def list_chains(self) -> list[str]:
        names = (node.chain for leaf in self.list_nodes() for node in (*leaf.spawners, leaf))
        return sorted({self.name, *names})

    def list_nodes(self) -> list[Node]:
        """List the contracts that an agent does, which are those that spawn no chain."""
        return list(self._list_below(self.name, ()))

    def list_ready(self) -> list[Node]:
        """List the contracts that can be claimed once their chains are started."""
        return [node for node in self.list_nodes() if node.is_ready and not self._is_manual(node)]

    def start_chains(self, node: Node) -> None:
        """Start a contract's chain, and those above it."""
        for each in (*node.spawners, node):
            self.start(each.chain)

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

    def find_foundations(self, node: Node) -> dict[str, str]:
        """Map to their commits the contracts that one depends on, and its own last try."""
        commits = self._find_work([*self._list_needed(node), node])
        for label, commit in commits.items():
            if not self._checkout.store.has(commit):
                why = f"{node.label} builds on {commit[:10]} of {label}, which this clone lacks"
                by_hand = Hint("if it was squashed, do this one with ", Call("claim", node.label))
                raise RunEnd("blocked", why, Hint(f"fetch it, and {RUN_AGAIN}; ", by_hand))
        return commits

    def find_all_work(self) -> dict[str, str]:
        """Map each contract to its commit, if this clone has that."""
        commits = self._find_work(self.list_nodes())
        lacking = [label for label in commits if not self._checkout.store.has(commits[label])]
        if lacking:
            self._checkout.warn(f"this clone lacks the work of {some(lacking)}; merge that too")
        return {label: commit for label, commit in commits.items() if label not in lacking}

    def read_history(self, node: Node) -> History:
        """Collect the notes of the contracts that one depends on, and of its own earlier tries."""
        chains = self._checkout.records().chains
        notes = [
            Note(f"{each.label} passed", chains.contract_head(each.chain, each.contract.id).note)
            for each in self._list_needed(node)
        ]
        evaluation = None
        for record in reversed(chains.list_records(node.label)):
            if isinstance(record, ContractRecord) and record.event in _EVENT_WORDS:
                text = None if record.event == "release" else record.note
                notes.append(Note(_EVENT_WORDS[record.event], text))
                evaluation = record.evaluation or evaluation
        return History(notes, chains.find_evaluation(evaluation))

    def explain_standstill(self) -> RunEnd:
        """Say why no contract is ready, in a chain that is not complete."""
        nodes = [node for node in self.list_nodes() if not node.has_passed]
        escalated = [node.label for node in nodes if node.status == "escalated"]
        if escalated:
            why = f"{some(escalated, 3)} failed more often than max_retries allows"
            return RunEnd("escalated", why, then_run_again(suggest_retry(escalated[0])))
        waiting = [node.label for node in nodes if node.status == "waiting"]
        if waiting:
            why = f"{some(waiting, 3)} waits for a person's verdict"
            return RunEnd("waiting", why, then_run_again(suggest_verdict(waiting[0])))
        manual = [node.label for node in nodes if node.is_ready and self._is_manual(node)]
        if manual:
            why = f"{manual[0]} needs a person, as only one may invoke its directive"
            by_hand = Hint(Call("claim", manual[0]), " takes it")
            return RunEnd("waiting", why, then_run_again(by_hand))
        reasons = [
            f"{node.label} {node.loaded.state.why(node.contract.id)}"
            for leaf in nodes
            for node in (*leaf.spawners, leaf)
            if node.contract.id not in node.loaded.state.ready
        ]
        why = some(list(dict.fromkeys(reasons)), 3)
        return RunEnd("waiting", why, f"once that has changed, {RUN_AGAIN}")

    def _is_manual(self, node: Node) -> bool:
        directive = node.contract.directive
        return directive is not None and self._checkout.definitions().is_manual_only(directive)

    def _list_below(self, name: str, spawners: tuple[Node, ...]) -> Iterator[Node]:
        loaded = load_chain(self._checkout, name)
        lineage = [name, *(node.chain for node in spawners)]
        for contract in loaded.definition.contracts.values():
            node = Node(loaded, contract, spawners)
            if contract.spawns is None:
                yield node
            elif contract.spawns not in lineage:
                yield from self._list_below(contract.spawns, (*spawners, node))

    def _list_needed(self, node: Node) -> list[Node]:
        """List all that a contract or its spawners depend on, however indirectly.

        A person's claim lists only the direct ones, but a new worktree has to get them all.
        """
        needed: list[Node] = []
        for each in (*self._list_outer_spawners(), *node.spawners, node):
            contracts = each.loaded.definition.contracts
            for name in _list_dependencies(contracts, each.contract):
                dependency = each._replace(contract=contracts[name])
                spawns = dependency.contract.spawns
                needed += self._list_below(spawns, (dependency,)) if spawns else [dependency]
        return needed

    def _list_outer_spawners(self) -> list[Node]:
        """List the contracts of other chains that spawn the one that is being run."""
        nodes = []
        for spawner in self._checkout.records().chains.spawners(self.name):
            loaded = load_chain(self._checkout, spawner.chain)
            nodes.append(Node(loaded, loaded.require_contract(spawner.contract), ()))
        return nodes

    def _find_work(self, nodes: list[Node]) -> dict[str, str]:
        commits = {node.label: self._find_commit(node) for node in nodes}
        return {label: commit for label, commit in commits.items() if commit}

    def _find_commit(self, node: Node) -> str | None:
        """Return the commit that a contract handed in, or else what a person accepted of it."""
        store = self._checkout.store
        head = self._checkout.records().chains.contract_head(node.chain, node.contract.id)
        # A try that fails hands in nothing, and leaves its edits on the contract's branch.
        tip = store.ref(f"refs/heads/{name_branch(node.label)}")
        if head.event != "accept" or tip is None:
            return head.work
        if head.work is None or store.contains(tip, head.work):
            return tip
        return head.work


def _list_dependencies(contracts: Mapping[str, Contract], contract: Contract) -> list[str]:
    """List the contracts of its own chain that one depends on, the nearest first."""
    found: list[str] = []
    waiting = deque(contract.depends_on)
    while waiting:
        name = waiting.popleft()
        if name not in found:
            found.append(name)
            waiting.extend(contracts[name].depends_on)
    return found
