"""Runs suites, by hand and from hooks."""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Option
from syncd.base.replies.evals import Evaluated, SuiteResult, SuiteStanding, Trouble
from syncd.base.wording import some
from syncd.core.engine.scores.limits import apply_breaches
from syncd.effects.runtime import Runtime
from syncd.evals.base_revision import BaseRevision
from syncd.evals.budget import Budget
from syncd.evals.confirm import SuiteConfirmation
from syncd.evals.events import Listener, ignore_event
from syncd.evals.histories import split_history
from syncd.evals.iteration import Options, SuiteEvaluation, build_empty_result
from syncd.evals.lineage import trace_origin
from syncd.evals.load import find_runnable_suite, load_suite
from syncd.evals.plan import ALL_CASES, Shard, make_plan
from syncd.evals.recorder import ResultRecorder
from syncd.evals.selection import Selection, select_work
from syncd.evals.spending import Purse
from syncd.evals.suite import Suite
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.repo.revision import Revision
from syncd.repo.revisions import (
    build_runtime,
    load_revision,
    load_revision_quietly,
    require_configured,
)
from syncd.storage.git import history
from syncd.storage.git.status import list_uncommitted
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
    confirm: str | None = None,
    subjects: Sequence[str] = (),
    max_cost: float | None = None,
    _listener: Listener = ignore_event,
) -> Evaluated:
    """Run the stale cases of these suites, or of all, and record the results.

    The work tree is evaluated, unless `rev` names a revision. What keeps one suite from running is
    that suite's `error`, and is not raised. `confirm` names a base branch: both sides are measured,
    and the cases that differ are decided by fresh repeats.

    SUITE/CASE names one case. `subjects` are models or agents to run in place of a suite's own,
    each in the history SUITE+NAME. No case starts once `max_cost` dollars are spent.
    """
    if concurrency is not None:
        require_positive("concurrency", concurrency)
    purse = Purse(max_cost)
    revision = _load_evaluated_revision(checkout, rev)
    require_configured(revision, rev)
    selection = select_work(revision, _list_names(suites), _list_names(subjects))
    if not selection:
        what = "suite with prompts" if subjects else "suite"
        hint = Hint("write one in evals/, or bring one in with ", Call("import skill"))
        raise Refusal(Code.NO_SUITES, f"{rev or 'the work tree'} has no {what}", hint)
    options = Options(
        force=force,
        dry_run=dry_run,
        shard=_parse_shard(shard),
        note=clean_text(note, "note", str),
        concurrency=concurrency,
        rev=rev,
        listener=_listener,
    )
    if confirm is None:
        return _evaluate_suites(checkout, revision, selection, options, purse)
    _require_whole_run(options, selection)
    base = BaseRevision(checkout, revision, confirm)
    return _evaluate_suites(checkout, revision, selection, options, purse, base)


def evaluate_for_hook(
    checkout: Checkout,
    *,
    moment: str,
    commit: str,
    _listener: Listener = ignore_event,
) -> Evaluated:
    """Run the suites whose `run_on` has this moment."""
    revision = load_revision_quietly(checkout, commit)
    names = [
        name
        for name in revision.names("suite")
        if moment in revision.document("suite", name).get("run_on", ())
    ]
    if not names:
        return {"ok": True, "dry_run": False, "suites": []}
    note = history.read_subject(checkout.location, commit) if moment == "commit" else None
    options = Options(note=note, is_hook=True, listener=_listener)
    selection: Selection = {name: frozenset() for name in names}
    return _evaluate_suites(checkout, revision, selection, options, Purse())


def list_stale_suites(checkout: Checkout, worktree: bool) -> list[SuiteStanding]:
    """List the suites of the work tree, or of HEAD, that have cases with no current result."""
    if not checkout.cached_definitions(worktree).names("suite"):
        return []
    revision = load_revision(checkout, None if worktree else "HEAD")
    logbook = Logbook(checkout.records().database)
    suites = [_measure_staleness(revision, name, logbook) for name in revision.names("suite")]
    return [suite for suite in suites if suite]


def _load_evaluated_revision(checkout: Checkout, rev: str | None) -> Revision:
    if rev is None and not list_uncommitted(checkout.location):
        # An eval compiles HEAD in any case, and a work tree with no edits would give the same.
        return load_revision(checkout, "HEAD")._replace(is_work_tree=True)
    return load_revision(checkout, rev)


def _measure_staleness(revision: Revision, name: str, logbook: Logbook) -> SuiteStanding | None:
    cases = len(revision.document("suite", name)["cases"])
    suite = find_runnable_suite(revision, name)
    if suite is None:
        return {"suite": name, "stale": cases, "cases": cases, "why": "it has no subject"}
    plan = make_plan(suite, logbook)
    if not plan.stale:
        return None
    if not logbook.iterations(name):
        why = "it has never run"
    elif plan.existing:
        why = "its iteration is incomplete"
    else:
        why = "it has changed"
    stale = len({target.case.id for target in plan.stale})
    return {"suite": name, "stale": stale, "cases": cases, "why": why}


