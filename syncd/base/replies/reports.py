"""What `report` and `blame` return. These are the JSON of `--json`, key for key."""

from typing import Literal, TypedDict

from syncd.base.replies.chains import Coverage
from syncd.base.replies.core import Outcome, Status
from syncd.base.replies.evals import Comment, Comparison, Flip, Iteration, Run
from syncd.base.replies.graphs import Graph, GraphCall, GraphEdge, GraphStep

CaseStatus = Literal["passed", "failed", "ungraded", "error", "incomplete", "pending", "absent"]


class CategoryTrend(TypedDict):
    """Each list has one entry for each of the suite's `iterations`."""

    category: str | None
    pass_rates: list[float | None]
    avg_tokens: list[float | None]


class CaseTrend(TypedDict):
    """One case over time.

    Two lists have an entry for each of the suite's `iterations`, and the third has the numbers of
    those that redefined the case.
    """

    case: str
    category: str | None
    statuses: list[CaseStatus]
    pass_rates: list[float | None]
    redefined: list[int]


class TranscriptPart(TypedDict):
    """One part of a transcript, as a report shows it.

    `omitted` counts the characters that were cut from the end of `text`.
    """

    name: str
    text: str
    omitted: int


class ReportedFailure(Run):
    """A failure with its transcript.

    `transcript` is empty if it was left out, or is not in this clone.
    """

    feedback: list[Comment]
    transcript: list[TranscriptPart]


class SuiteReport(TypedDict):
    """A suite's history and its present failures.

    `iteration` is the present one, which the failures are of. `comparison` holds it against the one
    before. `commented` has its other runs that have feedback.
    """

    suite: str
    iteration: Iteration
    current: bool
    comparison: Comparison | None
    total_iterations: int
    iterations: list[Iteration]
    categories: list[CategoryTrend]
    cases: list[CaseTrend]
    total_failures: int
    failures: list[ReportedFailure]
    total_commented: int
    commented: list[ReportedFailure]


class WalkedStep(TypedDict):
    """A step of a walk, with the outcome of its last visit."""

    step: str
    visits: int
    outcome: Outcome | None


class ReportedWalk(TypedDict):
    id: str
    project: str
    status: Status
    step: str | None
    why: str
    started_at: str
    ended_at: str | None
    steps: list[WalkedStep]


class StepStatistics(TypedDict):
    """How one step has gone in all the walks of its path.

    `visits` are the finished ones, in this many `walks`, of which `looped` had more than one.
    `stopped` walks ended at the step, and `unfinished` ones are at it now.
    """

    step: str
    visits: int
    failures: int
    walks: int
    looped: int
    median_seconds: float | None
    stopped: int
    unfinished: int


class PathReport(TypedDict):
    """A path and its walks.

    A step's status is that in the latest walk, and `visits` are over all. A path that HEAD lacks
    has no steps.
    """

    path: str
    description: str
    steps: list[GraphStep]
    edges: list[GraphEdge]
    calls: list[GraphCall]
    visits: dict[str, int]
    step_statistics: list[StepStatistics]
    total_walks: int
    walks: list[ReportedWalk]


class ChainReport(TypedDict):
    graph: Graph
    coverage: Coverage


class Report(TypedDict):
    repository: str
    commit: str | None
    transcripts: bool
    suites: list[SuiteReport]
    unevaluated: list[str]
    paths: list[PathReport]
    chains: list[ChainReport]


class BlamedChange(TypedDict):
    """One thing that changed between two iterations.

    `kind` is that of a definition, or `case` or `file`. `diff` is a unified diff, where prose
    changed.
    """

    kind: str
    name: str
    text: str
    diff: str | None


class Blame(TypedDict):
    """The iteration at which a case began to fail.

    `changes` is None where there are no two snapshots to compare, as with imported iterations.
    """

    suite: str
    case: str
    status: Literal["passing", "regressed", "redefined", "never_passed"]
    latest: Iteration
    last_passed: Iteration | None
    first_failed: Iteration | None
    run: Run
    passed_over: list[int]
    passes_elsewhere: list[int]
    brought_back_by: str | None
    flipped: list[Flip]
    changes: list[BlamedChange] | None
