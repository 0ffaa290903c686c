"""Runs a path: one turn at a time, in the user's worktree."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from syncd.agents.driver import copies
from syncd.agents.driver.course import RUN_AGAIN, Halt, Result, Turn, hold_run
from syncd.agents.driver.crew import Crew, Member
from syncd.agents.driver.prompt import History, Note, write_prompt
from syncd.agents.driver.task import Order, begin_or_resume
from syncd.base.assignment import Assignment
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.core import Position
from syncd.base.wording import printable, some
from syncd.core.definitions.chains.build import build_step_gate
from syncd.core.definitions.paths.model import Step
from syncd.core.engine.transitions import moves
from syncd.core.engine.walk import PAST_TENSE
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
from syncd.walks.work.unreported import find_unreported_edits

_PROJECT_COMMANDS = ("next", "done", "state set", "resolve", "start")


@contextmanager
def open_walk(
    checkout: Checkout, crew: Crew, order: Order, project: str | None
) -> Iterator["WalkCourse"]:
    """Start the walk that an order asks for, or take up the one that is under way."""
    location = checkout.location
    name = checkout.project(project)

    def require_ready(snapshot: Snapshot) -> None:
        for step in snapshot.path.steps.values():
            _enlist(checkout, crew, snapshot, step)

    with hold_run(location, f"the project {name}"), hold_run(location, location.top):
        walk, task = begin_or_resume(checkout, name, order, require_ready)
        course = WalkCourse(checkout, crew, project, walk, task)
        course.note_edits()
        yield course


class WalkCourse:
    def __init__(
        self, checkout: Checkout, crew: Crew, project: str | None, walk: str, task: str | None
    ) -> None:
        self.task = task
        self._checkout = checkout
        self._crew = crew
        self._project = project
        self._walk_id = walk

    def note_edits(self) -> None:
        """Keep what is uncommitted, and say what of it an agent will be credited with."""
        project = self._load()
        walk = self._find_own_walk(project)
        if walk and walk.status == "active":
            copies.copy_uncommitted_work(self._checkout)
            files = [printable(file) for file in find_unreported_edits(project, walk)]
            if files:
                self._checkout.warn(
                    f"{some(files, 3)} changed since the last report, "
                    f"and will count as part of {walk.step}"
                )

    def begin_turn(self, running: Sequence[Turn]) -> Turn | None:
        project = self._load()
        walk = self._find_own_walk(project)
        if running or walk is None or walk.visit is None:
            return None
        snapshot = project.require_snapshot(walk)
        step = snapshot.path.steps[walk.current_step]
        position = build_position(project, self._checkout.definitions(), snapshot)
        self._require_agents_step(project, snapshot, step, position)
        self._crew.reload()
        agent, actor = _enlist(self._checkout, self._crew, snapshot, step)
        require_independent(project, snapshot, actor)

        location = self._checkout.location
        assignment = Assignment(actor, project.name, step.id, walk.visit, location.common_dir)
        prompt = write_prompt(self.task, position, assignment, _read_history(project, walk))
        return Turn(step.id, agent, assignment, location.top, prompt)

    def keep_open(self, turn: Turn) -> None:
        """A visit has no lease."""

    def find_result(self, turn: Turn) -> Result | None:
        project = self._load()
        if project.walk and project.walk.visit == turn.assignment.visit:
            return None
        record = _find_own_report(project, turn)
        if record is None:
            return Result(None, "overtaken, as someone else moved the walk")
        if record.type == "submit":
            return Result("waiting", "handed in, for a person's verdict")
        if record.outcome == "failure" and record.evaluation:
            return Result("failure", "failed its gate")
        return Result(record.outcome, PAST_TENSE[record.outcome or "success"])

    def close_turn(self, turn: Turn) -> None:
        project = self._load()
        report = _find_own_report(project, turn)
        walk = self._find_own_walk(project)
        if report is None:
            self.abandon_turn(turn, "someone else moved the walk")
            return
        copies.warn_of_undone_edits(self._checkout, turn.assignment)
        if walk and project.head == report:
            edits = find_unreported_edits(project, walk)
            self._set_aside(turn, edits, f"outside what {turn.label} reported")

    def fail_turn(self, turn: Turn, note: str) -> None:
        copies.warn_of_undone_edits(self._checkout, turn.assignment)
        project = self._load()
        # Otherwise the walk could not leave the step, or the next try would have to undo them.
        edits = copies.find_edits_out_of_scope(project)
        self._set_aside(turn, edits, f"outside the scope of {turn.label}")

        assignment = turn.assignment
        transcript = conversation_reference(assignment.actor)
        request = FinishRequest(assignment.step, "failure", {}, note, assignment.visit, transcript)
        definitions = self._checkout.definitions()
        finish_step(self._checkout, definitions, project.name, request, as_agent=False)

    def abandon_turn(self, turn: Turn, reason: str) -> None:
        copies.warn_of_undone_edits(self._checkout, turn.assignment)
        transcript = conversation_reference(turn.assignment.actor)
        with append_to_project(self._checkout, self._project) as log:
            log.add_remark(step=turn.label, reason=log.mask(reason), transcript=transcript)

    def conclude(self) -> Halt | None:
        walk = self._load().latest_walk
        if walk is None or walk.id != self._walk_id or walk.status == "stopped":
            hint = Hint(Call("next"), " shows where the project stands")
            return Halt("stopped", "someone else stopped the walk", self._name_project(hint))
        if walk.status == "completed":
            return Halt("completed", f"{walk.path} is complete", self._suggest_last_steps())
        if walk.status in ("waiting", "blocked", "escalated"):
            hint = Hint(_suggest_way_on(walk), f"; then {RUN_AGAIN}")
            return Halt(walk.status, walk.why, self._name_project(hint))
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
        if position["confirm"]:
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
            raise Halt("waiting", why, self._name_project(Hint(by_hand, f"; then {RUN_AGAIN}")))

    def _set_aside(self, turn: Turn, edits: Mapping[str, Edit], why: str) -> None:
        message = f"Changes by {turn.assignment.actor} {why}"
        ref = copies.name_aside_ref(turn.assignment)
        put_back = set_aside(self._checkout.store, ref, edits, message)
        if put_back:
            self._checkout.warn(copies.describe_undoing(put_back, why, ref))
        left = [printable(file) for file in edits if file not in put_back]
        if left:
            self._checkout.warn(f"{some(left, 3)} changed {why}, and cannot be put back")

    def _suggest_last_steps(self) -> Hint:
        review = Hint(Call("review"), " judges the branch")
        files = sorted(map(printable, list_status(self._checkout.location)))
        if files:
            return Hint(f"read and commit what is uncommitted ({some(files, 3)}); then ", review)
        return Hint("nothing is uncommitted; ", review)

    def _name_project(self, hint: Hint) -> Hint:
        if self._project is None:
            return hint
        return hint.add_options(_PROJECT_COMMANDS, project=self._project)


def _enlist(checkout: Checkout, crew: Crew, snapshot: Snapshot, step: Step) -> Member:
    gate = build_step_gate(snapshot.document, step.id, snapshot.directives)
    return crew.enlist(checkout, step.id, step.agent, gate)


def _find_own_report(project: Project, turn: Turn) -> ProjectRecord | None:
    record = project.records.find_finished_visit(project.name, turn.assignment.visit)
    own = conversation_reference(turn.assignment.actor)
    return record if record and record.transcript == own else None


def _suggest_way_on(walk: Walk) -> Hint:
    if walk.status == "escalated":
        retry = Call("resolve", walk.current_step, retry=True, reason="TEXT")
        return Hint(retry, " gives it new tries, and ", Option("accept"), " lets it pass")
    if walk.awaits_verdict:
        accept = Call("resolve", walk.current_step, accept=True, reason="TEXT")
        return Hint("look at the work, and decide with ", accept, " or ", Option("reject"))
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
