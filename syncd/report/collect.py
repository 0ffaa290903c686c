"""Gathers the logbook and the walks into one value, from which the terminal's report and the page are both made."""

import os
from collections import Counter
from collections.abc import Sequence

from syncd.base.errors import Refusal
from syncd.base.replies.reports import (
    PathReport,
    Report,
    ReportedFailure,
    ReportedWalk,
    SuiteReport,
    TranscriptPart,
)
from syncd.chains.coverage import coverage
from syncd.chains.position import summaries
from syncd.core.engine.graph import graph_of
from syncd.core.engine.scores.compare import compare_runs
from syncd.evals.logbook.compare import imported_transcript, worst_first
from syncd.evals.logbook.lookup import History
from syncd.operations.graph import graph_of_chain
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import path_documents, require_positive
from syncd.repo.revisions import load_revision_quietly, suite_name
from syncd.report.trends import trends
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.walks.visit_counts import walks_by_path
from syncd.storage.records.transcripts import Transcripts, file_in
from syncd.walks.position import step_statuses

_MOST_WALKS = 10
_LONGEST_PART = 20_000
_PARTS = ("instructions", "prompt", "output", "stderr")


def report(
    checkout: Checkout,
    suite: str | None = None,
    *,
    last: int = 100,
    limit: int = 10,
    transcripts: bool = True,
) -> Report:
    """Trends over each suite's `last` iterations, its `limit` worst failures, and the paths with their walks."""
    require_positive("last", last)
    require_positive("limit", limit, 0)
    database, defined = checkout.records().database, checkout.definitions().names("suite")
    recorded = Logbook(database).suites()
    names = sorted({*recorded, *defined})
    if suite is not None:
        names = [suite_name(suite, names)]
    else:
        # The logbook also has the suites of other branches, and those that were removed.
        here = {*defined, *load_revision_quietly(checkout, None).names("suite")}
        names = [name for name in names if name in here]
    store = Transcripts(checkout.store, checkout.remote()) if transcripts else None
    suites = [_suite(checkout, name, last, limit, store) for name in names if name in recorded]
    walks = walks_by_path(database)
    subjects = (one["iteration"]["subject"] or "" for one in suites)
    tested = [subject.removeprefix("path ") for subject in subjects if subject.startswith("path ")]
    paths = dict.fromkeys([*(walks if suite is None else ()), *tested])
    return {
        "repository": os.path.basename(checkout.location.top),
        "commit": checkout.store.head().commit,
        "transcripts": transcripts,
        "suites": suites,
        "unevaluated": [name for name in names if name not in recorded],
        "paths": [_path(checkout, name, walks.get(name, [])) for name in paths],
        "chains": [
            {
                "graph": graph_of_chain(checkout, one["chain"]),
                "coverage": coverage(checkout, one["chain"]),
            }
            for one in (summaries(checkout) if suite is None else ())
        ],
    }


def _suite(
    checkout: Checkout, name: str, last: int, limit: int, store: Transcripts | None
) -> SuiteReport:
    history = History(checkout, name)
    logbook, iterations = history.logbook, history.iterations[-last:]
    present, is_current = history.present
    runs = logbook.runs(present["id"])
    before = history.before(present) if present["complete"] else None
    categories, cases = trends(iterations, logbook.runs)
    failing, said = worst_first(runs), history.feedback(present)
    return {
        "suite": name,
        "iteration": present,
        "current": is_current,
        "comparison": compare_runs(before, logbook.runs(before["id"]), present, runs)
        if before
        else None,
        "total_iterations": len(history.iterations),
        "iterations": iterations,
        "categories": categories,
        "cases": cases,
        "total_failures": len(failing),
        "failures": [
            ReportedFailure(
                **run,
                feedback=said.get(run["case"], []),
                transcript=_transcript(checkout, store, run["transcript_ref"]),
            )
            for run in failing[:limit]
        ],
    }


def _transcript(
    checkout: Checkout, store: Transcripts | None, reference: str | None
) -> list[TranscriptPart]:
    if store is None or reference is None:
        return []
    file = file_in(reference)
    made = (
        (store.read(file) or {})
        if file
        else {"output": imported_transcript(checkout, reference)[1]}
    )
    return [
        TranscriptPart(
            name=name, text=text[:_LONGEST_PART], omitted=max(len(text) - _LONGEST_PART, 0)
        )
        for name in _PARTS
        if isinstance(text := made.get(name), str) and (text or name == "output")
    ]


def _path(checkout: Checkout, name: str, walks: Sequence[ReportedWalk]) -> PathReport:
    visits: Counter[str] = Counter()
    for walk in walks:
        visits.update({step["step"]: step["visits"] for step in walk["steps"]})
    found = PathReport(
        path=name,
        description="",
        steps=[],
        edges=[],
        visits=dict(visits),
        total_walks=len(walks),
        walks=list(walks[:_MOST_WALKS]),
    )
    try:
        documents = path_documents(checkout.definitions(), name)
    except Refusal:
        return found  # Its walks outlive a path that was removed or broken.
    drawn = graph_of(*documents, _statuses(walks[0]) if walks else {})
    found["description"], found["steps"], found["edges"] = (
        drawn["description"],
        drawn["steps"],
        drawn["edges"],
    )
    return found


def _statuses(walk: ReportedWalk) -> dict[str, str | None]:
    return step_statuses({**walk, "steps": {one["step"]: one for one in walk["steps"]}})
