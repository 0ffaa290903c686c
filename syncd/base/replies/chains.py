"""What the operations on chains and gates return."""

from typing import Any, Literal, NotRequired, TypedDict

ContractStatus = Literal[
    "pending", "evaluating", "passed", "failed", "rework", "escalated", "waiting"
]


class CriterionResult(TypedDict):
    """How one criterion of a gate came out.

    A `required` one fails its gate by itself. `passed` is None until it is decided.
    """

    criterion_id: str
    criterion_text: str
    method: str
    required: bool
    weight: float
    passed: bool | None
    score: float | None
    feedback: str
    evidence: list[str]


class Evaluation(TypedDict):
    """A gate's verdict. `passed` is None while it waits for a person."""

    id: str
    number: int
    passed: bool | None
    score: float
    threshold: float
    model: str | None
    summary: str
    rework_instructions: str | None
    criteria_results: list[CriterionResult]


class Foundation(TypedDict):
    """A commit that a contract builds on, and whether this worktree and this clone have it."""

    contract: str
    commit: str
    present: bool
    fetched: bool


class Claim(TypedDict):
    """The contract that a reply is about.

    If it names a path, its holder's reply is about that walk, and has its `chain` and its `brief`.
    """

    id: str
    status: ContractStatus
    agent: str | None
    expires: str | None
    failures: int
    max_retries: int
    commit: str | None
    builds_on: list[Foundation]
    chain: NotRequired[str]
    brief: NotRequired[dict[str, Any]]


class ContractSummary(TypedDict):
    id: str
    description: str
    status: ContractStatus
    agent: str | None
    why: str


class ChainSummary(TypedDict):
    """Where a chain stands.

    `contracts` are those that are claimed, or that have failed or need a person.
    """

    chain: str
    status: str
    passed: int
    total: int
    ready: int
    outdated: bool
    contracts: list[ContractSummary]


class CoverageRow(TypedDict):
    """One row of a specification's coverage.

    `verified` is what a check gives at HEAD, with --verify.
    """

    requirement: str | None
    title: str | None
    priority: str | None
    criterion: str | None
    description: str | None
    method: str | None
    contract: str | None
    status: ContractStatus | None
    verdict: Literal["passed", "failed", "waiting", "overridden", "not evaluated", "uncovered"]
    evidence: str | None
    evaluation: str | None
    commit: str | None
    verified: Literal["passed", "failed", "error"] | None


class Coverage(TypedDict):
    """How much of a specification its chain has delivered.

    A requirement is met when all its rows, and its children, have passed.
    """

    chain: str
    status: str
    specification: str | None
    requirements: int
    met: list[str]
    rows: list[CoverageRow]


class PlannedChain(TypedDict):
    chain: str
    file: str
    contracts: list[str]
    text: str
    written: bool
