"""Sets up what `improve` and `prune` share: the suite at HEAD, its results, and a budget."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.locks import take_turn
from syncd.base.replies.evals import Comment
from syncd.core.definitions.suites.trigger_cases import is_trigger_only
from syncd.effects.runtime import Runtime
from syncd.evals.case import Case
from syncd.evals.events import Listener
from syncd.evals.load import find_runnable_suite, load_suite, resolve_suite_name
from syncd.evals.logbook.lookup import History
from syncd.evals.recorder import ResultRecorder
from syncd.evals.suite import Suite
from syncd.improve.allowance import Allowance
from syncd.improve.loop import Start
from syncd.improve.split import SuiteCase, split_cases
from syncd.improve.trials import RecordedTrials
from syncd.improve.variants import Variants
from syncd.improve.verdict import Rules
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.repo.revisions import (
    build_runtime,
    load_revision,
    load_revision_quietly,
    require_configured,
)
from syncd.storage.index.evals.queries import Logbook

Tell = Callable[[str], None]


class Session(NamedTuple):
    suite: Suite
    runtime: Runtime
    rules: Rules
    variants: Variants
    trials: RecordedTrials
    start: Start


def tell_no_one(line: str) -> None:
    """The progress of a command that no one watches."""


def tests_instructions(case: Case) -> bool:
    """Return whether other instructions could change its result. A skill's description stays."""
    return bool(case.criteria) and not is_trigger_only(case.document)


def build_allowance(max_calls: int | None, max_cost: float | None) -> Allowance:
    if max_calls is not None:
        require_positive("max_calls", max_calls)
    if max_cost is not None and not 0 < max_cost < math.inf:
        hint = "give an amount of US dollars above 0, such as 2.50"
        raise UsageError(Code.BAD_NUMBER, f"max_cost cannot be {max_cost}", hint)
    return Allowance(max_calls, max_cost)


@contextmanager
def open_session(
    checkout: Checkout, typed_suite: str, allowance: Allowance, listener: Listener
) -> Iterator[Session]:
    suite = _load_committed_suite(checkout, typed_suite)
    variants = Variants(checkout, suite)
    runtime = build_runtime(checkout, suite.revision)
    lock = checkout.location.clone_path("improve", f"{suite.name}.lock")
    with (
        take_turn(lock, f"improve of {suite.name}"),
        closing(ResultRecorder(checkout.store, checkout.remote(), checkout.actor())) as recorder,
    ):
        start = _read_start(checkout, suite, variants)
        trials = RecordedTrials(runtime, recorder, variants, allowance, listener)
        trials.learn_costs(start.list_runs(start.split.training))
        rules = Rules(suite.document, suite.is_deterministic)
        yield Session(suite, runtime, rules, variants, trials, start)


def _load_committed_suite(checkout: Checkout, typed: str) -> Suite:
    """Load the suite at HEAD, as only what is committed can be the base of a proposal."""
    work_tree = load_revision_quietly(checkout, None)
    require_configured(work_tree, None)
    head = load_revision(checkout, "HEAD", lasting=True)
    committed = [*head.names("suite"), *head.broken("suite")]
    name = resolve_suite_name(typed, sorted({*committed, *work_tree.names("suite")}))
    if name not in committed:
        raise Refusal(Code.UNCOMMITTED, f"the suite {name} is not committed", "commit it first")
    suite = load_suite(head, name)
    edited = find_runnable_suite(work_tree, name)
    if edited is None or edited.content != suite.content:
        checkout.warn(f"{name} is taken as HEAD has it, without your uncommitted changes")
    return suite


def _read_start(checkout: Checkout, suite: Suite, variants: Variants) -> Start:
    split = split_cases(
        [
            SuiteCase(case.id, case.slots[0].generation, tests_instructions(case))
            for case in suite.cases
        ]
    )
    logbook = Logbook(checkout.records().database)
    current = logbook.find_current(suite.content)
    runs = logbook.runs(current["id"]) if current else []
    finished = {run["case"]: run for run in runs if run["status"] not in ("pending", "incomplete")}

    # Feedback on an earlier text is still what people want.
    iterations = logbook.iterations(suite.name)
    comments = {}
    if iterations:
        comments = History(checkout, suite.name).feedback(current or iterations[-1])
    feedback = {case: list(map(_word_comment, entries)) for case, entries in comments.items()}
    return Start(suite.name, suite.content, variants.texts, split, finished, feedback)


def _word_comment(comment: Comment) -> str:
    if comment["verdict"]:
        return f"{comment['comment']} (so `{comment['assertion']}` is a {comment['verdict']})"
    return comment["comment"]
