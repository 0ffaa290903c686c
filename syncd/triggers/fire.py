"""Fires a directive: a recorded walk of its generated path, in a project of its own."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.locks import evaluating, is_evaluating
from syncd.base.replies.core import Outcome, Value
from syncd.base.replies.triggers import Firing, FiringStep
from syncd.base.wording import clipped, did_you_mean, some
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.state import State
from syncd.core.definitions.templates import names_in
from syncd.core.engine import walk as walking
from syncd.core.engine.trigger_path import (
    BadArguments,
    arguments_for,
    flattened,
    generated_path,
    kinds_wanted,
    parsed,
    worth_keeping,
)
from syncd.effects.commands import Place
from syncd.effects.helpers import described, run_helper
from syncd.effects.runtime import EffectError
from syncd.effects.trust import Command
from syncd.evals.source_tree import SourceTree
from syncd.repo import arguments as values
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import is_runnable, load_revision_quietly, trust_of, world_of
from syncd.storage.records.journal import Record
from syncd.storage.records.layout import new_id, now
from syncd.storage.records.snapshots import decode_snapshot, encode_snapshot
from syncd.triggers.activations import Activation, Activations
from syncd.triggers.definition import Triggered, activated, lacking
from syncd.walks.finish import record_outcome
from syncd.walks.log import append_to_project
from syncd.walks.position import STATUS_AFTER, load_snapshot, unfinished

_LONGEST_NOTE = 1_000


def fire(
    checkout: Checkout, name: str, *, set: Mapping[str, Value] | None = None, dry_run: bool = False
) -> Firing:
    """Fires an activated directive now, whatever its trigger. `set` gives parameters, or an event's values."""
    if activation := Activations(checkout.location).get_active(name):
        triggered = activated(checkout, name, activation)
    else:
        triggered = Triggered(load_revision_quietly(checkout, "HEAD"), name, "HEAD")
    missing = triggered.missing(trust_of(checkout))
    state = {**_take_values(checkout, triggered, set), "trigger.type": "manual"}
    if dry_run:
        path = generated_path(name, triggered.document, triggered.helpers)[0]
        missing += [f"it is not active in this clone: `syncd activate {name}`"] * (
            activation is None
        )
        missing += (
            f"syncd cannot express this: {part}"
            for part in triggered.document.get("unsupported", ())
        )
        steps = steps_of(path, {}, _start_state(triggered, state))
        return {
            "directive": name,
            "project": None,
            "status": "planned",
            "why": "it is a dry run",
            "steps": steps,
            "missing": missing,
        }
    triggered.require_supported()
    if activation is None:
        raise Refusal(
            Code.NOT_ACTIVE, f"{name} is not active in this clone", f"run `syncd activate {name}`"
        )
    if missing:
        raise Refusal(
            Code.CANNOT_FIRE,
            f"{name} cannot fire: {'; '.join(missing)}",
            "nothing was run",
            missing=missing,
        )
    return run_firing(checkout, triggered, new_project(name), state)


def _take_values(
    checkout: Checkout, triggered: Triggered, given: Mapping[str, Value] | None
) -> State:
    """Unlike an event, a person may replace one of the directive's parameters."""
    state = triggered.values(given, world_of(checkout, triggered.library).mask)
    parameters, read = (
        triggered.document.get("parameters", {}),
        kinds_wanted(triggered.document, triggered.helpers),
    )
    for key in sorted(state.keys() - parameters.keys() - read.keys()):
        checkout.warn(
            f"no helper of {triggered.name} reads `{key}`; {did_you_mean(key, read, 'it is only recorded')}"
        )
    if replaced := {key: state[key] for key in parameters if key in state}:
        triggered.document = triggered.document | {"parameters": parameters | replaced}
    return state


def new_project(name: str) -> str:
    return f"{name}@{new_id()[0][:16]}"


