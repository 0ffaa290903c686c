"""Polls the condition of a trigger, which fires when it turns from false to true."""

from syncd.base.replies.core import Value
from syncd.base.wording import clipped, some
from syncd.core.definitions.conditions.model import Condition, list_condition_keys
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.state import State
from syncd.core.definitions.templates import find_placeholders
from syncd.core.engine.helper_values import (
    BadArguments,
    build_arguments,
    flatten_result,
    trim_result,
)
from syncd.effects.runtime import EffectError
from syncd.effects.secrets import Masker
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import open_trust
from syncd.triggers.activations import Activation, Activations
from syncd.triggers.definition import TriggeredDirective
from syncd.triggers.helpers import call_helper

_MAX_ERROR_LENGTH = 500


def poll_condition(
    checkout: Checkout, directive: TriggeredDirective, activation: Activation
) -> dict[str, Value] | None:
    """Poll once, and return the state to fire with if the condition has just turned true."""
    activations = Activations(checkout.location)
    key = directive.hash_trigger(activation)
    saved = activations.progress(directive.name)
    held_before = saved.get("held") if saved.get("key") == key else None
    condition = parse_condition(directive.trigger["when"])

    try:
        values = _fetch_values(checkout, directive)
    except (EffectError, BadArguments) as failure:
        # A poll that fails says nothing of the condition, so it stays as it was.
        values = {}
        holds = held_before
        error: str | None = Masker(directive.revision.config)(str(failure))
    else:
        holds = condition.holds(values)
        error = _explain_absent_keys(directive.trigger["poll"], condition, values)

    progress = {"key": key, "held": holds, "error": error and clipped(error, _MAX_ERROR_LENGTH)}
    if progress != saved:
        activations.put_progress(directive.name, progress)

    has_turned_true = holds and held_before is False
    if not has_turned_true:
        return None
    wanted = {
        *list_condition_keys(condition),
        *find_placeholders(directive.document.get("helpers")),
    }
    return trim_result(iter(values.items()), wanted) | {"trigger.type": "condition"}


def _fetch_values(checkout: Checkout, directive: TriggeredDirective) -> dict[str, Value]:
    """Run the helper that the trigger polls, and return its result as state keys."""
    missing = directive.list_missing(open_trust(checkout), whose="the daemon's")
    if missing:
        raise EffectError("; ".join(missing))
    name = directive.trigger["poll"]
    helper = directive.helpers[name]
    arguments = build_arguments(helper, {}, directive.parameters, {})
    result = call_helper(checkout, directive.revision, helper, arguments)
    if not isinstance(result, dict):
        raise EffectError(f"{name} did not give a JSON object")
    return dict(flatten_result(result))


def _explain_absent_keys(helper: str, condition: Condition, values: State) -> str | None:
    """Say which of the condition's keys the helper left out, unless the condition expects that."""
    absent = [key for key in list_condition_keys(condition) if key not in values]
    if not absent or "exists(" in str(condition):
        return None
    return f"{helper} gave no {some(absent)}; it has {some(list(values)) or 'nothing'}"
