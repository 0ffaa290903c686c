"""A suite at one iteration, the list of its iterations, and two of them side by side."""

from collections import Counter
from typing import Any

from starlette.responses import Response

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.evals import Iteration
from syncd.core.engine.scores.compare import compare_runs
from syncd.core.engine.scores.rates import count_cases_to_run
from syncd.evals.histories import split_history
from syncd.evals.logbook.lookup import History
from syncd.evals.logbook.versus import load_batches
from syncd.report.outputs import OutputReader
from syncd.report.prompts import load_runs
from syncd.report.side_by_side import read_pair, set_side_by_side
from syncd.report.trends import NO_CATEGORY, find_column
from syncd.web.request import PageRequest, Route
from syncd.web.suite_cases import CaseFilter, filter_runs, group_cases, load_rows, load_trend

_RECENT_ITERATIONS = 8
_PAIRS_ON_A_PAGE = 10
_MAX_PAIRED_LENGTH = 6_000


def show_suite(request: PageRequest) -> Response:
    try:
        history = History(request.checkout, request.params["name"])
    except Refusal as refusal:
        if refusal.code != Code.NO_RESULTS:
            raise
        return request.render("suite_unevaluated.html", name=request.params["name"])
    shown = choose_iteration(request, history)
    runs = load_runs(request.checkout, shown)
    before = None if count_cases_to_run(shown) else history.before(shown)
    comparison = None
    if before:
        batches = load_batches(history.logbook, before, shown)
        comparison = compare_runs(before, history.logbook.runs(before["id"]), shown, runs, batches)
    comments = history.feedback(shown)
    groups = group_cases(runs, comparison, set(comments))

    wanted = CaseFilter(*(request.query.get(name, "") for name in ("q", "status", "category")))
    found = filter_runs(runs, wanted, groups)
    paging = request.paging(len(found))
    position = find_column(history.iterations, shown)
    columns = history.iterations[: position + 1][-_RECENT_ITERATIONS:]
    database = request.checkout.records().database
    return request.render(
        "suite_cases.html",
        history=history,
        iteration=shown,
        histories=_list_histories(history),
        comparison=comparison,
        trend=load_trend(database, history.iterations, shown),
        has_outputs=any(run["transcript_ref"] for run in runs),
        categories=sorted({run["category"] or NO_CATEGORY for run in runs}),
        groups=groups,
        wanted=wanted,
        comments=comments,
        columns=columns,
        rows=load_rows(database, found[paging.rows], columns),
        paging=paging,
    )


def list_iterations(request: PageRequest) -> Response:
    history = History(request.checkout, request.params["name"])
    paging = request.paging(len(history.iterations))
    return request.render(
        "suite_iterations.html",
        history=history,
        iteration=choose_iteration(request, history),
        histories=_list_histories(history),
        rows=history.iterations[::-1][paging.rows],
        paging=paging,
    )


def compare(request: PageRequest) -> Response:
    history = History(request.checkout, request.params["name"])
    histories = _list_histories(history)
    choices = {name: history.logbook.iterations(name) for name in histories}
    after = _choose_side(request, history, choices, "after") or history.present.iteration
    before = _choose_side(request, history, choices, "before") or history.before(after)
    values: dict[str, Any] = {
        "history": history,
        "iteration": after if after["suite"] == history.suite else history.present.iteration,
        "histories": histories,
        "choices": choices,
        "before": before,
        "after": after,
    }
    if before is None:
        return request.render("suite_compare.html", sides=None, **values)

    sides = set_side_by_side(request.checkout, before, after)
    kind = request.query.get("only", "")
    pairs = [pair for pair in sides.pairs if kind in ("", pair.kind)]
    paging = request.paging(len(pairs), _PAIRS_ON_A_PAGE)
    reader = OutputReader(request.checkout)
    return request.render(
        "suite_compare.html",
        sides=sides,
        kinds=Counter(pair.kind for pair in sides.pairs),
        only=kind,
        pairs=[
            read_pair(history.logbook, reader, pair, _MAX_PAIRED_LENGTH)
            for pair in pairs[paging.rows]
        ],
        paging=paging,
        **values,
    )


def choose_iteration(request: PageRequest, history: History) -> Iteration:
    typed = request.query.get("iteration")
    return history.resolve_iteration(typed) if typed else history.present.iteration


def _list_histories(history: History) -> dict[str, str | None]:
    """Map each history of the same suite to its subject, which is None for the suite's own."""
    suite, _ = split_history(history.suite)
    parts = {name: split_history(name) for name in history.logbook.suites()}
    return {name: subject for name, (base, subject) in parts.items() if base == suite}


def _choose_side(
    request: PageRequest, history: History, choices: dict[str, list[Iteration]], side: str
) -> Iteration | None:
    """A side may be of another subject, if it is given by its id."""
    typed = request.query.get(side)
    if not typed:
        return None
    for iterations in choices.values():
        for iteration in iterations:
            if iteration["short_id"] == typed:
                return iteration
    return history.resolve_iteration(typed)


ROUTES = [
    Route("GET", "/suites/{name}", show_suite),
    Route("GET", "/suites/{name}/iterations", list_iterations),
    Route("GET", "/suites/{name}/compare", compare),
]