def run_firing(checkout: Checkout, triggered: Triggered, project: str, state: State) -> Firing:
    """The walk is on record before any helper runs, so a project that has records is never fired again."""
    _end_interrupted(checkout, triggered.name)
    content = encode_snapshot(
        triggered.name, *generated_path(triggered.name, triggered.document, triggered.helpers)
    )
    with evaluating(checkout.location, project, in_any_worktree=True):
        with append_to_project(checkout, project) as line:
            if is_new := line.head is None:
                line.blobs.append(content)
                standing = walking.begin(
                    decode_snapshot(content).path, _start_state(triggered, state)
                )
                line.add_move(
                    "start", standing, {"path": triggered.name, "snapshot": digest(content)}
                )
        if is_new:
            _run_helpers(checkout, triggered.library, project)
    return firing_of(checkout, triggered.name, project)


def resume_firing(checkout: Checkout, project: str, state: State) -> None:
    """After an agent's step: runs the helpers that follow it, if this is the clone that fires them."""
    name = project.partition("@")[0]
    if (activation := Activations(checkout.location).get_active(name)) is None:
        checkout.warn(
            "this clone does not fire that directive, so it runs none of the helpers that follow"
        )
        return
    with evaluating(checkout.location, project, in_any_worktree=True):
        library = load_revision_quietly(checkout, str(state.get("trigger.commit")), lasting=True)
        # The wait may have lasted days, and an approval that was withdrawn meanwhile must count.
        head = checkout.records().head(project)
        if head and (withdrawn := _withdrawn(checkout, head, activation)):
            _give_up(
                checkout,
                head,
                f"the helper {some(withdrawn)} is no longer approved on {activation.branch}",
            )
        _run_helpers(checkout, library, project)


def _withdrawn(checkout: Checkout, head: Record, activation: Activation) -> list[str]:
    """Of the helpers that this firing has yet to run."""
    snapshot, commit = load_snapshot(checkout.records(), head), checkout.store.ref(activation.ref)
    if snapshot is None or commit is None:
        return []
    library = load_revision_quietly(checkout, commit, lasting=True)
    known, outcomes = library.names("helper"), head["walk"]["steps"]
    return [
        one["use"]["name"]
        for step, one in snapshot.document["firing"]["steps"].items()
        if "run" in one["helper"] and not outcomes.get(step, {}).get("outcome")
        if not (
            one["use"]["name"] in known
            and is_runnable(library.document("helper", one["use"]["name"]))
        )
    ]


def firing_of(checkout: Checkout, name: str, project: str) -> Firing:
    records = checkout.records()
    head = records.head(project)
    assert head is not None
    walk, snapshot = head["walk"], records.snapshot(head["walk"]["snapshot"])
    steps = steps_of(snapshot.document, walk) if snapshot and "firing" in snapshot.document else []
    firing = Firing(
        directive=name,
        project=project,
        status="in-progress",
        why=walk["why"],
        steps=steps,
        missing=[],
    )
    if walk["ended"]:
        firing["status"] = "completed" if walk["status"] == "completed" else "failed"
    elif not any(step["action"] for step in steps if step["step"] == walk["step"]):
        firing["why"] = f"{walk['step']} is an agent's step: `syncd next --project {project}`"
    elif (
        not is_evaluating(checkout.location, project, in_any_worktree=True)
        and records.head(project) == head
    ):
        firing["status"], firing["why"] = "failed", f"its process ended during {walk['step']}"
    return firing


def steps_of(
    path: Document, walk: Mapping[str, Any], state: State | None = None
) -> list[FiringStep]:
    """With a state, each action has the values that are known already."""
    firing = path["firing"]
    steps = []
    for order, step in enumerate(path["steps"], 1):
        name = step["directive"]
        use, helper = firing["steps"][name]["use"], firing["steps"][name]["helper"]
        outcome = walk.get("steps", {}).get(name, {}).get("outcome")
        steps.append(
            FiringStep(
                step=name,
                step_order=order,
                helper=use.get("name"),
                context=use.get("execution_context", "execution"),
                required=step["required"],
                action=_action(helper, use, firing["parameters"], state)
                if "run" in helper
                else None,
                status="in-progress"
                if walk.get("step") == name
                else STATUS_AFTER.get(outcome, "pending"),
            )
        )
    return steps


def call_helper(
    checkout: Checkout, library: Revision, helper: Document, arguments: Mapping[str, Any]
) -> Any:
    """Its result. Raises EffectError."""
    grant = library.helper_grant(helper["run"])
    with _place(checkout, library, grant.inputs if isinstance(grant, Command) else None) as place:
        return parsed(
            run_helper(world_of(checkout, library), helper["run"], grant, arguments, place)
        )


