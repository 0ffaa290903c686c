"""What the operations on evals return. These are the JSON of `--json`, key for key."""

from typing import Any, Literal, NotRequired, TypedDict

Measure = Literal["tokens", "cost", "judge_tokens", "judge_cost", "duration_ms"]


class Iteration(TypedDict):
    """One revision of a suite, and its figures so far.

    `finished` counts the cases that have run with no error. `tokens` and the four after it are
    sums over those, without the baseline. A cost is in US dollars, and None if any part is unknown.
    """

    suite: str
    number: int
    id: str
    short_id: str
    skill_version: str | None
    notes: str | None
    subject: str | None
    judge: str | None
    time: str
    author: str
    branch: str | None
    imported: bool
    deterministic: bool
    complete: bool
    cases: int
    finished: int
    errors: int
    cases_passed: int
    assertions_passed: int
    assertions_total: int
    pass_rate: float | None
    case_pass_rate: float | None
    baseline_pass_rate: float | None
    avg_tokens: float | None
    tokens: int | None
    cost: float | None
    judge_tokens: int | None
    judge_cost: float | None
    duration_ms: int | None


class Overruling(TypedDict):
    author: str
    time: str
    reason: str


class AssertionResult(TypedDict):
    """One assertion over a run's repeats. `passed` is None after an error."""

    text: str
    assertion: str  # The hash of what it tests.
    passed: bool | None
    pass_rate: float | None
    evidence: str
    quote: NotRequired[str]
    judge: NotRequired[str]
    overruled: NotRequired[Overruling]


class Run(TypedDict):
    run_id: str
    case: str
    category: str | None
    prompt: str | None
    definition: str | None
    question: str | None
    status: Literal["passed", "failed", "ungraded", "error", "incomplete", "pending"]
    pass_rate: float | None
    baseline_pass_rate: float | None
    repeats: int
    assertions_total: int
    assertion_results: list[AssertionResult]
    duration_ms: int | None
    token_count: int | None
    cost: float | None
    judge_tokens: int | None
    judge_cost: float | None
    transcript_ref: str | None
    error: str | None


class Attempt(TypedDict):
    """One output of a run, and its verdicts."""

    baseline: bool
    repeat: int
    status: Literal["passed", "failed", "ungraded", "error"]
    assertion_results: list[AssertionResult]
    duration_ms: int | None
    token_count: int | None
    cost: float | None
    judge_tokens: int | None
    judge_cost: float | None
    transcript_ref: str | None
    error: str | None


class ShownAttempt(Attempt):
    """An attempt with what its transcript holds. `output` is None if this clone lacks that."""

    output: str | None
    thinking: str | None
    files: list[str]
    removed: list[str]
    trajectory: dict[str, Any] | None  # In ATIF.


class Flip(TypedDict):
    text: str
    before: float
    after: float
    evidence: str


class CaseChange(TypedDict):
    case: str
    before: float
    after: float
    flipped: list[Flip]


class RepeatedCase(TypedDict):
    """A case that `eval --confirm` ran afresh on both sides, by those repeats alone."""

    case: str
    repeats: int
    before: float
    after: float
    assertions: list[Flip]
    verdict: Literal["better", "worse", "inconclusive"]


class Breach(TypedDict):
    """A limit of a suite that its results do not keep."""

    limit: Literal["min_pass_rate", "critical"]
    case: str | None
    message: str


class UsageChange(TypedDict):
    """What one attempt took on each side, as the mean of the `cases` that have it on both."""

    measure: Measure
    before: float
    after: float
    cases: int
    large_rise: bool


class Comparison(TypedDict):
    suite: str
    before: Iteration
    after: Iteration
    regressed: list[str]
    improved: list[str]
    redefined: list[str]
    added: list[str]
    removed: list[str]
    unscored: list[str]
    paired: int
    difference: float | None
    standard_error: float | None
    interval: list[float] | None
    verdict: Literal["better", "worse", "inconclusive"]
    changes: list[CaseChange]
    slipped: list[CaseChange]
    errored: list[str]
    proven_worse: list[str]
    repeated: list[RepeatedCase]
    usage: list[UsageChange]


class Planned(TypedDict):
    """A stale case: `run` makes a new output, and `grade` only grades one that is there."""

    case: str
    action: Literal["run", "grade"]
    why: str
    calls: int


class Trouble(TypedDict):
    """The error that kept a suite from running."""

    code: str
    message: str
    hint: str


class TriggerScores(TypedDict):
    """How a suite's trigger cases went. They are `tested` only with an agent as the subject.

    `scored` of the `cases` have a verdict. Precision is None if the skill was never chosen, and
    recall if no scored case should trigger it.
    """

    tested: bool
    cases: int
    scored: int
    precision: float | None
    recall: float | None


class Spend(TypedDict):
    """Calls that were answered. `tokens` or `cost` is None unless it is known for them all."""

    calls: int
    tokens: int | None
    cost: float | None


class Spent(TypedDict):
    """What one eval used, with the baseline and any repeats. A role that had no call is None."""

    subject: Spend | None
    judge: Spend | None


class SuiteResult(TypedDict):
    """What an eval did with one suite.

    `calls` is how many calls to models or to a command subject the stale cases need, and with
    `confirm` also those of the base and of the repeats. `selected` has the cases that were named.
    """

    suite: str
    selected: list[str]
    stale: list[Planned]
    carried_over: int
    calls: int
    spent: Spent
    iteration: Iteration | None
    runs: list[Run]
    comparison: Comparison | None
    breaches: list[Breach]
    triggers: TriggerScores | None
    error: Trouble | None


class Evaluated(TypedDict):
    """The reply of an eval.

    `ok` is false after an error, or where a suite is worse or breaks a limit.
    """

    ok: bool
    dry_run: bool
    suites: list[SuiteResult]


class Comment(TypedDict):
    id: str
    run: str
    author: str
    time: str
    comment: str
    assertion: str | None
    verdict: Literal["pass", "fail"] | None


class Failure(Run):
    """A run that failed, ended in an error or has feedback.

    `transcript` is a file to read, and `output` the start of the output, where this clone has them.
    """

    feedback: list[Comment]
    transcript: str | None
    output: str | None


class Failures(TypedDict):
    """A page of failing runs, and the same page of the other runs that have feedback."""

    suite: str
    iteration: Iteration
    current: bool
    total: int
    failures: list[Failure]
    total_commented: int
    commented: list[Failure]
    next_offset: int | None


class Disagreement(TypedDict):
    id: str
    assertion: str
    label: Literal["pass", "fail"]
    evidence: str


class Calibration(TypedDict):
    """How far verdicts agree with labels. A false pass is one that the label fails."""

    source: Literal["feedback", "recorded", "judge"]
    judge: str | None
    labels: int
    agreed: int
    false_passes: int
    false_fails: int
    kappa: float | None
    errors: list[str]
    disagreements: list[Disagreement]


class Approval(TypedDict):
    """A command or an endpoint that a definition names."""

    id: str
    kind: Literal["command", "endpoint"]
    what: str
    inputs: list[str]
    used_by: list[str]
    approved: bool
    changed: list[str]


class SuiteStanding(TypedDict):
    """A suite with stale cases: how many, of how many, and why."""

    suite: str
    stale: int
    cases: int
    why: str
