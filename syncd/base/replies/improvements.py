"""What `improve` and `prune` return. These are the JSON of `--json`, key for key."""

from typing import Literal, TypedDict

from syncd.base.replies.forges import Opened

Conclusion = Literal[
    "better", "not-better", "no-winner", "no-failures", "too-few-cases", "budget-spent"
]


class Measured(TypedDict):
    """Two texts on the same cases. The figures are of the `paired` cases, which have no error."""

    verdict: Literal["better", "worse", "inconclusive"]
    paired: int
    before: float | None
    after: float | None
    difference: float | None
    interval: list[float] | None
    confidence: float
    errors: list[str]
    harms: list[str]


class TriedCandidate(TypedDict):
    """One reply of the proposer. `pass_rate` is on the training cases, if it ran on them all."""

    number: int
    directive: str
    outcome: Literal["pending", "failed", "dropped", "kept"]
    why: str
    pass_rate: float | None
    text: str | None


class Improved(TypedDict):
    """How a search ended. `calls` and `cost` are what this command spent.

    `look` is the winner's place among the winners that were tested to replace these instructions.
    `looks` counts all that were ever tested on these cases.
    """

    suite: str
    ok: bool
    outcome: Conclusion
    reason: str | None
    proposal: str | None
    request: Opened | None
    held_out: list[str]
    candidates: list[TriedCandidate]
    winner: int | None
    pass_rate: float | None
    comparison: Measured | None
    look: int | None
    looks: int
    calls: int
    cost: float | None


class PrunedSection(TypedDict):
    """A section of the instructions. `comparison` goes from the text without it to the whole."""

    directive: str
    title: str
    tokens: int  # Estimated from its length.
    measured_tokens: float | None  # What it adds to an attempt, where the subject reports tokens.
    comparison: Measured | None
    error: str | None


class Pruned(TypedDict):
    suite: str
    ok: bool
    reason: str | None
    sections: list[PrunedSection]
    calls: int
    cost: float | None