@contextmanager
def _place(
    checkout: Checkout, library: Revision, inputs: Mapping[str, str] | None
) -> Iterator[Place]:
    """A command runs in the work tree, and its scripts are the branch's."""
    top = checkout.location.top
    if not inputs:
        yield Place(top, top)
        return
    with SourceTree(
        checkout.location, library.commit, library.commit == checkout.store.head().commit, inputs
    ) as root:
        yield Place(top, root.path(), is_scratch=False)


def _action(helper: Document, use: Document, parameters: Document, state: State | None) -> str:
    try:
        known = (
            None
            if state is None
            else arguments_for(helper, use.get("parameters_mapping", {}), parameters, state)
        )
        return described(helper["run"], known)
    except (BadArguments, EffectError):
        return described(helper["run"])


def _start_state(triggered: Triggered, state: State) -> State:
    return {
        "trigger.time": now(),
        **state,
        "trigger.directive": triggered.name,
        "trigger.commit": triggered.library.commit or "",
    }


def _run_helpers(checkout: Checkout, library: Revision, project: str) -> None:
    """Up to the end of the walk, or to a step for an agent."""
    while walk := unfinished(head := checkout.records().head(project)):
        snapshot = load_snapshot(checkout.records(), head)
        assert snapshot is not None and head is not None
        firing = snapshot.document["firing"]
        helpers = {
            one["use"]["name"]: one["helper"] for one in firing["steps"].values() if one["use"]
        }
        # All are looked at before any runs, so that nothing is left half done for want of an approval.
        if missing := list(
            lacking(library, helpers, trust_of(checkout), os.environ, "the firing's")
        ):
            _give_up(checkout, head, f"it could not fire: {'; '.join(missing)}")
        elif walk["status"] != "active" or "run" not in firing["steps"][walk["step"]]["helper"]:
            return
        else:
            outcome, report, note = _attempt(checkout, library, firing, walk["step"], head["state"])
            with append_to_project(checkout, project) as line:
                if line.walk and line.walk["visit"] == walk["visit"]:
                    record_outcome(
                        line, snapshot, "done", outcome, report, note and line.mask(note)
                    )


def _attempt(
    checkout: Checkout, library: Revision, firing: Document, step: str, state: State
) -> tuple[Outcome, State, str | None]:
    use, helper = firing["steps"][step]["use"], firing["steps"][step]["helper"]
    mask = world_of(checkout, library).mask
    for attempt in range(int(use.get("retries", 0)) + 1):
        time.sleep(min(0.5 * 2 ** (attempt - 1), 30) if attempt else 0)
        try:
            arguments = arguments_for(
                helper, use.get("parameters_mapping", {}), firing["parameters"], state
            )
            result = call_helper(checkout, library, helper, arguments)
            if result is False and use.get("execution_context") == "validation":
                raise EffectError("it answered false")
            wanted = set(
                names_in([one["use"].get("parameters_mapping") for one in firing["steps"].values()])
            )
            report = worth_keeping(flattened(mask.throughout(result), step), wanted)
            values.require_small({**state, **report})
            return "success", report, None
        except (BadArguments, Refusal) as error:
            return "failure", {}, str(error)
        except EffectError as error:
            why = clipped(mask(str(error)), _LONGEST_NOTE) + f" (try {attempt + 1})" * bool(attempt)
    return "failure", {}, why


def _end_interrupted(checkout: Checkout, name: str) -> None:
    """Nobody knows whether its helper acted, so it is never taken up again."""
    head = checkout.records().last_firing(name)
    if (
        head
        and unfinished(head)
        and (firing := firing_of(checkout, name, head["project"]))["status"] == "failed"
    ):
        _give_up(checkout, head, firing["why"])


def _give_up(checkout: Checkout, head: Record, why: str) -> None:
    with append_to_project(checkout, head["project"]) as line:
        if line.walk:
            line.add_move(
                "stop",
                line.standing()._replace(status="stopped", why=why, unmet=()),
                line.walk,
                reason=why,
            )
