"""Asks the questions of the proof, and words the answers."""

import contextlib
from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.core.definitions.conditions.model import failing_clauses
from syncd.core.definitions.paths.model import END, Path, Step
from syncd.core.formats.problems import Pointer, Problem
from syncd.core.proof import hints
from syncd.core.proof.budget import NODES, Budget, OverBudget
from syncd.core.proof.decision_diagrams import EVERYTHING, NOTHING
from syncd.core.proof.machine import Edge, Machine
from syncd.core.proof.search import Goals, Run, Search
from syncd.core.proof.traces import Trace, trace_of
from syncd.core.proof.traps import trap_after

_NODES_FOR_HINTS = NODES // 10


def prove(path: Path, nodes: int = NODES) -> list[Problem]:
    """Past the budget, what was found so far stands, and `not-proved` says that there may be more."""
    problems: list[Problem] = []
    prover = None
    try:
        prover = _Prover(path, Budget(nodes))
        problems.extend(prover.problems())
    except (OverBudget, RecursionError):
        open_question = prover.open_question if prover else _Prover.open_question
        message = f"{path.name} has too many ways through it to prove in full: {open_question}"
        hint = "split it into shorter paths, or test fewer keys in its loops and branches"
        problems.append(
            Problem(Code.NOT_PROVED, message, hint, ("steps",), on_key=True, severity="warning")
        )
    return prover.with_shadows_named(problems) if prover else problems


class _Prover:
    open_question = "a walk may still be blocked"

    def __init__(self, path: Path, budget: Budget) -> None:
        self._path = path
        self._machine = Machine(path, budget)
        self._search = Search(self._machine)
        self._numbers = {step: number for number, step in enumerate(path.steps)}

    def problems(self) -> Iterator[Problem]:
        if self._machine.start == NOTHING:
            yield self._never_applies()
            return
        is_blocked = False
        for problem in self._blocks():
            is_blocked = True
            yield problem
        if is_blocked:
            return
        self.open_question = "no walk is blocked, but one may be unable to end"
        self._machine.assume_no_walk_is_blocked()
        if trap := self._no_exit():
            yield trap
            return
        self.open_question = "every walk can end, but a step or a branch may go unused"
        taken = self._search.explore()
        # From the end, since the walk that shows a late step to be reachable shows it of many earlier ones.
        for step in reversed(list(self._path.steps.values())):
            yield from self._unused(step, taken)

    def with_shadows_named(self, problems: list[Problem]) -> list[Problem]:
        """This searches again, so it comes after every verdict and has a budget of its own."""
        self._machine.sets.budget.left = _NODES_FOR_HINTS
        return [
            self._with_shadow(problem) if problem.code == Code.DEAD_BRANCH else problem
            for problem in problems
        ]

    def _with_shadow(self, problem: Problem) -> Problem:
        machine, step, number = (
            self._machine,
            self._path.steps[str(problem.step)],
            int(problem.pointer[3]),
        )
        holds = machine.where(step.branches[number].when)
        try:
            earlier = [
                edge.exit
                for edge in machine.edges[step.id]
                if edge.event == "success"
                and edge.exit < number
                and self._search.is_reachable({step.id: machine.leading_to(edge, holds)})
            ]
        except (OverBudget, RecursionError):
            return problem._replace(hint=f"an earlier branch always comes first, or {problem.hint}")
        return problem._replace(hint=hints.hint_for_shadowed(step, earlier)) if earlier else problem

    def _at(self, step: str, *rest: str | int) -> Pointer:
        return ("steps", self._numbers[step], *rest)

    def _witness(self, goals: Goals) -> Run | None:
        if not self._search.is_reachable(goals):
            return None
        run = self._search.some_run(goals)
        # If the budget ends here, a longer trace is better than none. The next piece of work reports the budget.
        with contextlib.suppress(OverBudget):
            run = self._search.shortest_run(goals)
        return run

    def _traced(self, code: str, message: str, hint: str, trace: Trace) -> Problem:
        step = trace.events[-1]["step"]
        return Problem(
            code,
            message,
            hint,
            self._at(step),
            step=step,
            trace=trace.events,
            start_state=trace.start,
        )

    def _never_applies(self) -> Problem:
        sets, path = self._machine.sets, self._path
        for key, condition in (("applies_when", path.applies_when), ("invariant", path.invariant)):
            if sets.where(condition) == NOTHING:
                hint = "look for clauses that contradict each other; types are strict, so true, 1 and '1' all differ"
                return Problem(
                    Code.NEVER_APPLIES,
                    f"{path.name} can never start: no state meets its {key}",
                    hint,
                    (key,),
                )
        message = (
            f"{path.name} can never start: no state meets both its applies_when and its invariant"
        )
        return Problem(
            Code.NEVER_APPLIES,
            message,
            "the invariant must hold at the start too; loosen one",
            ("invariant",),
        )

    def _blocks(self) -> Iterator[Problem]:
        for step, barrier, states in self._machine.blocks:
            if run := self._witness({step.id: states}):
                trace = trace_of(self._machine, run)
                clauses = " and ".join(map(str, failing_clauses(barrier.condition, trace.state)))
                if barrier.name == "invariant":
                    message = (
                        f"{step.id} can be reached with the invariant broken: it needs {clauses}"
                    )
                    yield self._traced(
                        "broken-invariant",
                        message,
                        hints.hint_for_invariant(self._path, trace),
                        trace,
                    )
                else:
                    hint = hints.hint_for_requirement(self._path, trace)
                    yield self._traced(
                        "unmet-requirement",
                        f"{step.id} can be reached without {clauses}",
                        hint,
                        trace,
                    )
                self._machine.sets.budget.spend(0)

    def _no_exit(self) -> Problem | None:
        machine = self._machine
        can_end = self._search.all_leading_to({END: EVERYTHING})
        run = self._witness(
            {step: machine.sets.opposite(can_end.get(step, NOTHING)) for step in self._path.steps}
        )
        if run is None:
            return None
        machine.sets.budget.left = _NODES_FOR_HINTS
        trap = trap_after(machine, run)
        message = f"a walk can reach {trap.run.end} in a state from which it can never end"
        return self._traced(
            "no-exit", message, hints.hint_for_trap(self._path, trap), trace_of(machine, trap.run)
        )

    def _unused(self, step: Step, taken: set[Edge]) -> Iterator[Problem]:
        machine, search = self._machine, self._search

        def warning(code: str, message: str, hint: str, *rest: str | int) -> Problem:
            return Problem(
                code, message, hint, self._at(step.id, *rest), severity="warning", step=step.id
            )

        if not search.is_reachable({step.id: EVERYTHING}):
            hint = "remove it, or lead to it with a branch, next_on_success or next_on_failure"
            yield warning("unreachable-step", f"no walk reaches {step.id}", hint)
            return
        successes = {edge.exit: edge for edge in machine.edges[step.id] if edge.event == "success"}
        if not successes or not search.is_reachable(
            {step.id: next(iter(successes.values())).guard}
        ):
            message = (
                f"{step.id} is always skipped, since no walk arrives with {step.directive.requires}"
            )
            yield warning("never-runs", message, hints.hint_for_skipped(self._path, step))
            return
        for number, branch in enumerate(step.branches):
            edge = successes.get(number)
            if edge is None or not (
                edge in taken
                or search.is_reachable({step.id: machine.leading_to(edge, EVERYTHING)})
            ):
                hint = hints.hint_for_branch(self._path, step, branch.when)
                message = f"the branch to {branch.next}, when {branch.when}, is never taken"
                yield warning("dead-branch", message, hint, "branches", number, "when")
