"""What `review` returns."""

from typing import Literal, TypedDict

from syncd.base.replies.core import Diagnostic, Status, Value
from syncd.base.replies.cover import Unwalked, Waived
from syncd.base.replies.evals import Breach, Comparison, Iteration, Run, TriggerScores
from syncd.base.replies.forges import Posted
from syncd.base.replies.graphs import Graph
from syncd.base.replies.instructions import LoadChange


class Detail(TypedDict):
    text: str
    diff: str | None


class Change(TypedDict):
    """A change to a definition, or to the configuration.

    `broken` has errors at HEAD. In a `graph`, a step is `new` or `changed`.
    """

    kind: str
    name: str
    file: str
    change: Literal["added", "removed", "changed", "renamed", "broken", "mended"]
    description: str
    details: list[Detail]
    affects: list[str]
    graph: Graph | None


class Weakening(TypedDict):
    kind: str
    name: str
    text: str
    diff: str | None


class Slide(TypedDict):
    """A fall over several merges: the pass rates from the commit `since` up to HEAD."""

    since: str
    pass_rates: list[float]


class SuiteReview(TypedDict):
    """One suite's results on both sides of a review.

    `before` and `after` are the iterations of the merge base and of HEAD. `failing` has the first
    20 at HEAD.
    """

    suite: str
    affected: bool
    before: Iteration | None
    after: Iteration | None
    stale: str | None
    unverified: bool
    failing: list[Run]
    breaches: list[Breach]
    slide: Slide | None
    triggers: TriggerScores | None  # At HEAD.
    triggers_before: TriggerScores | None


class GateEvidence(TypedDict):
    """How a step did on one criterion. `quotes` are what a judge cited from the work."""

    criterion: str
    description: str
    passed: bool | None
    feedback: str
    quotes: list[str]


class StepReview(TypedDict):
    """A step that a walk has reached, over all its finished visits.

    `outcome` is the last one, `accepted` if a person let it pass, or the walk's status where the
    walk got no further. `evidence` is from its gate's last `evaluation`.
    """

    step: str
    outcome: str
    tries: int
    seconds: float | None
    agents: list[str]
    report: dict[str, Value]
    evaluation: str | None
    evidence: list[GateEvidence]


class WalkReview(TypedDict):
    """A walk of the branch. Under `require`, it `covers` files, or has a `fault` and cannot."""

    id: str
    project: str
    path: str
    status: Status
    step: str | None
    why: str
    author: str
    time: str
    failures: int
    unverified: bool
    covers: list[str]
    fault: str | None
    steps: list[StepReview]


class Recheck(TypedDict):
    """A criterion that is marked `recheck`, and how it does at HEAD.

    `values` are those of the walk's state that it names. A contract has no `walk`.
    """

    path: str
    step: str
    walk: str | None
    criterion: str
    description: str
    values: dict[str, Value]
    status: Literal["passed", "failed", "error", "not_run"]
    evidence: str | None


class GateReview(TypedDict):
    """The latest evaluation of a contract or a step."""

    path: str
    step: str
    evaluation: str
    number: int
    passed: bool | None
    summary: str
    unverified: bool


class Untested(TypedDict):
    """A change to a definition that no suite exercises.

    `suites` test the definition, but are not given the changed `parts`. With none, it has no suite.
    `is_guidance` says that one of them tests its instructions, and lacks text that an agent gets.
    """

    kind: str
    name: str
    parts: list[str]
    suites: list[str]
    is_guidance: bool


class StrayPin(TypedDict):
    """Definitions that a walk or a chain was pinned to, and that neither the base nor HEAD has.

    A chain has no `walk`. `differs` names those that HEAD has otherwise, as KIND:NAME, and is None
    if the snapshot is redacted or missing. `weakened` is what they ask less than HEAD's.
    """

    path: str
    project: str
    walk: str | None
    snapshot: str
    time: str
    differs: list[str] | None
    weakened: list[Weakening]


class Override(TypedDict):
    """Something that a person did by hand. The kind `approval` is a sign-off that was planned."""

    kind: str
    what: str
    reason: str | None
    author: str
    time: str


class Review(TypedDict):
    """What a branch changed, weakened and measured.

    `stale` suites lack results at HEAD, and `missing` ones at the merge base. `failed` is what of
    `fail_on` holds.
    """

    verdict: Literal["worse", "attention", "better", "clear"]
    failed: list[str]
    base: str
    merge_base: str
    head: str
    changes: list[Change]
    diagnostics: list[Diagnostic]
    loaded: list[LoadChange]
    suites: dict[str, Comparison]
    results: list[SuiteReview]
    stale: list[str]
    missing: list[str]
    weakened: list[Weakening]
    untested: list[Untested]
    unwalked: list[Unwalked]
    waived: list[Waived]
    walks: list[WalkReview]
    rechecks: list[Recheck]
    stray_pins: list[StrayPin]
    gates: list[GateReview]
    overrides: list[Override]
    scorecard: str | None
    comment: Posted | None
