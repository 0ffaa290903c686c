"""Read the records of chains, contracts and evaluations from the index, as typed values."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from syncd.base.replies.core import Conflict
from syncd.storage.index.chains.lines import describe_conflict
from syncd.storage.index.chains.views import JOIN_EVALUATION
from syncd.storage.index.database import Database
from syncd.storage.records.chain_records import ChainRecord, ContractRecord, EvaluationRecord

if TYPE_CHECKING:
    from syncd.core.engine.chain import ContractState

# Two clones that pin a chain to the same definitions do not conflict.
_CONFLICTS = """
SELECT l.line, l.id, coalesce(h.record, c.record), r.author, r.time, r.body
FROM _chain_lines l JOIN records r USING (id)
LEFT JOIN _contract_heads h USING (line)
LEFT JOIN _chain_heads c USING (line)
WHERE l.lost = 1
  AND NOT EXISTS (SELECT 1 FROM _chain_lines later WHERE later.previous = l.id)
  AND (c.line IS NULL OR c.snapshot != l.snapshot)
  AND NOT (h.line IS NOT NULL AND h.criteria LIKE 'chain %')
ORDER BY r.time DESC, l.id"""

# "0" is the character after "/", so the range holds the lines of a chain's contracts.
_OF_LINE = """
_chain_lines WHERE (line = ?1 OR (line > ?1 || '/' AND line < ?1 || '0')) AND NOT +lost"""

_HISTORY = f"""
records WHERE id IN (SELECT id FROM {_OF_LINE} ORDER BY +id DESC LIMIT ?2 OFFSET ?3)
ORDER BY id DESC"""

_CONTRACT_STATES = f"""
SELECT
  h.contract, h.status, h.agent, h.worktree, h.expires, h.criteria, h.work, h.feedback IS NOT NULL,
  e.best_score, judged.deliverables
