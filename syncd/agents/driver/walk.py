"""Runs a path: one attempt at a time, in the user's worktree."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from syncd.agents.driver import copies
from syncd.agents.driver.agents import Agents, ChosenAgent
from syncd.agents.driver.hints import suggest_retry, suggest_verdict, then_run_again
from syncd.agents.driver.prompt import History, Note, write_prompt
from syncd.agents.driver.runnable import Attempt, AttemptHandler, Result, RunEnd, hold_run
from syncd.agents.driver.task import RunRequest, begin_or_resume
from syncd.base.assignment import Assignment
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Position
from syncd.base.wording import some_files
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.definitions.paths.model import Step
from syncd.core.engine.transitions import moves
from syncd.core.engine.walk_state import PAST_TENSE
from syncd.repo.checkout import Checkout
from syncd.storage.git.set_aside import set_aside
from syncd.storage.git.status import list_status
from syncd.storage.git.versions import Edit
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.storage.records.transcripts import conversation_reference
from syncd.walks.agent_limits import AgentLimits
from syncd.walks.finish import FinishRequest, finish_step
from syncd.walks.independence import require_independent
from syncd.walks.log import append_to_project
from syncd.walks.position import build_position
from syncd.walks.project import Project
from syncd.walks.work.unreported import find_uncovered_edits, find_unreported_edits

_PROJECT_COMMANDS = ("next", "done", "state set", "resolve", "start")


@contextmanager
def open_walk(
    checkout: Checkout, agents: Agents, request: RunRequest, project: str | None
) -> Iterator["WalkRun"]:
    """Start the walk that a request asks for, or take up the one that is under way."""
    location = checkout.location
    name = checkout.project(project)

    def require_ready(snapshot: Snapshot) -> None:
        for step in snapshot.path.steps.values():
            choose_step_agent(checkout, agents, snapshot, step)

    with hold_run(location, f"the project {name}"), hold_run(location, location.top):
        walk, task = begin_or_resume(checkout, name, request, require_ready)
        runnable = WalkRun(checkout, agents, project, walk, task)
        runnable.note_edits()
        yield runnable


class WalkRun:
    def __init__(
        self,
        checkout: Checkout,
        agents: Agents,
        project: str | None,
        walk: str,
        task: str | None,
        agent: str | None = None,
    ) -> None:
        self._agent = agent  # For the steps that name none.
        self.task = task
        self._checkout = checkout
        self._agents = agents
        self._project = project
        self._walk_id = walk

    def note_edits(self) -> None:
        """Keep what is uncommitted, and say what of it an agent will be credited with."""
        project = self._load()
        walk = self._find_own_walk(project)
        if walk and walk.status == "active":
            copies.copy_uncommitted_work(project, walk)
            files = find_unreported_edits(project, walk)
            if files:
                self._checkout.warn(
                    f"{some_files(files)} changed since the last report, "
                    f"and will count as part of {walk.step}"
                )

    def begin_attempt(self, running: Sequence[Attempt]) -> Attempt | None:
        project = self._load()
        walk = self._find_own_walk(project)
        if running or walk is None or walk.visit is None:
            return None
        snapshot = project.require_snapshot(walk)
        step = snapshot.path.steps[walk.current_step]
        position = build_position(project, self._checkout.definitions(), snapshot)
        self._require_agents_step(project, snapshot, step, position)
        self._agents.reload()
        agent, actor = choose_step_agent(self._checkout, self._agents, snapshot, step, self._agent)
        require_independent(project, snapshot, actor)

        location = self._checkout.location
        assignment = Assignment(actor, project.name, step.id, walk.visit, location.common_dir)
        prompt = write_prompt(self.task, position, assignment, _read_history(project, walk))
        return Attempt(step.id, agent, assignment, location.top, prompt)

    def keep_open(self, attempt: Attempt) -> None:
        """A visit has no lease."""

    def find_handler(self, attempt: Attempt) -> AttemptHandler:
        return self

    def find_result(self, attempt: Attempt) -> Result | None:
        project = self._load()
        if project.walk and project.walk.visit == attempt.assignment.visit:
            return None
        record = _find_own_report(project, attempt)
        if record is None:
            return Result(None, "overtaken, as someone else moved the walk", is_overtaken=True)
        if record.type == "submit":
            return Result("waiting", "handed in, for a person's verdict")
        if record.outcome == "failure" and record.evaluation:
            return Result("failure", "failed its gate")
        return Result(record.outcome, PAST_TENSE[record.outcome or "success"])

    def close_attempt(self, attempt: Attempt) -> None:
        project = self._load()
        report = _find_own_report(project, attempt)
        walk = self._find_own_walk(project)
        if report is None:
            self.abandon_attempt(attempt, "someone else moved the walk")
            return
        copies.warn_of_undone_edits(self._checkout, attempt.assignment)
        # After the last report no agent could be credited with an edit, so it stays.
        if walk and project.head == report:
            edits = find_unreported_edits(project, walk)
            self._set_aside(attempt, edits, f"outside what {attempt.label} reported")

    def fail_attempt(self, attempt: Attempt, note: str) -> None:
        copies.warn_of_undone_edits(self._checkout, attempt.assignment)
        project = self._load()
        # Otherwise the walk could not leave the step, or the next try would have to undo them.
        edits = copies.find_edits_out_of_scope(project)
        self._set_aside(attempt, edits, f"outside the scope of {attempt.label}")

        assignment = attempt.assignment
        transcript = conversation_reference(assignment.actor)
        request = FinishRequest(assignment.step, "failure", {}, note, assignment.visit, transcript)
        definitions = self._checkout.definitions()
        finish_step(self._checkout, definitions, project.name, request, as_agent=False)

    def abandon_attempt(self, attempt: Attempt, reason: str) -> None:
        copies.warn_of_undone_edits(self._checkout, attempt.assignment)
        transcript = conversation_reference(attempt.assignment.actor)
        with append_to_project(self._checkout, self._project) as log:
            log.add_remark(
                step=attempt.assignment.step, reason=log.mask(reason), transcript=transcript
            )

    def conclude(self) -> RunEnd | None:
        walk = self._load().latest_walk
        if walk is None or walk.id != self._walk_id or walk.status == "stopped":
            hint = Hint(Call("next"), " shows where the project stands")
            return RunEnd("stopped", "someone else stopped the walk", self._name_project(hint))
        if walk.status == "completed":
            self._warn_of_uncovered_edits(walk)
            return RunEnd("completed", f"{walk.path} is complete", self._suggest_last_steps())
        if walk.status in ("waiting", "blocked", "escalated"):
            hint = then_run_again(_suggest_way_on(walk))
            return RunEnd(walk.status, walk.why, self._name_project(hint))
        return None

    def find_position(self) -> Position:
        project = self._load()
        return build_position(project, self._checkout.definitions(), project.load_snapshot())

    def list_branches(self) -> list[str]:
        return []

    def _load(self) -> Project:
        return Project(self._checkout, self._project)

    def _find_own_walk(self, project: Project) -> Walk | None:
        return project.walk if project.walk and project.walk.id == self._walk_id else None

    def _require_agents_step(
        self, project: Project, snapshot: Snapshot, step: Step, position: Position
    ) -> None:
        """Stop at a step that is not for an agent to do or to report by itself."""
        why = None
        if self._checkout.definitions().is_manual_only(step.directive.name):
            why = f"{step.id} needs a person, as only one may invoke {step.directive.name}"
        elif position["confirm"]:
            why = f"{step.id} needs a person to confirm it, as its confidence threshold is not met"
        needed = [key for key, report in step.directive.reports.items() if report.default is None]
        after = moves(step)["success"].apply(project.state, {})
        try:
            limits = AgentLimits(self._checkout.definitions(), snapshot.path)
            limits.require_fair_finish(step, needed, project.state, after)
        except Refusal as refusal:
            why = refusal.message
        if why:
            by_hand = Hint(Call("next"), " shows it, and ", Call("done", step.id), " reports it")
            raise RunEnd("waiting", why, self._name_project(then_run_again(by_hand)))

    def _set_aside(self, attempt: Attempt, edits: Mapping[str, Edit], why: str) -> None:
        message = f"Changes by {attempt.assignment.actor} {why}"
        ref = copies.name_aside_ref(attempt.assignment)
        put_back = set_aside(self._checkout.store, ref, edits, message)
        if put_back:
            self._checkout.warn(copies.describe_undoing(put_back, why, ref))
        left = [file for file in edits if file not in put_back]
        if left:
            self._checkout.warn(f"{some_files(left)} changed {why}, and cannot be put back")

    def _warn_of_uncovered_edits(self, walk: Walk) -> None:
        files = find_uncovered_edits(self._load(), walk)
        if files:
            self._checkout.warn(
                f"this walk does not cover what is uncommitted in {some_files(files)}"
            )

    def _suggest_last_steps(self) -> Hint:
        review = Hint(Call("review"), " judges the branch")
        files = sorted(list_status(self._checkout.location))
        if files:
            return Hint(f"read and commit what is uncommitted ({some_files(files)}); then ", review)
        return Hint("nothing is uncommitted; ", review)

    def _name_project(self, hint: Hint) -> Hint:
        if self._project is None:
            return hint
        return hint.add_options(_PROJECT_COMMANDS, project=self._project)


def choose_step_agent(
    checkout: Checkout, agents: Agents, snapshot: Snapshot, step: Step, default: str | None = None
) -> ChosenAgent:
    gate = build_step_gate(snapshot.document, step.id, snapshot.directives)
    return agents.choose(checkout, step.id, step.agent or default, gate)


def _find_own_report(project: Project, attempt: Attempt) -> ProjectRecord | None:
    record = project.records.find_finished_visit(project.name, attempt.assignment.visit)
    own = conversation_reference(attempt.assignment.actor)
    return record if record and record.transcript == own else None


def _suggest_way_on(walk: Walk) -> Hint:
    if walk.status == "escalated":
        return suggest_retry(walk.current_step)
    if walk.awaits_verdict:
        return suggest_verdict(walk.current_step)
    return Hint("once that is true, say so with ", Call("state set", "KEY=VALUE"))


def _read_history(project: Project, walk: Walk) -> History:
    records = project.records.list_walk(walk.id)
    notes = [note for note in map(_take_note, records) if note]
    evaluations = [record.evaluation for record in records if record.evaluation]
    return History(notes, project.find_evaluation(evaluations[-1]) if evaluations else None)


def _take_note(record: ProjectRecord) -> Note | None:
    if record.decision:
        return Note(f"a person chose to {record.decision} {record.step}", record.reason)
    if record.type == "submit":
        return Note(f"{record.step} was handed in", record.note)
    if record.outcome:
        return Note(f"{record.step} {PAST_TENSE[record.outcome]}", record.note)
    if record.transcript:
        event = f"a try of {record.step} was cut short, and its edits are still there"
        return Note(event, record.reason)
    return None
