"""Gathers results and walks into one value, for both the terminal's report and the page."""

import os
from collections import Counter
from collections.abc import Collection, Sequence

from syncd.base.errors import Refusal
from syncd.base.replies.evals import Run
from syncd.base.replies.reports import (
    ChainReport,
    PathReport,
    Report,
    ReportedFailure,
    ReportedWalk,
    StepStatistics,
    SuiteReport,
    TranscriptPart,
)
from syncd.chains.coverage import coverage
from syncd.chains.graph import draw_chain
from syncd.chains.summary import summarise_chains
from syncd.core.engine.graph import build_graph
from syncd.core.engine.scores.rates import count_cases_to_run
from syncd.evals.load import resolve_suite_name
from syncd.evals.logbook.failures import (
    rank_commented_runs,
    rank_failing_runs,
    read_imported_output,
)
from syncd.evals.logbook.lookup import History
from syncd.evals.logbook.versus import compare_iterations
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import read_path, require_positive
from syncd.repo.revisions import load_revision_quietly
from syncd.report.trends import build_trends, choose_window
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.walks.visit_counts import list_walks_by_path
from syncd.storage.index.walks.visits import total_steps_by_path
from syncd.storage.records.project_record import derive_step_statuses
from syncd.storage.records.transcripts import Transcripts, parse_reference

_MAX_WALKS = 10
_MAX_PART_LENGTH = 20_000


def report(
    checkout: Checkout,
    suite: str | None = None,
    *,
    last: int = 100,
    limit: int = 10,
    transcripts: bool = True,
) -> Report:
    """Report on the suites, the paths with their walks, and the chains; or on one `suite`.

    Each suite has its trends over the `last` iterations, and its `limit` worst failures.
    """
    require_positive("last", last)
    require_positive("limit", limit, 0)
    database = checkout.records().database
    recorded = Logbook(database).suites()
    names = _select_suites(checkout, suite, recorded)
    store = Transcripts(checkout.store, checkout.remote()) if transcripts else None
    suites = [
        _report_suite(checkout, name, last, limit, store) for name in names if name in recorded
    ]

    walks = list_walks_by_path(database)
    paths = _list_tested_paths(suites)
    if suite is None:
        paths = [*walks, *paths]
    totals = total_steps_by_path(database) if paths else {}
    return {
        "repository": os.path.basename(checkout.location.top),
        "commit": checkout.store.head().commit,
        "transcripts": transcripts,
        "suites": suites,
        "unevaluated": [name for name in names if name not in recorded],
        "paths": [
            _report_path(checkout, name, walks.get(name, []), totals.get(name, []))
            for name in dict.fromkeys(paths)
        ],
        "chains": _report_chains(checkout) if suite is None else [],
    }


def _select_suites(checkout: Checkout, wanted: str | None, recorded: Collection[str]) -> list[str]:
    defined = checkout.definitions().names("suite")
    known = sorted({*recorded, *defined})
    if wanted is not None:
        return [resolve_suite_name(wanted, known)]
    # The logbook also has the suites of other branches, and those that were removed.
    here = {*defined, *load_revision_quietly(checkout, None).names("suite")}
    return [name for name in known if name in here]


def _list_tested_paths(suites: Sequence[SuiteReport]) -> list[str]:
    subjects = [suite["iteration"]["subject"] or "" for suite in suites]
    return [subject.removeprefix("path ") for subject in subjects if subject.startswith("path ")]


def _report_suite(
    checkout: Checkout, name: str, last: int, limit: int, store: Transcripts | None
) -> SuiteReport:
    history = History(checkout, name)
    logbook = history.logbook
    present, is_current = history.present
    runs = logbook.runs(present["id"])

    comparison = None
    before = None if count_cases_to_run(present) else history.before(present)
    if before:
        comparison = compare_iterations(logbook, before, present)

    failing = rank_failing_runs(runs)
    feedback = history.feedback(present)
    commented = rank_commented_runs(runs, feedback)

    def describe(run: Run) -> ReportedFailure:
        return ReportedFailure(
            **run,
            feedback=feedback.get(run["case"], []),
            transcript=_read_transcript(checkout, store, run["transcript_ref"]),
        )

    iterations = history.iterations[choose_window(history.iterations, present, last)]
    trends = build_trends(iterations, logbook.runs)
    return {
        "suite": name,
        "iteration": present,
        "current": is_current,
        "comparison": comparison,
        "total_iterations": len(history.iterations),
        "iterations": iterations,
        "categories": trends.categories,
        "cases": trends.cases,
        "total_failures": len(failing),
        "failures": [describe(run) for run in failing[:limit]],
        "total_commented": len(commented),
        "commented": [describe(run) for run in commented[:limit]],
    }


def _read_transcript(
    checkout: Checkout, store: Transcripts | None, reference: str | None
) -> list[TranscriptPart]:
    if store is None or reference is None:
        return []
    file = parse_reference(reference)
    if not file:
        return _clip_parts(output=read_imported_output(checkout, reference).text)
    transcript = store.load(file)
    if transcript is None:
        return []
    return _clip_parts(
        instructions=transcript.instructions,
        prompt=transcript.prompt,
        thinking=transcript.thinking,
        output=transcript.output,
        stderr=transcript.stderr,
    )


def _clip_parts(**texts: str | None) -> list[TranscriptPart]:
    parts = []
    for name, text in texts.items():
        # An empty output is worth showing. Other empty parts are not.
        if isinstance(text, str) and (text or name == "output"):
            shown = text[:_MAX_PART_LENGTH]
            parts.append(TranscriptPart(name=name, text=shown, omitted=len(text) - len(shown)))
    return parts


def _report_path(
    checkout: Checkout, name: str, walks: Sequence[ReportedWalk], totals: list[StepStatistics]
) -> PathReport:
    """Report on a path and its walks, which come newest first."""
    visits: Counter[str] = Counter()
    for walk in walks:
        for step in walk["steps"]:
            visits[step["step"]] += step["visits"]
    path = PathReport(
        path=name,
        description="",
        steps=[],
        edges=[],
        calls=[],
        visits=dict(visits),
        step_statistics=totals,
        total_walks=len(walks),
        walks=list(walks[:_MAX_WALKS]),
    )
    try:
        documents = read_path(checkout.definitions(), name)
    except Refusal:
        return path  # Its walks outlive a path that was removed or broken.
    graph = build_graph(*documents, _step_statuses(walks[0]) if walks else {})
    path["description"] = graph["description"]
    path["steps"] = graph["steps"]
    path["edges"] = graph["edges"]
    path["calls"] = graph["calls"]
    order = {step["id"]: number for number, step in enumerate(graph["steps"])}
    path["step_statistics"] = sorted(totals, key=lambda total: order.get(total["step"], len(order)))
    return path


def _step_statuses(walk: ReportedWalk) -> dict[str, str | None]:
    outcomes = {step["step"]: step["outcome"] for step in walk["steps"]}
    return derive_step_statuses(outcomes, walk["step"], walk["status"])


def _report_chains(checkout: Checkout) -> list[ChainReport]:
    names = [summary["chain"] for summary in summarise_chains(checkout)]
    return [
        ChainReport(graph=draw_chain(checkout, name), coverage=coverage(checkout, name))
        for name in names
    ]
