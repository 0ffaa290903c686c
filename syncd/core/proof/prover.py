"""Asks the questions of the proof, and words the answers.

In order: can a walk start, can one be blocked, can each one end, and is every step and branch used?
"""

import contextlib
from collections.abc import Collection, Iterator

from syncd.base.codes import Code
from syncd.core.definitions.conditions.model import find_failing_clauses
from syncd.core.definitions.constants import END
from syncd.core.definitions.paths.model import Call, Path, Step
from syncd.core.engine.transitions import entry_conditions
from syncd.core.formats.problems import Fix, Problem
from syncd.core.proof import hints
from syncd.core.proof.budget import NODES, Budget, OverBudget
from syncd.core.proof.decision_diagrams import EVERYTHING, NOTHING, States
from syncd.core.proof.machine import Block, Edge, Machine
from syncd.core.proof.search import Goals, Run, Search
from syncd.core.proof.traces import Trace, build_trace
from syncd.core.proof.traps import Trap, find_trap

_NODES_FOR_HINTS = NODES // 10
_FEW_NODES = 1_000  # If the first questions took fewer, sample walks cost more than they save.
_FIRST_QUESTION = "a walk may still be blocked"


def prove(path: Path, nodes: int = NODES, *, faulty_callees: Collection[str] = ()) -> list[Problem]:
    """Find where a walk of `path` can get stuck, and what no walk uses.

    Past the budget, what was found so far stands, and `not-proved` says that there may be more.
    `faulty_callees` are paths that it calls, whose own faults are reported where they are written.
    """
    try:
        prover = _Prover(path, Budget(nodes), faulty_callees)
    except (OverBudget, RecursionError):
        return [_not_proved(path, _FIRST_QUESTION)]
    problems = []
    try:
        for problem in prover.find_problems():
            problems.append(problem)
    except (OverBudget, RecursionError):
        problems.append(_not_proved(path, prover.open_question))
    return prover.explain_dead_branches(problems)


def _not_proved(path: Path, open_question: str) -> Problem:
    message = f"{path.name} has too many ways through it to prove in full: {open_question}"
    hint = "split it into shorter paths, or test fewer keys in its loops and branches"
    return Problem(Code.NOT_PROVED, message, hint, ("steps",), on_key=True, severity="warning")


