"""The object that `syncd.open` gives."""

import builtins
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, cast

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.location import locate
from syncd.base.replies.chains import Coverage, PlannedChain
from syncd.base.replies.core import (
    Checkup,
    Event,
    Findings,
    HookResult,
    Match,
    Outcome,
    Overview,
    Position,
    ProjectState,
    SetUp,
    Shown,
    Synced,
    Value,
)
from syncd.base.replies.evals import Approval, Calibration, Comment, Comparison, Evaluated, Failures
from syncd.base.replies.graphs import Graph
from syncd.base.replies.imports import Imported
from syncd.base.replies.proposals import ProposalState, Proposed
from syncd.base.replies.redactions import Redaction
from syncd.base.replies.reports import Blame, Report
from syncd.base.replies.reviews import Review
from syncd.base.replies.triggers import Automation, Firing
from syncd.toolkit.arguments import checked
from syncd.toolkit.call import Caller


class Repository:
    """One worktree, with a method for each operation. Any number of threads may share it.

    A method returns what its command prints with `--json`, and raises a `SyncdError` where that prints an error.
    Definitions come from HEAD as it is at each call, or with `worktree=True` from the files. `project` defaults to
    SYNCD_PROJECT, and else to the worktree's own.
    """

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        folder = os.fsdecode(path)
        if "\0" in folder:
            raise UsageError(
                Code.NO_FOLDER,
                f"{folder!r} is not a folder",
                "name a folder inside a git repository",
            )
        self._caller = Caller(locate(folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"syncd.open({self._caller.location.top!r})"

    @property
    def path(self) -> Path:
        """The top of the worktree. File names in replies start from here."""
        return Path(self._caller.location.top)

    @property
    def warnings(self) -> builtins.list[str]:
        """The warnings of this thread's last operation, also if it raised."""
        return self._caller.warnings

    def close(self) -> None:
        """Lets go of the indexes and the daemon. Calls under way finish, and later ones are refused."""
        self._caller.close()

    @checked
    def start(
        self,
        path: str | None = None,
        *,
        set: Mapping[str, Value] | None = None,
        reason: str | None = None,
        refresh: bool = False,
        project: str | None = None,
        worktree: bool = False,
    ) -> Position:
        """Starts a walk of `path`, or of the best path that applies, with `set` as its input.

        Leaving an unfinished walk takes a `reason`. `refresh` pins the current walk anew and keeps its place.
        """
        return cast(
            Position,
            self._call(
                "start",
                path=path,
                set=set,
                reason=reason,
                refresh=refresh,
                project=project,
                worktree=worktree,
            ),
        )

    @checked
    def next(
        self,
        *,
        project: str | None = None,
        from_: str | None = None,
        confidence: float | None = None,
        worktree: bool = False,
    ) -> Position:
        """What to do now. With `from_`, what is on offer after that directive, with no path. Changes nothing."""
        return cast(
            Position,
            self._call(
                "next", project=project, from_=from_, confidence=confidence, worktree=worktree
            ),
        )

    @checked
    def done(
        self,
        step: str,
        *,
        set: Mapping[str, Value] | None = None,
        outcome: Outcome = "success",
        note: str | None = None,
        visit: str | None = None,
        project: str | None = None,
        agent: str | None = None,
    ) -> Position:
        """Finishes CHAIN/CONTRACT, or the current step with the report in `set`, and returns the next.

        `note` passes words to the next step. With the `visit` of the reply before, a repeated call is harmless.
        """
        return cast(
            Position,
            self._call(
                "done",
                step=step,
                set=set,
                outcome=outcome,
                note=note,
                visit=visit,
                project=project,
                agent=agent,
            ),
        )

    @checked
    def plan(
        self,
        specification: str,
        *,
        model: str | None = None,
        name: str | None = None,
        dry_run: bool = False,
    ) -> PlannedChain:
        """Writes a chain for a specification in the work tree. A `model` groups and orders the contracts."""
        return cast(
            PlannedChain,
            self._call(
                "plan", specification=specification, model=model, name=name, dry_run=dry_run
            ),
        )

    @checked
    def claim(
        self,
        chain: str,
        *,
        agent: str | None = None,
        lease: int | str = 3600,
        release: bool = False,
        sync: bool = False,
    ) -> Position:
        """Takes a ready contract of CHAIN, or CHAIN/CONTRACT, for `lease` seconds. Claiming it again renews that."""
        return cast(
            Position,
            self._call("claim", chain=chain, agent=agent, lease=lease, release=release, sync=sync),
        )

    @checked
    def resolve(
        self,
        step: str,
        decision: Literal["accept", "reject", "retry"],
        reason: str,
        *,
        set: Mapping[str, Value] | None = None,
        project: str | None = None,
    ) -> Position:
        """A person's decision on a step or CHAIN/CONTRACT that is escalated, or waits for their verdict."""
        return cast(
            Position,
            self._call(
                "resolve", step=step, decision=decision, reason=reason, set=set, project=project
            ),
        )

    @checked
    def coverage(self, chain: str, *, verify: bool = False) -> Coverage:
        """From each requirement to its criteria, contracts and evidence. `verify` runs every check again at HEAD."""
        return cast(Coverage, self._call("coverage", chain=chain, verify=verify))

    @checked
    def stop(self, *, reason: str | None = None, project: str | None = None) -> Position:
        """Ends the walk where it stands. Keys outside `project.` are dropped."""
        return cast(Position, self._call("stop", reason=reason, project=project))

    @checked
    def state(self, *, project: str | None = None) -> ProjectState:
        """A project's state."""
        return cast(ProjectState, self._call("state", project=project))

    @checked
    def set_state(
        self,
        set: Mapping[str, Value] | None = None,
        *,
        unset: Sequence[str] = (),
        project: str | None = None,
    ) -> ProjectState:
        """Sets and removes keys, in one record. A waiting or blocked walk moves on if that mends it."""
        return cast(ProjectState, self._call("set_state", set=set, unset=unset, project=project))

    @checked
    def status(self, *, project: str | None = None, worktree: bool = False) -> Overview:
        """The index, the daemon, unfinished walks, conflicts, and all that waits for a person."""
        return cast(Overview, self._call("status", project=project, worktree=worktree))

    @checked
    def list(self, kind: str, *, worktree: bool = False) -> builtins.list[dict[str, Any]]:
        """The directives, paths, helpers, suites, projects or walks."""
        return cast(list[dict[str, Any]], self._call("list", kind=kind, worktree=worktree))

    @checked
    def show(
        self,
        name: str,
        *,
        file: str | None = None,
        project: str | None = None,
        worktree: bool = False,
    ) -> Shown:
        """One definition, by NAME or KIND:NAME. With `file`, also the content of that file of its skill."""
        return cast(
            Shown, self._call("show", name=name, file=file, project=project, worktree=worktree)
        )

    @checked
    def find(
        self,
        text: str,
        *,
        kind: str | None = None,
        limit: int = 20,
        offset: int = 0,
        worktree: bool = False,
    ) -> builtins.list[Match]:
        """Searches names, keywords, descriptions and instructions. The best match is first."""
        return cast(
            list[Match],
            self._call("find", text=text, kind=kind, limit=limit, offset=offset, worktree=worktree),
        )

    @checked
    def log(self, name: str, *, limit: int = 50) -> builtins.list[Event]:
        """Newest first: the commits that changed a definition, or the records of a project (`project:NAME`)."""
        return cast(list[Event], self._call("log", name=name, limit=limit))

    @checked
    def graph(self, path: str, *, project: str | None = None, worktree: bool = False) -> Graph:
        """A path's steps and edges, and where the project stands on it."""
        return cast(Graph, self._call("graph", path=path, project=project, worktree=worktree))

    @checked
    def sql(
        self,
        query: str,
        parameters: Sequence[Value | None] | Mapping[str, Value | None] = (),
        *,
        limit: int = 10_000,
        offset: int = 0,
        timeout: float = 10,
        worktree: bool = False,
    ) -> builtins.list[dict[str, Any]]:
        """Runs one read-only query. A list fills its `?` marks, and a map its `:name` marks.

        Rows past `limit` are left off, with a warning. `timeout` is in seconds.
        """
        limits = {"limit": limit, "offset": offset, "timeout": timeout}
        return cast(
            list[dict[str, Any]],
            self._call("sql", query=query, parameters=parameters, worktree=worktree, **limits),
        )

    @checked
    def uncommitted(self) -> builtins.list[str]:
        """The files that would change an answer if they were committed."""
        return cast(list[str], self._call("uncommitted"))

    @checked
    def check(self, *, staged: bool = False, rev: str | None = None) -> Findings:
        """Validates and proves the work tree, what is staged, or a revision. Findings are returned, not raised."""
        return cast(Findings, self._call("check", staged=staged, rev=rev))

    @checked
    def init(
        self,
        *,
        starter: bool = False,
        root: str | None = None,
        hooks: bool = True,
        editor: bool = True,
        agents: Sequence[str] = (),
        ci: str | None = None,
        ci_shards: int | None = None,
    ) -> SetUp:
        """Writes the configuration, sets up the editor, agents and CI, and installs the hooks. Commits nothing."""
        options = {"agents": agents, "ci": ci, "ci_shards": ci_shards}
        return cast(
            SetUp,
            self._call("init", starter=starter, root=root, hooks=hooks, editor=editor, **options),
        )

    @checked
    def eval(
        self,
        suites: Sequence[str] = (),
        *,
        rev: str | None = None,
        force: bool = False,
        dry_run: bool = False,
        shard: str | None = None,
        note: str | None = None,
        concurrency: int | None = None,
    ) -> Evaluated:
        """Runs the stale cases of these suites, or of all, in the work tree or at `rev`, and records the results.

        What keeps one suite from running is that suite's `error`, and is not raised.
        """
        how = {
            "force": force,
            "dry_run": dry_run,
            "shard": shard,
            "note": note,
            "concurrency": concurrency,
        }
        return cast(Evaluated, self._call("eval", suites=suites, rev=rev, **how))

    @checked
    def compare(
        self, suite: str, before: str | int | None = None, after: str | int | None = None
    ) -> Comparison:
        """Compares two iterations, each a number, an id or a revision. By default, the last change."""
        return cast(Comparison, self._call("compare", suite=suite, before=before, after=after))

    @checked
    def failures(
        self, suite: str, *, iteration: str | int | None = None, limit: int = 50, offset: int = 0
    ) -> Failures:
        """The runs that fail or ended in an error, the worst first, with their evidence, feedback and transcripts."""
        return cast(
            Failures,
            self._call("failures", suite=suite, iteration=iteration, limit=limit, offset=offset),
        )

    @checked
    def report(
        self,
        suite: str | None = None,
        *,
        last: int = 100,
        limit: int = 10,
        transcripts: bool = True,
    ) -> Report:
        """Trends over each suite's `last` iterations, its `limit` worst failures, and the paths with their walks."""
        return cast(
            Report,
            self._call("report", suite=suite, last=last, limit=limit, transcripts=transcripts),
        )

    @checked
    def blame(self, case: str) -> Blame:
        """The iteration at which SUITE/CASE began to fail, and the change of definitions that came with it."""
        return cast(Blame, self._call("blame", case=case))

    @checked
    def feedback(
        self,
        run: str,
        text: str,
        *,
        assertion: int | str | None = None,
        verdict: Literal["pass", "fail"] | None = None,
        repeat: int | None = None,
    ) -> Comment:
        """Comments on a run. With `verdict`, gives one assertion a person's verdict, in place of the recorded one."""
        return cast(
            Comment,
            self._call(
                "feedback", run=run, text=text, assertion=assertion, verdict=verdict, repeat=repeat
            ),
        )

    @checked
    def calibrate(
        self, labels: str | os.PathLike[str] | None = None, *, judge: str | None = None
    ) -> Calibration:
        """How far a judge agrees with the labels in feedback, or in a file named from the current directory."""
        return cast(Calibration, self._call("calibrate", labels=labels, judge=judge))

    @checked
    def trust(
        self, *, rev: str | None = None, approve: Sequence[str] = (), revoke: bool = False
    ) -> builtins.list[Approval]:
        """The commands and endpoints that the definitions name, after approving some ids or revoking all."""
        return cast(list[Approval], self._call("trust", rev=rev, approve=approve, revoke=revoke))

    @checked
    def review(
        self,
        base: str | None = None,
        *,
        fail_on: Sequence[str] = ("worse",),
        commit: bool = False,
        records_from: str | None = None,
        comment: bool = False,
        request: int | None = None,
    ) -> Review:
        """Compares HEAD with its merge base. `commit` also commits the scorecards, and `comment` posts the review."""
        options = {"records_from": records_from, "comment": comment, "request": request}
        return cast(
            Review, self._call("review", base=base, fail_on=fail_on, commit=commit, **options)
        )

    @checked
    def activate(self, name: str, *, branch: str | None = None) -> Automation:
        """Has this clone fire a directive, as a branch has it. The result says when, and what is missing."""
        return cast(Automation, self._call("activate", name=name, branch=branch))

    @checked
    def deactivate(self, name: str) -> Automation:
        """Pauses a directive in this clone."""
        return cast(Automation, self._call("deactivate", name=name))

    @checked
    def fire(
        self, name: str, *, set: Mapping[str, Value] | None = None, dry_run: bool = False
    ) -> Firing:
        """Fires an activated directive now, whatever its trigger. `set` gives parameters, or an event's values."""
        return cast(Firing, self._call("fire", name=name, set=set, dry_run=dry_run))

    @checked
    def emit(self, event: str, *, set: Mapping[str, Value] | None = None) -> builtins.list[Firing]:
        """Fires each active directive that waits for this event: through the daemon if one runs, and else here."""
        return cast(list[Firing], self._call("emit", event=event, set=set))

    @checked
    def propose(
        self,
        files: Sequence[str | os.PathLike[str]] | Mapping[str, str | None],
        message: str,
        *,
        push: bool = False,
        branch: str | None = None,
        base: str | None = None,
    ) -> Proposed:
        """Validates definitions and commits them on a branch of their own. `push` also opens the merge request.

        `files` are names from the top of the worktree, or a map from name to text, in which None removes a file.
        """
        return cast(
            Proposed,
            self._call(
                "propose", files=files, message=message, push=push, branch=branch, base=base
            ),
        )

    @checked
    def proposals(self, branch: str | None = None) -> builtins.list[ProposalState]:
        """Whether each proposal, or the one named, is open or merged: from the forge, or else from git."""
        return cast(list[ProposalState], self._call("proposals", branch=branch))

    @checked
    def sync(self, *, remote: str | None = None, timeout: float = 120) -> Synced:
        """Fetches the remote's records, merges them with this clone's and pushes the union."""
        return cast(Synced, self._call("sync", remote=remote, timeout=timeout))

    @checked
    def redact(
        self,
        ids: Sequence[str] = (),
        *,
        find: str | None = None,
        all: bool = False,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> Redaction:
        """Removes records, snapshots or transcripts from every clone's tree and index. git history still holds them."""
        return cast(
            Redaction,
            self._call("redact", ids=ids, find=find, all=all, reason=reason, dry_run=dry_run),
        )

    @checked
    def install_hooks(self) -> builtins.list[HookResult]:
        """Installs the hooks. Where another hook is in the way, its result has the lines to add to it."""
        return cast(list[HookResult], self._call("install_hooks"))

    @checked
    def uninstall_hooks(self) -> builtins.list[HookResult]:
        """Removes the hooks that syncd installed, and no others."""
        return cast(list[HookResult], self._call("uninstall_hooks"))

    @checked
    def import_aifp(self, sources: Sequence[str | os.PathLike[str]]) -> Imported:
        """Converts AIFP's JSON files, or folders of them, named from the current directory. Overwrites nothing."""
        return cast(Imported, self._call("import_aifp", sources=sources))

    @checked
    def import_skill(self, sources: Sequence[str | os.PathLike[str]]) -> Imported:
        """Links skills and their cases, named from the current directory, and records their past iterations."""
        return cast(Imported, self._call("import_skill", sources=sources))

    @checked
    def import_directives(self, sources: Sequence[str | os.PathLike[str]]) -> Imported:
        """Converts CSV, JSON or YAML, named from the current directory, to user directives and their helpers."""
        return cast(Imported, self._call("import_directives", sources=sources))

    @checked
    def doctor(self) -> builtins.list[Checkup]:
        """Examines the definitions, the hooks, the records and the daemon. Changes nothing."""
        return cast(list[Checkup], self._call("doctor"))

    def _call(self, operation: str, /, **arguments: Any) -> Any:
        return self._caller.call(operation, arguments)


@checked
def open(path: str | os.PathLike[str] = ".") -> Repository:
    """The git worktree that holds the folder `path`. Use it in a `with` block, or close it when you are done."""
    return Repository(path)
