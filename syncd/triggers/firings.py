"""Describes a firing and its steps, for replies."""

from contextlib import suppress

from syncd.base.locks import is_gate_held
from syncd.base.replies.triggers import Firing, FiringStep
from syncd.core.definitions.documents import Document
from syncd.core.definitions.state import State
from syncd.core.engine.helper_values import BadArguments
from syncd.effects.helpers import describe_helper
from syncd.effects.runtime import EffectError
from syncd.repo.checkout import Checkout
from syncd.storage.records.project_record import Walk
from syncd.triggers.steps import HelperStep, read_steps
from syncd.walks.project import Project


def describe_firing(checkout: Checkout, directive: str, project: str) -> Firing:
    """Say how the firing whose walk is in `project` stands."""
    recorded = Project(checkout, project)
    walk = recorded.latest_walk
    assert walk is not None
    snapshot = recorded.records.snapshot(walk.snapshot)
    steps = describe_steps(snapshot.document, walk) if snapshot and snapshot.is_firing else []
    firing = Firing(
        directive=directive,
        project=project,
        status="in-progress",
        why=walk.why,
        steps=steps,
        missing=[],
    )
    is_at_helper = any(step["action"] for step in steps if step["step"] == walk.step)
    if walk.ended:
        firing["status"] = "completed" if walk.status == "completed" else "failed"
    elif not is_at_helper:
        firing["why"] = f"{walk.step} is an agent's step: `syncd next --project {project}`"
    elif _has_lost_its_process(recorded):
        firing["status"] = "failed"
        firing["why"] = f"its process ended during {walk.step}"
    return firing


def describe_steps(
    path: Document, walk: Walk | None, state: State | None = None
) -> list[FiringStep]:
    """List the steps of a generated path. With a `state`, actions have their values filled in."""
    statuses = walk.step_statuses if walk else {}
    if walk and walk.step:
        statuses[walk.step] = "in-progress"
    helper_steps = read_steps(path)
    steps = []
    for order, entry in enumerate(path["steps"], 1):
        name = entry["directive"]
        step = helper_steps[name]
        steps.append(
            FiringStep(
                step=name,
                step_order=order,
                helper=step.use.document.get("name"),
                context=step.use.context,
                required=entry["required"],
                action=_describe_action(step, state),
                status=statuses.get(name, "pending"),
            )
        )
    return steps


def _has_lost_its_process(project: Project) -> bool:
    if is_gate_held(project.checkout.location, project.name, in_any_worktree=True):
        return False
    # It may have recorded its last step, and ended well, since the project was read.
    return project.records.latest_record(project.name) == project.head


def _describe_action(step: HelperStep, state: State | None) -> str | None:
    """Return the request or the command of a step, or None if it is an agent's."""
    if "run" not in step.helper:
        return None
    if state is not None:
        with suppress(BadArguments, EffectError):
            return describe_helper(step.helper["run"], step.build_arguments(state))
    return describe_helper(step.helper["run"])
