"""The records that one act adds to a chain, while the lock is held."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from syncd.base.canonical import digest
from syncd.base.replies.chains import ContractStatus
from syncd.chains.status import load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.core.engine.chain import demand_of
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import any_path_documents
from syncd.storage.records.journal import Journal, Record
from syncd.storage.records.snapshots import encode_chain_snapshot
from syncd.storage.records.summaries import summarise
from syncd.walks.log import link_to

_BLANK: dict[str, Any] = {"status": "pending", "passes": 0, "failures": 0} | dict.fromkeys(
    (
        *(
            "agent",
            "worktree",
            "lease",
            "expires",
            "visit",
            "claimed",
            "base",
            "work",
            "criteria",
            "evaluation",
        ),
        *("note", "feedback", "rework_started_at", "original_completion_at"),
    )
)


class ChainLog:
    def __init__(self, checkout: Checkout, journal: Journal) -> None:
        self.journal = journal
        self.records: list[Record] = []
        self.blobs: list[bytes] = []
        self._checkout = checkout
        self._chains = checkout.records().chains

    @property
    def message(self) -> str:
        return f"{self.records[-1]['chain']}: {summarise(self.records[-1])}"

    def head(self, chain: str, contract: str) -> Record:
        return _BLANK | (self._chains.head(chain, contract) or {})

    def pin(self, chain: str, worktree: bool = False) -> None:
        """To the definitions as they are now, unless it is already."""
        content = encode_chain_snapshot(
            *any_path_documents(self._checkout.definitions(worktree), chain)
        )
        head, name = self._chains.head(chain), digest(content)
        if not head or head["snapshot"] != name or self._checkout.records().chain(name) is None:
            self.blobs.append(content)
            self.mark(chain, name)

    def mark(self, chain: str, snapshot: str, **facts: Any) -> None:
        named = {"chain": chain, **link_to(self._chains.head(chain)), "snapshot": snapshot}
        self.records.append(self.journal.draft("chain") | named | facts)

    def add(self, chain: str, contract: str, event: str, **changes: Any) -> Record:
        head = self._chains.head(chain, contract)
        kept = {key: (head or _BLANK).get(key) for key in _BLANK}
        named = {"chain": chain, "contract": contract, **link_to(head), "event": event}
        self.records.append(self.journal.draft("contract") | named | kept | changes)
        return self.records[-1]

    def add_pass(self, chain: str, contract: Contract, event: str, **changes: Any) -> None:
        passes = self.head(chain, contract.id)["passes"] + 1
        ended = {
            "status": "passed",
            "passes": passes,
            "expires": None,
            "feedback": None,
            "criteria": demand_of(contract),
        }
        self.add(chain, contract.id, event, **ended | changes)

    def add_failure(
        self, chain: str, contract: Contract, event: str, feedback: str, **changes: Any
    ) -> None:
        failures = self.head(chain, contract.id)["failures"] + 1
        status: ContractStatus = "escalated" if failures > contract.max_retries else "failed"
        self.add(
            chain,
            contract.id,
            event,
            status=status,
            failures=failures,
            expires=None,
            feedback=feedback,
            **changes,
        )


@contextmanager
def append_to_chain(checkout: Checkout) -> Iterator[ChainLog]:
    """What is added is committed on leaving the block. If the block raises, nothing is."""
    with checkout.journal() as journal:
        added = ChainLog(checkout, journal)
        yield added
        if added.records:
            journal.append(added.message, added.records, added.blobs)


def settle_spawners(checkout: Checkout, chain: str) -> None:
    """Records that each contract that waited for this chain has passed or is open again, and so on upward."""
    waiting, seen = [chain], set()
    while waiting:
        name = waiting.pop()
        seen.add(name)
        for parent, _ in checkout.records().chains.spawners(name):
            with append_to_chain(checkout) as added:
                board = load_chain(checkout, parent).board
                for one in (one for one in board.chain.contracts.values() if one.spawns):
                    stand, has_passed = board.stand(one.id), board.statuses[one.id] == "passed"
                    if has_passed and stand.criteria != demand_of(one):
                        added.add_pass(parent, one, "pass")
                    elif stand.status == "passed" and not has_passed:
                        added.add(parent, one.id, "reopen", status="pending", criteria=None)
            waiting += [parent] * (parent not in seen)