class _Prover:
    def __init__(self, path: Path, budget: Budget, faulty_callees: Collection[str]) -> None:
        self.open_question = _FIRST_QUESTION
        self._path = path
        self._budget = budget
        self._machine = Machine(path, budget)
        self._search = Search(self._machine)
        self._faulty_callees = faulty_callees
        self._positions = {member: position for position, member in enumerate(path.members)}

    def find_problems(self) -> Iterator[Problem]:
        """Ask each question in turn, until one has an error for its answer."""
        if self._machine.start == NOTHING:
            yield self._explain_never_applies()
            return

        is_blocked = False
        for block in self._machine.blocks:
            run = self._find_witness({block.step.id: block.states})
            if run:
                is_blocked = True
                if not self._is_callees_block(block):
                    yield self._explain_block(block, run)
                self._budget.check()
        if is_blocked:
            return

        self.open_question = "no walk is blocked, but one may be unable to end"
        self._machine.assume_no_walk_is_blocked()
        run = self._find_endless_run()
        if run:
            self._budget.left = _NODES_FOR_HINTS
            trap = find_trap(self._machine, run)
            if not self._is_in_faulty_callee(trap.steps):
                yield self._explain_no_exit(trap)
            return

        self.open_question = "every walk can end, but a step or a branch may go unused"
        are_searches_cheap = self._budget.left > NODES - _FEW_NODES
        sampled = set() if are_searches_cheap else self._search.sample_edges()
        # From the end, since a walk that reaches a late step reaches many earlier ones too.
        # A called path may well have steps that only its other callers use.
        for member in reversed(self._path.members):
            yield from self._find_unused(self._get_member(member), sampled)

    def explain_dead_branches(self, problems: list[Problem]) -> list[Problem]:
        """Name the earlier branches that shadow each dead one.

        This searches again, so it comes after every verdict and has a budget of its own.
        """
        self._budget.left = _NODES_FOR_HINTS
        return [
            self._explain_dead_branch(problem) if problem.code == Code.DEAD_BRANCH else problem
            for problem in problems
        ]

    def _get_member(self, member: str) -> Step | Call:
        return self._path.steps.get(member) or self._path.calls[member]

    def _is_callees_block(self, block: Block) -> bool:
        """Whether a called path would report this block too, whoever called it."""
        if block.barrier.name == "invariant" and block.barrier.call is None:
            return False
        return self._is_in_faulty_callee([block.step.id])

    def _is_in_faulty_callee(self, steps: list[str]) -> bool:
        """Whether all these steps lie inside one call, of a path that has errors of its own."""
        call = self._path.calls.get(self._path.find_member(steps[0]))
        if call is None or call.path not in self._faulty_callees:
            return False
        return all(step.startswith(f"{call.id}.") for step in steps)

    def _find_witness(self, goals: Goals) -> Run | None:
        """Return a run that reaches a goal, if there is one."""
        if not self._search.is_reachable(goals):
            return None
        run = self._search.find_any_run(goals)
        # If the budget ends here, a longer trace is better than none. Later work reports that.
        with contextlib.suppress(OverBudget):
            run = self._search.find_shortest_run(goals)
        return run

    def _find_endless_run(self) -> Run | None:
        can_end = self._search.find_all_leading_to({END: EVERYTHING})
        complement = self._machine.sets.complement
        cannot_end = {step: complement(can_end.get(step, NOTHING)) for step in self._path.steps}
        return self._find_witness(cannot_end)

    def _find_unused(self, step: Step | Call, sampled: set[Edge]) -> Iterator[Problem]:
        if not self._search.is_reachable({step.id: EVERYTHING}):
            hint = "remove it, or lead to it with a branch, next_on_success or next_on_failure"
            message = f"no walk reaches {step.id}"
            problem = self._make_warning(Code.UNREACHABLE_STEP, message, hint, step)
            yield problem._replace(fix=Fix("remove", f"the step `{step.id}`"))
            return

        successes = self._success_edges(step)
        if isinstance(step, Step) and not self._can_run(step, successes):
            requirement = step.directive.requires
            message = f"{step.id} is always skipped, since no walk arrives with {requirement}"
            hint = hints.hint_for_never_runs(self._path, step)
            yield self._make_warning(Code.NEVER_RUNS, message, hint, step)
            return

        edges = {edge.exit_index: edge for edge in successes}
        for index, branch in enumerate(step.branches):
            edge = edges.get(index)
            if edge and (edge in sampled or self._can_take(edge, EVERYTHING)):
                continue
            message = f"the branch to {branch.next}, when {branch.when}, is never taken"
            hint = hints.hint_for_dead_branch(self._path, step, branch.when)
            yield self._make_warning(
                Code.DEAD_BRANCH, message, hint, step, "branches", index, "when"
            )

    def _can_run(self, step: Step, successes: list[Edge]) -> bool:
        return bool(successes) and self._search.is_reachable({step.id: successes[0].guard})

    def _success_edges(self, step: Step | Call) -> list[Edge]:
        if isinstance(step, Call):
            return self._machine.edges[step.end]
        return [edge for edge in self._machine.edges[step.id] if edge.event == "success"]

    def _can_take(self, edge: Edge, into: States) -> bool:
        return self._search.is_reachable({edge.source: self._machine.trace_back(edge, into)})

    def _explain_never_applies(self) -> Problem:
        preamble = f"{self._path.name} can never start: no state meets"
        for key, condition in entry_conditions(self._path).items():
            if self._machine.sets.build(condition) == NOTHING:
                hint = (
                    "look for clauses that contradict each other; "
                    "types are strict, so true, 1 and '1' all differ"
                )
                return Problem(Code.NEVER_APPLIES, f"{preamble} its {key}", hint, (key,))
        message = f"{preamble} both its applies_when and its invariant"
        hint = "the invariant must hold at the start too; loosen one"
        return Problem(Code.NEVER_APPLIES, message, hint, ("invariant",))

    def _explain_block(self, block: Block, run: Run) -> Problem:
        trace = build_trace(self._machine, run)
        clauses = " and ".join(map(str, find_failing_clauses(block.barrier.condition, trace.state)))
        reached = f"{block.step.id} can be reached"
        call = block.barrier.call
        if block.barrier.name == "invariant":
            invariant = f"the invariant of {call.path}" if call else "the invariant"
            message = f"{reached} with {invariant} broken: it needs {clauses}"
            hint = hints.hint_for_invariant(self._path, trace, block.barrier)
            return self._make_error(Code.BROKEN_INVARIANT, message, hint, trace)
        message = f"{reached} without {clauses}"
        if call:
            message += f", which the applies_when of {call.path} needs"
        hint, fix = hints.hint_for_requirement(self._path, trace, block.barrier)
        return self._make_error(Code.UNMET_REQUIREMENT, message, hint, trace)._replace(fix=fix)

    def _explain_no_exit(self, trap: Trap) -> Problem:
        message = f"a walk can reach {trap.run.end} in a state from which it can never end"
        hint = hints.hint_for_trap(self._path, trap)
        return self._make_error(Code.NO_EXIT, message, hint, build_trace(self._machine, trap.run))

    def _explain_dead_branch(self, problem: Problem) -> Problem:
        step = self._get_member(str(problem.step))
        index = int(problem.pointer[-2])  # The pointer ends with "branches", index, "when".
        holds = self._machine.states_where(step.branches[index].when)
        try:
            shadows = [
                edge.exit_index
                for edge in self._success_edges(step)
                if edge.exit_index < index and self._can_take(edge, holds)
            ]
        except (OverBudget, RecursionError):
            return problem._replace(hint=f"an earlier branch always comes first, or {problem.hint}")
        if not shadows:
            return problem
        return problem._replace(hint=hints.hint_for_shadowed_branch(step, shadows))

    def _make_error(self, code: Code, message: str, hint: str, trace: Trace) -> Problem:
        return Problem(
            code,
            message,
            hint,
            ("steps", self._positions[self._path.find_member(trace.last_step)]),
            step=trace.last_step,
            trace=trace.events,
            start_state=trace.start,
        )

    def _make_warning(
        self, code: Code, message: str, hint: str, step: Step | Call, *within_step: str | int
    ) -> Problem:
        pointer = ("steps", self._positions[step.id], *within_step)
        return Problem(code, message, hint, pointer, severity="warning", step=step.id)
