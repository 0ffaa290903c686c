"""The records of chains, of their contracts, and of gates' evaluations.

Any clone may have written them, so no field is stricter than `schemas/logbook.schema.json`.
"""

from typing import Any, Literal, Self, cast

from syncd.base.replies.chains import ContractStatus, CriterionResult, Evaluation
from syncd.storage.records.layout import FORMAT
from syncd.storage.records.record import Record
from syncd.storage.records.stored import Stored

Number = int | float  # `float` alone would read 1 as 1.0, and replies repeat what was stored.


class ChainRecord(Record):
    """A chain was pinned to a snapshot of its definitions, stopped, or let go on."""

    chain: str
    previous: str | None
    sequence: int
    snapshot: str
    stopped: bool = False
    reason: str | None = None
    task: str | None = None  # What `syncd run` was asked to do.


class ContractRecord(Record):
    """One event of a contract, with the contract's whole state after it."""

    chain: str
    contract: str
    previous: str | None
    sequence: int
    event: str
    status: ContractStatus
    passes: int
    failures: int
    agent: str | None
    worktree: str | None
    lease: int | None  # In seconds.
    expires: str | None  # None once the claim has been ended.
    visit: str | None
    claimed: str | None  # When.
    base: str | None  # The commit that the work began at.
    work: str | None  # The commit that was last handed in.
    criteria: str | None  # The key of the criteria that the last verdict was on.
    evaluation: str | None
    note: str | None
    feedback: str | None
    rework_started_at: str | None
    original_completion_at: str | None
    transcript: str | None = None  # Of the conversation that last claimed it.
    walk: str | None = None  # The first of `worktree`'s walks for this work, if it names a path.
    synced: bool = False  # Its walk's steps renew it on the remote, where it was claimed.

    @classmethod
    def blank(cls, chain: str, contract: str) -> Self:
        """Return the state of a contract before its first record. It is never stored."""
        return cls(
            format=FORMAT,
            id="",
            type="contract",
            time="",
            author="",
            branch=None,
            commit=None,
            chain=chain,
            contract=contract,
            previous=None,
            sequence=0,
            event="",
            status="pending",
            passes=0,
            failures=0,
            agent=None,
            worktree=None,
            lease=None,
            expires=None,
            visit=None,
            claimed=None,
            base=None,
            work=None,
            criteria=None,
            evaluation=None,
            note=None,
            feedback=None,
            rework_started_at=None,
            original_completion_at=None,
        )

    @property
    def label(self) -> str:
        return f"{self.chain}/{self.contract}"

    @property
    def working_status(self) -> ContractStatus:
        """The status that the contract has while an agent works on it."""
        return "rework" if self.feedback else "pending"


class StoredCriterionResult(Stored):
    """How the work did on one criterion. `passed` is None until that is decided."""

    criterion_id: str
    criterion_text: str
    method: str
    required: bool
    weight: Number
    passed: bool | None
    score: Number | None
    feedback: str
    evidence: list[str]

    def to_reply(self) -> CriterionResult:
        return cast(CriterionResult, self.to_json())


class StoredDeliverables(Stored):
    """Which work a gate evaluated. Its text is kept apart, as a transcript."""

    base: str | None
    commit: str | None
    files: dict[str, Any]  # The blob id of each file, or None if it was deleted.
    transcript: str | None


class EvaluationRecord(Record):
    """A gate's verdict on a step of a walk, or on a contract.

    For a contract, `path` and `project` are its chain, `step` is its id, and `walk` is None.
    """

    path: str
    step: str
    project: str
    walk: str | None
    snapshot: str
    specification: str | None
    status: Literal["passed", "failed", "waiting"]
    score: Number
    summary: str
    rework_instructions: str | None
    threshold: Number
    model: str | None
    criteria_results: list[StoredCriterionResult]
    started_at: str
    deliverables: StoredDeliverables
    replaces: str | None  # The evaluation that waited for the person who decided this one.
    number: int

    @property
    def passed(self) -> bool | None:
        """Whether the work passed, or None while it waits for a person."""
        return None if self.status == "waiting" else self.status == "passed"

    def find_result(self, criterion: str) -> StoredCriterionResult | None:
        for result in self.criteria_results:
            if result.criterion_id == criterion:
                return result
        return None

    def to_reply(self) -> Evaluation:
        return Evaluation(
            passed=self.passed,
            id=self.id,
            number=self.number,
            score=self.score,
            threshold=self.threshold,
            model=self.model,
            summary=self.summary,
            rework_instructions=self.rework_instructions,
            criteria_results=[result.to_reply() for result in self.criteria_results],
        )
