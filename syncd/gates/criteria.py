"""Run a gate's criteria on the deliverables: the checks first, then the judge."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.gate_watcher import get_gate_watcher
from syncd.base.replies.chains import CriterionResult
from syncd.base.wording import some
from syncd.core.definitions.chains.model import AcceptanceCriterion, Gate
from syncd.effects.models import Model, ModelSpec
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError, Runtime
from syncd.gates.bad_bytes import is_safe_on_bad_bytes
from syncd.gates.deliverables import Deliverables
from syncd.gates.file_text import explain_encoding
from syncd.gates.fill import fill_criterion
from syncd.gates.needs import TEXTLESS_KINDS, FindInputs, list_automatic_criteria
from syncd.grading.criteria import Criterion
from syncd.grading.grade import Material, build_error_verdict, grade_assertion
from syncd.grading.judge import LONGEST_MATERIAL
from syncd.storage.records.eval_records import AssertionVerdict
from syncd.storage.records.transcripts import Transcript

_MOST_FILES_NAMED = 200


class Submission(NamedTuple):
    """The work, where to run commands on it, what was asked for, and how long it took."""

    deliverables: Deliverables
    place: Place
    task: str = ""
    duration_ms: int = 0
    find_inputs: FindInputs | None = None
    state_keys: Collection[str] = ()  # Those that the path can set, whether or not it has.


class CriteriaRun(NamedTuple):
    """What came of running a gate's criteria."""

    results: list[CriterionResult]
    model: str | None  # The judge, if it decided any.
    error: SyncdError | None  # Why a criterion could not be graded, if one could not.


def run_criteria(
    runtime: Runtime, judge: ModelSpec | None, gate: Gate, submission: Submission
) -> CriteriaRun:
    submission = submission._replace(state_keys=gate.state_keys or ())
    criteria = list_automatic_criteria(gate, submission.find_inputs)
    checked = [criterion for criterion in criteria if not criterion.is_judged]
    judged = [criterion for criterion in criteria if criterion.is_judged]

    watcher = get_gate_watcher()
    grades = {}
    for number, check in enumerate(checked, 1):
        name = runtime.mask(check.key)
        watcher.begin_criterion(f"Checking {name} ({number} of {len(criteria)})")
        grades[check.key] = grade_criterion(runtime, check, submission)
    judge_error = None
    if judged:
        names = runtime.mask(some([criterion.key for criterion in judged]))
        watcher.begin_criterion(f"Asking the judge about {names}")
        try:
            grades |= _ask_judge(runtime, judge, judged, submission)
        except SyncdError as error:
            judge_error = error
            for criterion in judged:
                grades[criterion.key] = build_error_verdict(criterion, error.message)

    results = [
        _describe_result(runtime, criterion, grades.get(criterion.id))
        for criterion in gate.criteria
    ]
    was_judged = any(graded.judge is not None for graded in grades.values())
    model = judge.label if judge and was_judged else None
    return CriteriaRun(results, model, judge_error or _find_error(grades))


def grade_criterion(
    runtime: Runtime, criterion: Criterion, submission: Submission, judge: Model | None = None
) -> AssertionVerdict:
    deliverables = submission.deliverables
    if deliverables.too_large and criterion.kind not in TEXTLESS_KINDS:
        why = f"{some(deliverables.too_large)} is too large to read; name fewer `deliverables`"
        return build_error_verdict(criterion, why)
    if deliverables.undecoded and needs_decoded_text(criterion, submission.place):
        return build_error_verdict(
            criterion, "; ".join(explain_encoding(deliverables.undecoded[0]))
        )
    output = deliverables.text if criterion.is_judged else deliverables.checked_text
    transcript = Transcript(output=output, duration_ms=submission.duration_ms)
    files = some(list(deliverables.files), _MOST_FILES_NAMED)
    material = Material(
        transcript,
        masked=transcript.replace(output=runtime.mask(output)),
        context={"task": submission.task, "files": files},
        place=lambda: submission.place,
        quotable=runtime.mask(deliverables.quotable_text) if criterion.is_judged else None,
        read_pieces=deliverables.read_pieces,
    )
    try:
        filled = fill_criterion(criterion, submission.place, submission.state_keys)
        return grade_assertion(runtime, judge, filled, material)
    except EffectError as error:
        return build_error_verdict(criterion, runtime.mask(str(error)))


