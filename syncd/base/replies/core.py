"""What operations return. These are the JSON of `--json`, key for key."""

from typing import Any, Literal, NotRequired, TypedDict

from syncd.base.replies.chains import Claim, Evaluation
from syncd.base.replies.value import Value as Value

Outcome = Literal["success", "failure", "skip"]
Status = Literal["idle", "active", "waiting", "blocked", "escalated", "completed", "stopped"]


class TraceEvent(TypedDict):
    """One move of a walk that the proof found.

    `set` is a success's report, or what ended a wait.
    """

    step: str
    event: Literal[
        "success", "failure", "skip", "unmet", "wait", "arrive", "out_of_retries", "out_of_visits"
    ]
    set: dict[str, Value]
    unset: list[str]


class Diagnostic(TypedDict):
    code: str
    severity: Literal["error", "warning"]
    file: str
    line: int
    column: int
    end_column: int
    excerpt: str
    message: str
    hint: str
    step: str | None
    trace: list[TraceEvent] | None
    start_state: dict[str, Value] | None


class Findings(TypedDict):
    diagnostics: list[Diagnostic]
    errors: int
    warnings: int
    checked: dict[str, int]


class Option(TypedDict):
    """What the agent may turn to: a directive, or a path and the directive that it starts with."""

    directive: str
    description: str
    relation: str
    path: NotRequired[str]
    when: NotRequired[str]
    priority: NotRequired[int]
    holds: NotRequired[bool]
    needs: NotRequired[list[str]]


class Previous(TypedDict):
    step: str
    outcome: Outcome
    note: str | None
    evaluation: Evaluation | None


class Position(TypedDict):
    """Where a project stands, and what to do there."""

    project: str
    status: Status
    path: str | None
    step: str | None
    visit: str | None
    directive: dict[str, Any] | None
    report: dict[str, Any]
    why: str
    state: dict[str, Value]
    previous: Previous | None
    ready: list[str]
    contract: Claim | None
    options: list[Option]
    required: bool
    unmet: list[str]
    confirm: bool
    outdated: bool
    warnings: list[str]
    repeated: NotRequired[bool]


class ProjectState(TypedDict):
    project: str
    state: dict[str, Value]
    status: Status
    step: str | None
    unmet: list[str]


class Match(TypedDict):
    kind: str
    name: str
    description: str
    file: str
    manual_only: NotRequired[bool]  # Only `find` sets it.


class Shown(Match):
    definition: dict[str, Any]
    used_by: list[str]
    content: NotRequired[str]


class Event(TypedDict):
    """A commit that changed a definition, or a record of a project."""

    id: str
    time: str
    author: str
    summary: str
    transcript: NotRequired[str]  # The id of a conversation under `syncd run`.


class LastSync(TypedDict):
    time: str
    error: str | None


class DaemonStatus(TypedDict):
    running: bool
    pid: NotRequired[int]
    version: NotRequired[str]
    socket: NotRequired[str]
    requests: NotRequired[int]
    worktrees: NotRequired[dict[str, str | None]]
    sync_every: NotRequired[int | None]
    last_sync: NotRequired[LastSync | None]


class IndexStatus(TypedDict):
    commit: str | None
    branch: str | None
    counts: dict[str, int]
    left_out: list[str]
    errors: int
    records: int


class WalkSummary(TypedDict):
    project: str
    path: str
    status: Status
    step: str | None
    why: str
    outdated: bool
    time: str


class Conflict(TypedDict):
    """The last record of a line that lost to another clone's."""

    project: str
    record: str
    winner: str
    author: str
    time: str
    summary: str


class Synced(TypedDict):
    remote: str
    received: int
    sent: int
    push: Literal["results", "all", "none"]
    records: int
    conflicts: list[Conflict]


class Sharing(TypedDict):
    """Where records are shared, and whether any are unsent.

    `remote` is None in a clone that does not have it.
    """

    remote: str | None
    unsent: bool


class HookResult(TypedDict):
    hook: str
    action: Literal["installed", "present", "removed", "absent", "manual"]
    where: str
    line: NotRequired[str]


UserStepKind = Literal[
    "install", "trust-folder", "approve-server", "approve-hooks", "allow-tools", "change-setting"
]


class UserStep(TypedDict):
    """Something that a client needs, and that only its user can do."""

    client: str
    step: UserStepKind
    status: Literal["due", "unknown"]
    message: str


class SetUp(TypedDict):
    """What `init` did. Files are named from `top`, the top of the repository."""

    top: str
    root: str
    written: list[str]
    updated: list[str]
    removed: list[str]
    kept: list[str]
    left_alone: list[str]
    hooks: list[HookResult]
    user_steps: list[UserStep]
    instruction_files: list[str]  # those that `import instructions` would add


class Checkup(TypedDict):
    name: str
    status: Literal["ok", "warning", "problem"]
    message: str
    hint: str
