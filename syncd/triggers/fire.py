"""Fires a directive by hand, or says what that would do."""

from collections.abc import Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.base.replies.core import Value
from syncd.base.replies.triggers import Firing
from syncd.base.wording import did_you_mean
from syncd.core.definitions.state import State
from syncd.core.engine.helper_values import collect_wanted_types
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, open_trust
from syncd.triggers.activations import Activations
from syncd.triggers.definition import (
    TriggeredDirective,
    list_unsupported,
    load_activated,
    load_from_head,
)
from syncd.triggers.firings import describe_steps
from syncd.triggers.run import build_start_state, name_new_project, run_firing


def fire(
    checkout: Checkout, name: str, *, set: Mapping[str, Value] | None = None, dry_run: bool = False
) -> Firing:
    """Fire an activated directive now, whatever its trigger.

    `set` gives parameters, or an event's values. A dry run says what would run and what it lacks.
    """
    activation = Activations(checkout.location).get_active(name)
    if activation:
        directive = load_activated(checkout, name, activation)
    else:
        directive = load_from_head(checkout, name)
    missing = directive.list_missing(open_trust(checkout))
    state = directive.read_values(set, build_runtime(checkout, directive.revision).mask)
    _warn_of_unread_keys(checkout, directive, state)
    _override_parameters(directive, state)
    state["trigger.type"] = "manual"

    if dry_run:
        if activation is None:
            missing.append(f"it is not active in this clone: `syncd activate {name}`")
        return _plan_firing(directive, state, missing)

    directive.require_supported()
    if activation is None:
        hint = Hint(Run("activate", name))
        raise Refusal(Code.NOT_ACTIVE, f"{name} is not active in this clone", hint)
    if missing:
        message = f"{name} cannot fire: {'; '.join(missing)}"
        raise Refusal(Code.CANNOT_FIRE, message, "nothing was run", missing=missing)
    return run_firing(checkout, directive, name_new_project(name), state)


def _warn_of_unread_keys(checkout: Checkout, directive: TriggeredDirective, state: State) -> None:
    read = collect_wanted_types(directive.document, directive.helpers)
    for key in sorted(state.keys() - directive.parameters.keys() - read.keys()):
        advice = did_you_mean(key, read, "it is only recorded")
        checkout.warn(f"no helper of {directive.name} reads `{key}`; {advice}")


def _override_parameters(directive: TriggeredDirective, state: State) -> None:
    """Put a person's values in place of the directive's parameters, which an event may not do."""
    overrides = {key: state[key] for key in directive.parameters if key in state}
    if overrides:
        directive.document = directive.document | {"parameters": directive.parameters | overrides}


def _plan_firing(directive: TriggeredDirective, state: State, missing: list[str]) -> Firing:
    path, _ = directive.generate_path()
    return Firing(
        directive=directive.name,
        project=None,
        status="planned",
        why="it is a dry run",
        steps=describe_steps(path, walk=None, state=build_start_state(directive, state)),
        missing=missing + list_unsupported(directive.document),
    )
