"""Holds deliverables to their criteria: the checks first, then the judge."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.replies.chains import CriterionResult
from syncd.base.wording import some
from syncd.core.definitions.chains.model import AcceptanceCriterion, Gate
from syncd.core.definitions.suites.assertions import (
    OF_A_FOLDER,
    identity,
    in_words,
    innermost,
    kind_of,
)
from syncd.core.engine.gate_verdict import Verdict, decide
from syncd.effects.commands import Place
from syncd.effects.models import Model, ModelSpec
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.trust import Command
from syncd.gates.deliverables import Deliverables
from syncd.grading.criteria import Criterion
from syncd.grading.grade import Result, Work, errored, grade
from syncd.grading.judge import LONGEST_MATERIAL


class HandedIn(NamedTuple):
    deliverables: Deliverables
    place: Place
    task: str
    duration_ms: int


class Judged(NamedTuple):
    verdict: Verdict
    results: list[CriterionResult]
    model: str | None


def commands_of(gate: Gate) -> Iterator[Command]:
    """A check runs the very work that it is given, so its approval cannot cover any file."""
    return (
        command
        for one in gate.criteria
        if gate.is_enabled and not one.is_manual and (command := as_tested(one).command)
    )


def reads_the_text(gate: Gate) -> bool:
    kinds = {as_tested(one).kind for one in gate.criteria if gate.is_enabled and not one.is_manual}
    return bool(kinds - {*OF_A_FOLDER, "max_duration_ms"})


def files_looked_for(gate: Gate) -> list[str]:
    """As patterns of deliverables."""
    checks = (innermost(one.check) for one in gate.criteria if gate.is_enabled and one.check)
    return [
        f"/{check['file_exists'].removeprefix('./')}" for check in checks if "file_exists" in check
    ]


def as_tested(criterion: AcceptanceCriterion) -> Criterion:
    assertion = criterion.check or {"judge": criterion.description}
    tested = innermost(assertion)
    command = Command(tuple(tested["command"]), {}) if "command" in tested else None
    return Criterion(
        assertion, kind_of(tested), in_words(assertion), identity(assertion), criterion.id, command
    )


def run_gate(world: Runtime, judge: ModelSpec | None, gate: Gate, work: HandedIn) -> Judged:
    """Raises where an error leaves the verdict open. Then nothing has been decided, and no retry is used."""
    tested = [as_tested(one) for one in gate.criteria if not one.is_manual]
    found = {one.key: run_check(world, one, work) for one in tested if not one.is_judged}
    judged = [one for one in tested if one.is_judged]
    trouble: SyncdError | None = None
    try:
        found |= _judge_all(world, judge, judged, work) if judged else {}
    except SyncdError as error:
        trouble = error
        found |= {one.key: errored(one, error.message) for one in judged}
    results = [_result(world, one, found.get(one.id)) for one in gate.criteria]
    verdict = decide(results, gate.threshold)
    errors = [
        f"{name}: {result['evidence']}"
        for name, result in found.items()
        if result["status"] == "error"
    ]
    if errors and verdict.status != "failed":
        hint = "no retry was used; once that is mended, hand the work in again"
        raise trouble or Fault(Code.GATE_ERROR, f"the gate reached no verdict: {errors[0]}", hint)
    return Judged(
        verdict,
        results,
        judge.label if judge and any("judge" in one for one in found.values()) else None,
    )


def run_check(
    world: Runtime, criterion: Criterion, work: HandedIn, judge: Model | None = None
) -> Result:
    deliverables = work.deliverables
    if deliverables.too_large and criterion.kind not in (*OF_A_FOLDER, "max_duration_ms"):
        return errored(
            criterion,
            f"{some(deliverables.too_large)} is too large to read; name fewer `deliverables`",
        )
    made = {
        "output": deliverables.text if criterion.is_judged else deliverables.written,
        "duration_ms": work.duration_ms,
    }
    context = {"task": work.task, "files": some(list(deliverables.files), 200)}
    shown = Work(
        made,
        world.mask.throughout(made),
        context,
        lambda: work.place,
        world.mask(deliverables.quotable),
    )
    try:
        return grade(world, judge, criterion, shown)
    except EffectError as error:
        return errored(criterion, world.mask(str(error)))


def _judge_all(
    world: Runtime, spec: ModelSpec | None, criteria: Sequence[Criterion], work: HandedIn
) -> dict[str, Result]:
    names = some([one.key for one in criteria])
    if spec is None:
        hint = "add `judge: NAME` to .syncd.yaml and commit it, or give each a `check`; no retry was used"
        raise Refusal(Code.NO_JUDGE, f"{names} needs a judge, and none is configured", hint)
    world.trust.require(spec.grant)
    if (size := len(work.deliverables.text)) > LONGEST_MATERIAL or work.deliverables.too_large:
        what = some(work.deliverables.too_large) or f"the deliverables, of {size:,} characters,"
        message = f"{what} cannot be shown to the judge, which takes {LONGEST_MATERIAL:,}, and nothing is cut to fit"
        raise Refusal(
            Code.TOO_LARGE,
            message,
            f"name fewer `deliverables`, or give {names} a `check`; no retry was used",
        )
    try:
        model = Model(world, spec, lambda: work.place.root)
    except EffectError as error:
        raise Fault(
            Code.GATE_ERROR, f"the judge cannot be asked: {error.message}", error.hint
        ) from None
    pool = ThreadPoolExecutor(spec.concurrency)
    try:
        return dict(
            zip(
                (one.key for one in criteria),
                pool.map(lambda one: run_check(world, one, work, model), criteria),
                strict=True,
            )
        )
    except KeyboardInterrupt:
        world.cancelled.set()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        model.close()


def _result(
    world: Runtime, criterion: AcceptanceCriterion, found: Result | None
) -> CriterionResult:
    passed = {"pass": True, "fail": False}.get(found["status"]) if found else None
    feedback = found["evidence"] if found else "A person decides this."
    if found and criterion.check:
        feedback = f"{world.mask(found['text'])}: {feedback}"
    return {
        "criterion_id": criterion.id,
        "criterion_text": criterion.description,
        "method": criterion.method,
        "required": criterion.is_required,
        "weight": criterion.weight,
        "passed": passed,
        "score": None if passed is None else float(passed),
        "feedback": feedback,
        "evidence": [found["quote"]] if found and "quote" in found else [],
    }
