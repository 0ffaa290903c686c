"""Runs suites, by hand and from hooks."""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.evals import Evaluated, SuiteResult, SuiteStanding
from syncd.evals import events
from syncd.evals.events import Listener, ignore_event
from syncd.evals.iteration import Options, Origin, Progress, empty_result, iterate
from syncd.evals.lineage import origin_of
from syncd.evals.load import find_runnable_suite, load_suite, resolve_suite_name
from syncd.evals.plan import Shard, plan
from syncd.evals.recorder import ResultRecorder
from syncd.evals.suite import Suite
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.repo.revision import Revision
from syncd.repo.revisions import (
    load_revision,
    load_revision_quietly,
    require_configured,
    world_of,
)
from syncd.storage.git import history
from syncd.storage.index.evals.queries import Logbook


def evaluate(
    checkout: Checkout,
    suites: Sequence[str] = (),
    *,
    rev: str | None = None,
    force: bool = False,
    dry_run: bool = False,
    shard: str | None = None,
    note: str | None = None,
    concurrency: int | None = None,
    _listener: Listener = ignore_event,
    _progress: Progress | None = None,  # SHIM: use _listener
) -> Evaluated:
    """Runs the stale cases of these suites, or of all, in the work tree or at a revision, and records the results."""
    if concurrency is not None:
        require_positive("concurrency", concurrency)
    library = load_revision(checkout, rev)
    require_configured(library, rev)
    known = sorted([*library.names("suite"), *library.broken("suite")])
    typed = [suites] if isinstance(suites, str) else suites
    names = list(dict.fromkeys(resolve_suite_name(one, known) for one in typed)) or known
    if not names:
        hint = "write one in evals/, or bring one in with `syncd import skill`"
        raise Refusal(Code.NO_SUITES, f"{rev or 'the work tree'} has no suite", hint)
    options = Options(force, dry_run, _shard(shard), clean_text(note, "note", str), concurrency)
    return _evaluate(
        checkout, library, names, options._replace(progress=_progress or partial(_tell, _listener))
    )


def evaluate_for_hook(
    checkout: Checkout,
    *,
    moment: str,
    commit: str,
    _listener: Listener = ignore_event,
    _progress: Progress | None = None,  # SHIM: use _listener
) -> Evaluated:
    """Runs the suites whose run_on has this moment."""
    library = load_revision_quietly(checkout, commit)
    names = [
        name
        for name in library.names("suite")
        if moment in library.document("suite", name).get("run_on", ())
    ]
    if not names:
        return {"ok": True, "dry_run": False, "suites": []}
    note = history.subject_of(checkout.location, commit) if moment == "commit" else None
    options = Options(note=note, is_hook=True)
    return _evaluate(
        checkout, library, names, options._replace(progress=_progress or partial(_tell, _listener))
    )


def stale_suites(checkout: Checkout, worktree: bool) -> list[SuiteStanding]:
    if not checkout.indexed(worktree).names("suite"):
        return []
    library, logbook = (
        load_revision(checkout, None if worktree else "HEAD"),
        Logbook(checkout.records().database),
    )
    found: list[SuiteStanding] = []
    for name in library.names("suite"):
        cases = len(library.document("suite", name)["cases"])
        if (suite := find_runnable_suite(library, name)) is None:
            found.append(
                {"suite": name, "stale": cases, "cases": cases, "why": "it has no subject"}
            )
        elif (planned := plan(suite, logbook)).stale:
            why = "its iteration is incomplete" if planned.existing else "it has changed"
            why = why if logbook.iterations(name) else "it has never run"
            found.append(
                {
                    "suite": name,
                    "stale": len({case.id for case, _ in planned.stale}),
                    "cases": cases,
                    "why": why,
                }
            )
    return found


def _evaluate(
    checkout: Checkout, library: Revision, names: Sequence[str], options: Options
) -> Evaluated:
    world = world_of(checkout, library)
    results = {name: empty_result(name) for name in names}
    ready: list[tuple[Suite, Origin]] = []
    logbook, revision = (
        Logbook(checkout.records().database),
        cache(partial(load_revision_quietly, checkout)),
    )
    # All are read before any runs, since the files may be edited, or the worktree removed, in the meantime.
    for name in names:
        try:
            suite = load_suite(library, name).loaded()
            ready.append((suite, origin_of(checkout, suite, logbook, revision)))
        except Refusal as refusal:
            _note(results[name], refusal)
    with closing(ResultRecorder(checkout.store, checkout.remote())) as desk:
        for suite, origin in ready:
            try:
                iterate(world, desk, suite, origin, options, results[suite.name])
            except Refusal as refusal:
                _note(results[suite.name], refusal)
    is_ok = not any(map(_is_bad, results.values()))
    return {"ok": is_ok, "dry_run": options.dry_run, "suites": list(results.values())}


def _note(result: SuiteResult, refusal: Refusal) -> None:
    result["error"] = {"code": refusal.code, "message": refusal.message, "hint": refusal.hint}


def _is_bad(result: SuiteResult) -> bool:
    attempted = {one["case"] for one in result["stale"]}
    has_errors = any(
        run["status"] == "error" and run["case"] in attempted for run in result["runs"]
    )
    return bool(
        result["error"]
        or has_errors
        or (result["comparison"] and result["comparison"]["verdict"] == "worse")
    )


def _shard(typed: str | None) -> Shard:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", "1/1" if typed is None else typed.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError(
            Code.BAD_NUMBER,
            f"the shard cannot be `{typed}`",
            "give I/N, with I from 1 to N, such as 2/4",
        )
    return int(found[1]), int(found[2])


def _tell(listener: Listener, suite: str, done: int | None, total: int | None) -> None:
    if done is None or total is None:
        listener(events.Waiting(suite))
    else:
        listener(events.Progress(suite, done, total))
