"""Builds the replies that say where a project stands, and what an agent should do there."""

from collections.abc import Sequence
from typing import Any

from syncd.base.replies.core import Option, Position, Previous, ProjectState
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.model import Step
from syncd.core.definitions.state import State
from syncd.core.engine.candidates import STARTING_TYPES, path_option, rank_applicable
from syncd.repo.checkout import Checkout
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.project_record import FinishedStep
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.manual_only import offer_escalation
from syncd.walks.project import Project
from syncd.walks.skills import place_skill

# The rest of a directive is for syncd or for people, and would only use up the agent's context.
_KEYS_FOR_AGENTS = (
    "description",
    "instructions",
    "workflow",
    "roadblocks",
    "helpers",
    "parameters",
    "skill",
    "requirements",
    "acceptance_criteria",
    "constraints",
    "external_dependencies",
)


def build_position(
    project: Project, definitions: Definitions, snapshot: Snapshot | None, confidence: float = 1
) -> Position:
    """Build the reply that tells an agent what to do next.

    `snapshot` is that of the unfinished walk, and `confidence` how sure the agent is of its path.
    """
    state = project.state
    reply = build_idle_position(project.checkout, project.name, state)
    walk = project.latest_walk
    if walk:
        reply["status"] = walk.status
        reply["path"] = walk.path
        reply["why"] = walk.why
        reply["previous"] = _describe_previous(project, walk.last) if walk.last else None
    if walk is None or walk.has_ended or snapshot is None:
        reply["options"] = _offer_paths(definitions, state, STARTING_TYPES)
        return reply

    path = snapshot.path
    step = path.steps[walk.current_step]
    reply["step"] = step.id
    reply["required"] = step.required
    reply["unmet"] = walk.unmet
    if not snapshot.is_firing:
        reply["outdated"] = definitions.path_snapshot(path.name) != walk.snapshot

    if walk.status == "active":
        reply["visit"] = walk.visit
        reply["report"] = step.directive.describe_reports()
        reply["directive"] = _describe_step(project.checkout, snapshot, step)
        reply["warnings"] = project.checkout.warnings
        if step.directive.confidence_threshold > min(path.confidence, confidence):
            reply["confirm"] = True
            reply["options"] = _offer_paths(definitions, state, STARTING_TYPES, without=path.name)
        # A person has activated a firing, but may never have heard of a walk.
        if definitions.is_manual_only(step.directive.name) and not snapshot.is_firing:
            reply["confirm"] = True
            reply["why"] += f"; only a person may invoke {step.directive.name}"
        return reply

    # Instructions are held back, so that an agent does not start on a step that it cannot finish.
    name = step.directive.name
    reply["directive"] = {"name": name, "description": snapshot.directives[name]["description"]}
    if walk.status != "waiting":
        reply["options"] = _offer_ways_out(definitions, snapshot, step, state)
    return reply


def build_idle_position(checkout: Checkout, project: str, state: State | None = None) -> Position:
    """Build the reply for a project that has no walk. Every other reply starts from it."""
    return {
        "project": project,
        "status": "idle",
        "path": None,
        "step": None,
        "visit": None,
        "directive": None,
        "report": {},
        "why": "no walk has started",
        "state": dict(state or {}),
        "previous": None,
        "ready": [],
        "contract": None,
        "options": [],
        "required": True,
        "unmet": [],
        "confirm": False,
        "outdated": False,
        "warnings": checkout.warnings,
    }


def describe_state(project: Project) -> ProjectState:
    walk = project.latest_walk
    return {
        "project": project.name,
        "state": project.state,
        "status": walk.status if walk else "idle",
        "step": walk.step if walk else None,
        "unmet": walk.unmet if walk else [],
    }


def directive_for_agent(checkout: Checkout, name: str, document: Document) -> dict[str, Any]:
    """Return the parts of a directive that an agent needs."""
    directive = {"name": name} | {key: document[key] for key in _KEYS_FOR_AGENTS if key in document}
    if document.get("skill_files"):
        directive["skill_files"] = sorted(document["skill_files"])
    return place_skill(checkout, name, directive)


def _describe_step(checkout: Checkout, snapshot: Snapshot, step: Step) -> dict[str, Any]:
    """Return a step's directive, with what the step adds to it."""
    document = snapshot.directives[step.directive.name]
    directive = directive_for_agent(checkout, step.directive.name, document)
    written = snapshot.find_written_step(step.id)
    calls = [
        snapshot.document["calls"][call.id] for call in snapshot.path.list_calls_around(step.id)
    ]
    descriptions = [part["description"] for part in (*calls, written) if part.get("description")]
    if descriptions:
        directive["step_description"] = "\n".join(descriptions)
    edits = snapshot.build_scope(step.id).patterns
    if edits is not None:
        directive["edits"] = edits
    if step.independent_of:
        directive["independent_of"] = list(step.independent_of)
    if written.get("deliverables"):
        directive["deliverables"] = written["deliverables"]
    if written.get("acceptance_criteria"):
        inherited = document.get("acceptance_criteria", [])
        directive["acceptance_criteria"] = inherited + written["acceptance_criteria"]
    return directive


def _describe_previous(project: Project, finished: FinishedStep) -> Previous:
    evaluation = project.find_evaluation(finished.evaluation_id)
    return {
        "step": finished.step,
        "outcome": finished.outcome,
        "note": finished.note,
        "evaluation": evaluation.to_reply() if evaluation else None,
    }


def _offer_ways_out(
    definitions: Definitions, snapshot: Snapshot, step: Step, state: State
) -> list[Option]:
    """List what a blocked or escalated walk may turn to."""
    path = snapshot.path
    options = _offer_paths(definitions, state, ("error_recovery",), without=path.name)
    escalate_to = path.find_escalate_to(step.id)
    if not escalate_to:
        return options
    description = snapshot.directives[escalate_to]["description"]
    return offer_escalation(definitions, escalate_to, description) + options


def _offer_paths(
    definitions: Definitions, state: State, types: Sequence[str], without: str | None = None
) -> list[Option]:
    paths = rank_applicable(definitions.candidates(), state, types)
    return [path_option(path) for path in paths if path.name != without]