def _list_names(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _parse_shard(typed: str | None) -> Shard:
    if typed is None:
        return ALL_CASES
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", typed.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        hint = "give I/N, with I from 1 to N, such as 2/4"
        raise UsageError(Code.BAD_NUMBER, f"the shard cannot be `{typed}`", hint)
    return Shard(int(match[1]), int(match[2]))


def _require_whole_run(options: Options, selection: Selection) -> None:
    if any(cases or split_history(name)[1] for name, cases in selection.items()):
        message = "a confirmation is of whole suites, with their own subjects"
        raise UsageError(Code.USAGE, message, Hint("name no case, and leave out ", Option("with")))
    conflicts = {
        "force": options.force,
        "dry_run": options.dry_run,
        "shard": options.shard != ALL_CASES,
    }
    for name, is_given in conflicts.items():
        if is_given:
            message = "a confirmation needs the results that both sides have for every case"
            raise UsageError(Code.USAGE, message, Hint("run it apart from ", Option(name)))


def _evaluate_suites(
    checkout: Checkout,
    revision: Revision,
    selection: Selection,
    options: Options,
    purse: Purse,
    base: BaseRevision | None = None,
) -> Evaluated:
    results = {name: build_empty_result(name) for name in selection}
    with closing(ResultRecorder(checkout.store, checkout.remote(), checkout.actor())) as recorder:
        loader = _Loader(checkout, recorder, revision, options, base)
        # All are read before any runs, as files may be edited or the worktree removed meanwhile.
        ready: dict[str, SuiteEvaluation | SuiteConfirmation] = {}
        for name, cases in selection.items():
            try:
                ready[name] = loader.load(name, cases, purse)
            except Refusal as refusal:
                results[name]["error"] = _describe_refusal(refusal)

        for name, evaluation in ready.items():
            results[name] = evaluation.result
            try:
                evaluation.run()
            except Refusal as refusal:
                results[name]["error"] = _describe_refusal(refusal)
            apply_breaches(results[name]["comparison"], results[name]["breaches"])

    is_ok = all(_is_ok(result) for result in results.values())
    return {"ok": is_ok, "dry_run": options.dry_run, "suites": list(results.values())}


class _Loader:
    """Reads all that the eval of a suite needs, on the base too if there is one to confirm."""

    def __init__(
        self,
        checkout: Checkout,
        recorder: ResultRecorder,
        revision: Revision,
        options: Options,
        base: BaseRevision | None,
    ) -> None:
        self._checkout = checkout
        self._recorder = recorder
        self._revision = revision
        self._options = options
        self._base = base
        self._runtime = build_runtime(checkout, revision)
        self._logbook = Logbook(checkout.records().database)
        self._load_revision = cache(partial(load_revision_quietly, checkout))

    def load(
        self, name: str, cases: frozenset[str], purse: Purse
    ) -> SuiteEvaluation | SuiteConfirmation:
        suite = load_suite(self._revision, name)
        _require_cases(suite, cases)
        # A confirmation gates merges, so a limit that nobody chose must not make it fail.
        has_chosen_limit = self._base is not None and "max_calls" in suite.document
        budget = Budget(suite, is_limited=self._options.is_hook or has_chosen_limit, purse=purse)
        head = self._prepare(suite, self._runtime, self._options._replace(cases=cases), budget)
        if self._base is None:
            return head

        base = None
        old = self._base.find_suite(name)
        if old:
            runtime = build_runtime(self._checkout, old.revision)
            options = self._options._replace(note=None, rev=old.revision.commit)
            base = self._prepare(old, runtime, options, budget)
        return SuiteConfirmation(self._recorder, base, head, self._checkout.warn)

    def _prepare(
        self, suite: Suite, runtime: Runtime, options: Options, budget: Budget
    ) -> SuiteEvaluation:
        suite.preload()
        origin = trace_origin(self._checkout, suite, self._logbook, self._load_revision)
        return SuiteEvaluation(runtime, self._recorder, suite, origin, options, budget)


def _require_cases(suite: Suite, ids: frozenset[str]) -> None:
    left_out = sorted(ids - {case.id for case in suite.cases})
    if left_out:
        message = f"only an agent can run {some(left_out)}, which tests what triggers a skill"
        raise Refusal(Code.NO_SUBJECT, message, Hint("name one, as in ", Option("with", "claude")))


def _describe_refusal(refusal: Refusal) -> Trouble:
    return {"code": refusal.code, "message": refusal.message, "hint": refusal.hint}


def _is_ok(result: SuiteResult) -> bool:
    """Return whether a suite ran with no error, and is not worse. A failed case is no error."""
    if result["error"] or result["breaches"]:
        return False
    attempted = {planned["case"] for planned in result["stale"]}
    if any(run["status"] == "error" and run["case"] in attempted for run in result["runs"]):
        return False
    comparison = result["comparison"]
    return comparison is None or comparison["verdict"] != "worse"