FROM _contract_heads h {JOIN_EVALUATION}
WHERE h.chain = ?"""

_LATER_IN_WORKTREE = """
SELECT 1 FROM _contract_heads h JOIN records r ON r.id = h.record
WHERE h.worktree = ? AND json_extract(r.body, ?) > ?"""

_LOST_IN_WORKTREE = """
_chain_lines l JOIN records r USING (id)
WHERE l.lost = 1 AND json_extract(r.body, '$.worktree') = ? ORDER BY +l.id DESC LIMIT 1"""

_CHAIN_HEAD = "_chain_heads h JOIN records r ON r.id = h.record WHERE line = ?"
_CONTRACT_HEAD = "_contract_heads h JOIN records r ON r.id = h.record WHERE line = ?"
_EVALUATIONS = "_evaluations JOIN records r USING (id)"


class OpenClaim(NamedTuple):
    chain: str
    contract: str
    expires: str


class Spawner(NamedTuple):
    """A contract that is done by another chain."""

    chain: str
    contract: str


class ChainRecords:
    """The part of the records index that is about chains and gates."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def started(self) -> list[str]:
        """List the chains that have ever started."""
        return self._database.column("SELECT line FROM _chain_heads ORDER BY line")

    def is_stopped(self, chain: str) -> bool:
        return bool(self._database.value("SELECT stopped FROM _chain_heads WHERE line = ?", chain))

    def pinned_snapshot(self, chain: str) -> str | None:
        """Return the snapshot that a chain is pinned to, or None if it has not started."""
        sql = "SELECT snapshot FROM _chain_heads WHERE line = ?"
        snapshot: str | None = self._database.value(sql, chain)
        return snapshot

    def was_ever_pinned(self, chain: str, snapshot: str) -> bool:
        sql = "SELECT snapshot FROM _chain_lines WHERE line = ?"
        return snapshot in self._database.column(sql, chain)

    def chain_head(self, chain: str) -> ChainRecord | None:
        """Return a chain's last record, or None if it has not started."""
        stored = self._database.body(_CHAIN_HEAD, chain)
        return ChainRecord.from_json(stored) if stored else None

    def contract_head(self, chain: str, contract: str) -> ContractRecord:
        """Return a contract's last record, or a blank one if it has none."""
        stored = self._database.body(_CONTRACT_HEAD, f"{chain}/{contract}")
        if stored is None:
            return ContractRecord.blank(chain, contract)
        return ContractRecord.from_json(stored)

    def contract_states(self, chain: str) -> "dict[str, ContractState]":
        """Summarise each contract's last record. In a large chain, decoding them all is slow."""
        from syncd.core.engine.chain import ContractState  # A walk does without it.

        cursor = self._database.run(_CONTRACT_STATES, chain)
        cursor.row_factory = None
        return {
            contract: ContractState._make([*fields, deliverables and json.loads(deliverables)])
            for contract, *fields, deliverables in cursor
        }

    def open_claims(self, worktree: str) -> list[OpenClaim]:
        """List a worktree's claims that nothing has ended, latest first. Some may have expired."""
        sql = """
            SELECT chain, contract, expires FROM _contract_heads
            WHERE worktree = ? AND expires > '' ORDER BY record DESC"""
        return [OpenClaim(*row) for row in self._database.rows(sql, worktree)]

    def list_walking_claims(self, worktree: str) -> list[ContractRecord]:
        """List a worktree's claims that have a walk, and that nothing has ended, latest first."""
        heads = [
            self.contract_head(each.chain, each.contract) for each in self.open_claims(worktree)
        ]
        return [head for head in heads if head.walk]

    def find_lost_claim(self, worktree: str) -> ContractRecord | None:
        """Return a worktree's last record of a contract that lost to another clone's."""
        stored = self._database.body(_LOST_IN_WORKTREE, worktree)
        return ContractRecord.from_json(stored) if stored else None

    def list_walk_ids(self, project: str | None, first: str | None) -> list[str]:
        """List a project's walks in order, from the walk `first` on."""
        sql = """
            SELECT walk FROM _lines WHERE project = ? AND +walk >= ? AND NOT +lost
            GROUP BY walk ORDER BY min(sequence)"""
        return self._database.column(sql, project, first)

    def has_later_claim(self, worktree: str, claimed: str | None) -> bool:
        """Return whether a worktree has claimed some contract since that time."""
        return bool(self._database.value(_LATER_IN_WORKTREE, worktree, "$.claimed", claimed))

    def has_later_walk(self, worktree: str, walk: str) -> bool:
        """Return whether a worktree has begun to walk some contract since that walk."""
        return bool(self._database.value(_LATER_IN_WORKTREE, worktree, "$.walk", walk))

    def was_handed_in(self, commit: str, *, apart_from: str) -> bool:
        """Return whether a commit is the work of any contract but CHAIN/CONTRACT."""
        sql = "SELECT 1 FROM _contract_heads WHERE work = ? AND line != ?"
        return bool(self._database.value(sql, commit, apart_from))

    def find_claiming_chains(self, worktree: str | None, contract: str) -> list[str]:
        """List the chains where `worktree` (None for any) was the last to claim this contract.

        Those where the claim is open come first.
        """
        sql = """
            SELECT chain FROM _contract_heads
            WHERE contract = ? AND worktree = coalesce(?, worktree)
            ORDER BY expires IS NULL, record DESC"""
        return self._database.column(sql, contract, worktree)

    def spawners(self, chain: str) -> list[Spawner]:
        """List the contracts of started chains that spawn this chain."""
        sql = """
            SELECT line, contract FROM _pinned_contracts JOIN _chain_heads USING (snapshot)
            WHERE spawns = ? ORDER BY line"""
        return [Spawner(*row) for row in self._database.rows(sql, chain)]

    def list_records(
        self, line: str, limit: int = -1, offset: int = 0
    ) -> list[ChainRecord | ContractRecord]:
        """List the records of CHAIN/CONTRACT, or of CHAIN and its contracts, newest first.

        By default there is no limit.
        """
        return list(map(_decode, self._database.bodies(_HISTORY, line, limit, offset)))

    def count_records(self, line: str) -> int:
        return int(self._database.value(f"SELECT count(*) FROM {_OF_LINE}", line))

    def find_evaluation(self, name: str | None) -> EvaluationRecord | None:
        stored = self._database.body(f"{_EVALUATIONS} WHERE id = ?", name)
        return EvaluationRecord.from_json(stored) if stored else None

    def find_evaluation_by_suffix(self, suffix: str) -> EvaluationRecord | None:
        """Return the evaluation whose id ends in `suffix`, if there is exactly one."""
        clause = f"{_EVALUATIONS} WHERE substr(id, -length(?1)) = ?1 LIMIT 2"
        matches = self._database.bodies(clause, suffix)
        return EvaluationRecord.from_json(matches[0]) if len(matches) == 1 else None

    def find_latest_evaluation(self, walk: str, step: str) -> EvaluationRecord | None:
        clause = f"{_EVALUATIONS} WHERE line = ? ORDER BY id DESC LIMIT 1"
        stored = self._database.body(clause, f"{walk}/{step}")
        return EvaluationRecord.from_json(stored) if stored else None

    def count_evaluations(self, walk_or_chain: str, step: str) -> int:
        """Count the times that a gate ran. A person's decision on a run is not another."""
        sql = "SELECT count(*) FROM _evaluations WHERE line = ? AND replaces IS NULL"
        return int(self._database.value(sql, f"{walk_or_chain}/{step}"))

    def conflicts(self) -> list[Conflict]:
        return [describe_conflict(row) for row in self._database.rows(_CONFLICTS)]


def _decode(stored: dict[str, Any]) -> ChainRecord | ContractRecord:
    if stored["type"] == "chain":
        return ChainRecord.from_json(stored)
    return ContractRecord.from_json(stored)
