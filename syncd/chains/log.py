"""Add records to chains and their contracts, while the lock is held."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from syncd.base.canonical import digest
from syncd.chains.holder import is_claim_open
from syncd.core.definitions.chains.model import Contract
from syncd.core.engine.chain import criteria_key
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path_or_chain
from syncd.storage.records.chain_records import ChainRecord, ContractRecord, EvaluationRecord
from syncd.storage.records.journal import Journal
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.snapshots import encode_chain_snapshot
from syncd.storage.records.summaries import summarise


class ChainLog:
    """The records and snapshots that one command adds. They are committed together."""

    def __init__(self, checkout: Checkout, journal: Journal) -> None:
        self.journal = journal
        self.records: list[ChainRecord | ContractRecord | EvaluationRecord | ProjectRecord] = []
        self.blobs: list[bytes] = []
        self._checkout = checkout
        self._chains = checkout.records().chains

    @property
    def commit_message(self) -> str:
        last = self.records[-1]
        assert isinstance(last, ChainRecord | ContractRecord)  # Any other is followed by one.
        return f"{last.chain}: {summarise(last)}"

    def contract_head(self, chain: str, contract: str) -> ContractRecord:
        """Return a contract's last committed record, or a blank one."""
        return self._chains.contract_head(chain, contract)

    def is_still_open(self, claim: ContractRecord) -> bool:
        """Return whether nothing has ended a claim or taken it over since it was read."""
        return is_claim_open(self.contract_head(claim.chain, claim.contract), claim.visit)

    def pin(self, chain: str, *, worktree: bool = False) -> str | None:
        """Pin a chain to its present definitions. Return the snapshot, or None if it had that."""
        documents = read_path_or_chain(self._checkout.definitions(worktree), chain)
        content = encode_chain_snapshot(*documents)
        snapshot = digest(content)
        is_same = snapshot == self._chains.pinned_snapshot(chain)
        if is_same and self._checkout.records().chain(snapshot) is not None:
            return None
        self.blobs.append(content)
        self.records.append(self._draft_chain_record(chain, snapshot))
        return snapshot

    def stop(self, chain: str, reason: str | None) -> None:
        self._add_to_pinned_chain(chain, stopped=True, reason=reason or None)

    def resume(self, chain: str) -> None:
        self._add_to_pinned_chain(chain)

    def add_task(self, chain: str, task: str) -> None:
        """Record what `syncd run` was asked to do in a chain that is under way."""
        self._add_to_pinned_chain(chain, task=task)

    def draft(self, chain: str, contract: str, event: str) -> ContractRecord:
        """Return a contract's next record, with its state carried on from the last."""
        head = self.contract_head(chain, contract)
        return head.replace(
            **self.journal.draft("contract"),
            previous=head.id or None,
            sequence=head.sequence + 1,
            event=event,
            extra={},  # What this release does not know may have been true of that event alone.
        )

    def add(self, chain: str, contract: str, event: str, **changes: Any) -> None:
        """Record an event of a contract. `changes` are fields of `ContractRecord`."""
        self.records.append(self.draft(chain, contract, event).replace(**changes))

    def add_release(self, claim: ContractRecord) -> None:
        """End a claim without using a retry."""
        status = "failed" if claim.feedback else "pending"
        self.add(claim.chain, claim.contract, "release", status=status, expires=None)

    def add_pass(self, chain: str, contract: Contract, event: str, **changes: Any) -> None:
        record = self.draft(chain, contract.id, event).replace(**changes)
        passed = record.replace(
            status="passed",
            passes=record.passes + 1,
            expires=None,
            feedback=None,
            criteria=criteria_key(contract),
        )
        self.records.append(passed)

    def add_failure(
        self, chain: str, contract: Contract, event: str, feedback: str | None, **changes: Any
    ) -> None:
        record = self.draft(chain, contract.id, event).replace(**changes)
        failures = record.failures + 1
        failed = record.replace(
            status="escalated" if failures > contract.max_retries else "failed",
            failures=failures,
            expires=None,
            feedback=feedback,
        )
        self.records.append(failed)

    def add_verdict(
        self, contract: Contract, evaluation: EvaluationRecord, event: str, **changes: Any
    ) -> None:
        """Record an evaluation, and what its verdict means for the contract."""
        chain = evaluation.path
        self.records.append(evaluation)
        changes |= {"evaluation": evaluation.id, "criteria": criteria_key(contract)}
        if evaluation.status == "passed":
            self.add_pass(chain, contract, event, **changes)
        elif evaluation.status == "failed":
            self.add_failure(chain, contract, event, evaluation.rework_instructions, **changes)
        else:
            self.add(chain, contract.id, event, status="waiting", expires=None, **changes)

    def _add_to_pinned_chain(self, chain: str, **changes: Any) -> None:
        snapshot = str(self._chains.pinned_snapshot(chain))
        self.records.append(self._draft_chain_record(chain, snapshot).replace(**changes))

    def _draft_chain_record(self, chain: str, snapshot: str) -> ChainRecord:
        head = self._chains.chain_head(chain)
        return ChainRecord(
            **self.journal.draft("chain"),
            chain=chain,
            previous=head.id if head else None,
            sequence=head.sequence + 1 if head else 1,
            snapshot=snapshot,
        )


@contextmanager
def append_to_chain(checkout: Checkout) -> Iterator[ChainLog]:
    """Take the lock, and commit what the block adds. If the block raises, nothing is recorded."""
    with checkout.journal() as journal:
        log = ChainLog(checkout, journal)
        yield log
        if log.records:
            journal.append(log.commit_message, log.records, log.blobs)