def needs_decoded_text(criterion: Criterion, place: Place) -> bool:
    """Return whether a criterion could pass wrongly on text whose bad bytes are replaced."""
    if criterion.kind in TEXTLESS_KINDS:
        return False
    try:
        filled = fill_criterion(criterion, place, ())
    except EffectError:
        return False  # Grading reports that, and reads nothing.
    return not is_safe_on_bad_bytes(filled.assertion)


def _ask_judge(
    runtime: Runtime, spec: ModelSpec | None, criteria: Sequence[Criterion], submission: Submission
) -> dict[str, AssertionVerdict]:
    judge = _open_judge(runtime, spec, criteria, submission)
    pool = ThreadPoolExecutor(judge.spec.concurrency)
    try:
        futures = {
            criterion.key: pool.submit(grade_criterion, runtime, criterion, submission, judge)
            for criterion in criteria
        }
        return {name: future.result() for name, future in futures.items()}
    except KeyboardInterrupt:
        runtime.cancelled.set()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        judge.close()


def require_judge(
    runtime: Runtime, spec: ModelSpec | None, criteria: Sequence[Criterion]
) -> ModelSpec:
    """Return the judge for these criteria. Refuse unless there is one, and it is approved."""
    if spec is None:
        names = some([criterion.key for criterion in criteria])
        raise Refusal(
            Code.NO_JUDGE,
            f"{names} needs a judge, and none is configured",
            "add `judge: NAME` to .syncd.yaml and commit it, or give each a `check`; "
            "no retry was used",
        )
    runtime.trust.require(spec.grant)
    return spec


def _open_judge(
    runtime: Runtime, spec: ModelSpec | None, criteria: Sequence[Criterion], submission: Submission
) -> Model:
    spec = require_judge(runtime, spec, criteria)
    names = some([criterion.key for criterion in criteria])
    size = len(submission.deliverables.text)
    too_large = submission.deliverables.too_large
    if too_large or size > LONGEST_MATERIAL:
        what = some(too_large) or f"the deliverables, of {size:,} characters,"
        raise Refusal(
            Code.TOO_LARGE,
            f"{what} cannot be shown to the judge, which takes {LONGEST_MATERIAL:,}, "
            "and nothing is cut to fit",
            f"name fewer `deliverables`, or give {names} a `check`; no retry was used",
        )

    try:
        return Model(runtime, spec, lambda: submission.place.root)
    except EffectError as error:
        message = f"the judge cannot be asked: {error.message}"
        raise Fault(Code.GATE_ERROR, message, error.hint) from None


def _find_error(grades: dict[str, AssertionVerdict]) -> Fault | None:
    for name, graded in grades.items():
        if graded.is_error:
            message = f"the gate reached no verdict: {name}: {graded.evidence}"
            hint = "no retry was used; once that is mended, hand the work in again"
            return Fault(Code.GATE_ERROR, message, hint)
    return None


def _describe_result(
    runtime: Runtime, criterion: AcceptanceCriterion, graded: AssertionVerdict | None
) -> CriterionResult:
    result = CriterionResult(
        criterion_id=criterion.id,
        criterion_text=criterion.description,
        method=criterion.method,
        required=criterion.is_required,
        weight=criterion.weight,
        passed=None,
        score=None,
        feedback="A person decides this.",
        evidence=[],
    )
    if graded is None:
        return result
    if not graded.is_error:
        passed = graded.status == "pass"
        result["passed"] = passed
        result["score"] = float(passed)
    result["feedback"] = graded.evidence
    if criterion.check:
        result["feedback"] = f"{runtime.mask(graded.text)}: {graded.evidence}"
    if graded.quote:
        result["evidence"] = [graded.quote]
    return result
