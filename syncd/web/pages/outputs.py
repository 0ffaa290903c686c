"""One output of a suite, and judging it.

Every link and form names the iteration by its id, and a label also names the output. So results
that arrive meanwhile cannot move a label to something that the reader did not see.
"""

from starlette.responses import Response

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.evals import Attempt, Iteration
from syncd.base.wording import counted
from syncd.evals.logbook.feedback import ShownVerdicts
from syncd.evals.logbook.lookup import History
from syncd.operations import registry
from syncd.report.outputs import OutputReader, choose_telling_attempt
from syncd.report.prompts import choose_title, fill_in_prompts
from syncd.storage.index.evals.browse import OutputPlace, find_expected_output
from syncd.storage.index.evals.tables import run_id
from syncd.web.label_queue import LabelQueue, Spot
from syncd.web.pages.suite import choose_iteration
from syncd.web.request import PageRequest, Route

_MAX_LENGTH = 200_000
_NO_REASON = "Labelled with no reason given."
_SHOWN_VERDICT = "shown-"  # With an assertion's hash, a field for its verdict as the page had it.


def show_output(request: PageRequest) -> Response:
    history = History(request.checkout, request.params["name"])
    iteration = choose_iteration(request, history)
    run = history.require_run(iteration, request.query.get("case", ""))
    (run,) = fill_in_prompts(request.checkout, iteration, [run])
    attempts = history.logbook.attempts(run["run_id"])
    attempt = _choose_attempt(request, attempts)
    queue = LabelQueue(request.checkout, iteration)
    place = queue.find_place(run["case"], attempt["repeat"], baseline=attempt["baseline"])
    assertion = queue.choose_assertion(place, request.query.get("assertion"))
    return request.render(
        "suite_output.html",
        history=history,
        iteration=iteration,
        run=run,
        title=choose_title(run),
        expected=find_expected_output(request.checkout.records().database, run["run_id"]),
        attempts=attempts,
        output=OutputReader(request.checkout).read(attempt, _MAX_LENGTH, in_full=True),
        comments=history.feedback(iteration).get(run["case"], []),
        queue=queue,
        place=place,
        assertion=assertion,
        back=queue.find_labelled_before(Spot(place, assertion) if assertion else None),
    )


def start_judging(request: PageRequest) -> Response:
    """Lead to the first output that lacks a label, or say that there is none."""
    history = History(request.checkout, request.params["name"])
    iteration = choose_iteration(request, history)
    queue = LabelQueue(request.checkout, iteration)
    place = queue.find_next()
    if place:
        return _lead_to_output(request, iteration, place)
    return request.render(
        "suite_judged.html",
        history=history,
        iteration=iteration,
        queue=queue,
        back=queue.find_labelled_before(None),
    )


def give_feedback(request: PageRequest) -> Response:
    history = History(request.checkout, request.params["name"])
    iteration = choose_iteration(request, history)
    verdicts = _read_verdicts(request)
    _record_feedback(request, iteration, verdicts)

    queue = LabelQueue(request.checkout, iteration)
    place = _find_place(request, queue)
    if not verdicts:
        return _lead_to_output(request, iteration, place, notice="Feedback recorded.")
    notice = f"Recorded {counted(len(verdicts), 'label')} on {place.case}."
    following = place if place.baseline else queue.find_next(place)
    if following:
        return _lead_to_output(request, iteration, following, notice=notice)
    short_id = iteration["short_id"]
    return request.redirect("suites", history.suite, "judge", iteration=short_id, notice=notice)


def move_to_output(request: PageRequest) -> Response:
    """Lead to another output, and keep what was typed about this one as feedback.

    A move is posted as a label is, so that the page takes all keys in the order of their presses.
    """
    history = History(request.checkout, request.params["name"])
    iteration = choose_iteration(request, history)
    queue = LabelQueue(request.checkout, iteration)
    place = _find_place(request, queue, prefix="to_")
    notice = None
    if request.form.get("comment", "").strip():
        _record_feedback(request, iteration, {})
        notice = "Feedback recorded."
    assertion = request.query.get("to_assertion")
    return _lead_to_output(request, iteration, place, assertion=assertion, notice=notice)


def _find_place(request: PageRequest, queue: LabelQueue, prefix: str = "") -> OutputPlace:
    """Return the output that the query names, in fields that start with `prefix`."""
    return queue.find_place(
        request.query.get(f"{prefix}case", ""),
        request.number(f"{prefix}repeat", 1),
        baseline=bool(request.query.get(f"{prefix}baseline")),
    )


def _record_feedback(request: PageRequest, iteration: Iteration, verdicts: dict[str, bool]) -> None:
    text = request.form.get("comment", "").strip()
    shown = None
    if verdicts:
        shown = ShownVerdicts(request.form.get("output", ""), verdicts)
        text = text or _NO_REASON
    if text and request.query.get("baseline"):
        # Feedback is handed on with its case, where it would read as being about the instructions.
        text = f"On the baseline: {text}"
    run = run_id(iteration["suite"], request.query.get("case", ""), iteration["id"])
    request.call(registry.feedback, run, text, _shown=shown)


def _read_verdicts(request: PageRequest) -> dict[str, bool]:
    """Return the labels that the pressed button stands for. A plain comment has none."""
    button = request.form.get("verdict", "")
    if not button:
        return {}
    if button in ("pass", "fail"):
        return {request.form.get("assertion", ""): button == "pass"}
    shown = {
        name.removeprefix(_SHOWN_VERDICT): value == "pass"
        for name, value in request.form.items()
        if name.startswith(_SHOWN_VERDICT)
    }
    if shown and button == "agree":
        return shown
    if shown and button == "pass-rest":
        return dict.fromkeys(shown, True)
    raise UsageError(Code.USAGE, "that labels no assertion", "choose one, and then Pass or Fail")


def _choose_attempt(request: PageRequest, attempts: list[Attempt]) -> Attempt:
    is_baseline = bool(request.query.get("baseline"))
    candidates = [attempt for attempt in attempts if attempt["baseline"] == is_baseline]
    if request.query.get("repeat"):
        repeat = request.number("repeat", 1)
        candidates = [attempt for attempt in candidates if attempt["repeat"] == repeat]
    elif not candidates and not is_baseline:
        candidates = attempts  # So far only the baseline has run.
    if not candidates:
        raise Refusal(Code.NOT_FOUND, "this run has no such output", "open the case from its suite")
    return choose_telling_attempt(candidates) or candidates[0]


def _lead_to_output(
    request: PageRequest,
    iteration: Iteration,
    place: OutputPlace,
    *,
    assertion: str | None = None,
    notice: str | None = None,
) -> Response:
    return request.redirect(
        "suites",
        iteration["suite"],
        "output",
        iteration=iteration["short_id"],
        case=place.case,
        repeat=place.repeat,
        baseline=1 if place.baseline else None,
        assertion=assertion,
        notice=notice,
    )


ROUTES = [
    Route("GET", "/suites/{name}/output", show_output),
    Route("GET", "/suites/{name}/judge", start_judging),
    Route("POST", "/suites/{name}/feedback", give_feedback),
    Route("POST", "/suites/{name}/move", move_to_output),
]
