"""Runs the helper of one step of a firing."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from syncd.base.errors import Refusal
from syncd.base.wording import clipped
from syncd.core.definitions.documents import Document
from syncd.core.definitions.state import State
from syncd.core.definitions.templates import find_placeholders
from syncd.core.engine.helper_values import (
    BadArguments,
    flatten_result,
    parse_json_or_text,
    trim_result,
)
from syncd.effects.helpers import run_helper
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError
from syncd.effects.trust import Command
from syncd.evals.source_tree import SourceTree
from syncd.repo.arguments import require_small
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import build_runtime
from syncd.triggers.steps import HelperStep, read_steps
from syncd.walks.outcomes import StepResult

_MAX_NOTE_LENGTH = 1_000
_FIRST_PAUSE_SECONDS = 0.5
_MAX_PAUSE_SECONDS = 30


def run_step(
    checkout: Checkout, revision: Revision, path: Document, name: str, state: State
) -> StepResult:
    """Run a step's helper, with as many retries as it allows. `path` is the firing's."""
    steps = read_steps(path)
    step = steps[name]
    mask = build_runtime(checkout, revision).mask
    retries = int(step.use.document.get("retries", 0))
    for attempt in range(retries + 1):
        if attempt:
            time.sleep(min(_FIRST_PAUSE_SECONDS * 2 ** (attempt - 1), _MAX_PAUSE_SECONDS))
        try:
            result = _call_step(checkout, revision, step, state)
            report = _build_report(steps, name, mask.throughout(result))
            require_small({**state, **report})
        except (BadArguments, Refusal) as error:  # Another try would go the same way.
            return StepResult("failure", {}, str(error))
        except EffectError as error:
            note = clipped(mask(str(error)), _MAX_NOTE_LENGTH)
        else:
            return StepResult("success", report, None)
    if retries:
        note += f" (try {retries + 1})"
    return StepResult("failure", {}, note)


def call_helper(
    checkout: Checkout, revision: Revision, helper: Document, arguments: Mapping[str, Any]
) -> Any:
    """Run a helper once, and return its result: JSON if it is, else text. Raises EffectError."""
    grant = revision.helper_grant(helper["run"])
    scripts = grant.inputs if isinstance(grant, Command) else {}
    with _prepare_place(checkout, revision, scripts) as place:
        runtime = build_runtime(checkout, revision)
        return parse_json_or_text(run_helper(runtime, helper["run"], grant, arguments, place))


def _call_step(checkout: Checkout, revision: Revision, step: HelperStep, state: State) -> Any:
    result = call_helper(checkout, revision, step.helper, step.build_arguments(state))
    if result is False and step.use.context == "validation":
        raise EffectError("it answered false")
    return result


def _build_report(steps: Mapping[str, HelperStep], name: str, result: Any) -> State:
    """Turn a helper's result into state keys, among them all that a later step reads."""
    wanted = set(find_placeholders([step.use.mapping for step in steps.values()]))
    return trim_result(flatten_result(result, name), wanted)


@contextmanager
def _prepare_place(
    checkout: Checkout, revision: Revision, scripts: Mapping[str, str]
) -> Iterator[Place]:
    """Have a command run in the work tree, but with its scripts as the revision has them."""
    top = checkout.location.top
    if not scripts:
        yield Place(top, top)
        return
    is_checked_out = revision.commit == checkout.store.head().commit
    with SourceTree(checkout.location, revision.commit, is_checked_out, scripts) as tree:
        yield Place(top, tree.path(), is_scratch=False)
