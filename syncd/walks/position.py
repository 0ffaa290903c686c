"""Where a project stands, and what an agent should do there."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any, cast

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.chains import Evaluation
from syncd.base.replies.core import Option, Position, ProjectState
from syncd.chains.status import names_a_chain
from syncd.core.definitions.paths.build import full_steps
from syncd.core.definitions.paths.model import Directive, Document
from syncd.core.definitions.state import State
from syncd.core.engine.candidates import STARTING_TYPES, applicable, offered, path_option
from syncd.core.engine.walk import ENDED, Progress
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import document_of, look_up
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.records.queries import Record, Records
from syncd.storage.records.layout import now
from syncd.storage.records.snapshots import Snapshot
from syncd.storage.records.summaries import summarise

STATUS_AFTER = {"success": "completed", "failure": "failed", "skip": "skipped"}

# The rest of a directive is for syncd or for people, and would only use up the agent's context.
_FOR_THE_AGENT = (
    *("description", "instructions", "workflow", "roadblocks", "helpers", "parameters", "skill"),
    *("requirements", "acceptance_criteria", "constraints", "external_dependencies"),
)


def next_step(
    checkout: Checkout,
    *,
    project: str | None = None,
    from_: str | None = None,
    confidence: float | None = None,
    worktree: bool = False,
) -> Position:
    """What to do now. With `from_`, the directives on offer after that one, with no path. Changes nothing."""
    if confidence is not None and not 0 <= confidence <= 1:
        raise UsageError(
            Code.BAD_NUMBER, f"confidence cannot be {confidence}", "give a number from 0 to 1"
        )
    if from_ is None and names_a_chain(checkout, project):
        from syncd.chains.position import next_in_chain

        return next_in_chain(checkout, str(project))
    project = checkout.project(project)
    definitions, records = checkout.definitions(worktree), checkout.records()
    head = records.head(project)
    if from_ is not None:
        return _without_a_path(checkout, definitions, project, head, from_)
    if (walk := unfinished(head)) and (lost := records.lost_from(walk["id"])):
        checkout.warn(
            f"two clones went on with this walk at once, and this was set aside: {summarise(lost)}"
        )
    for chain, contract, expires in () if walk else records.chains.claimed_in(project):
        if expires > now():
            checkout.warn(
                f"this worktree holds {chain}/{contract}; `syncd claim {chain}/{contract}` shows it again"
            )
    return position(checkout, definitions, project, head, load_snapshot(records, head), confidence)


def project_state(checkout: Checkout, *, project: str | None = None) -> ProjectState:
    """A project's state."""
    project = checkout.project(project)
    return state_reply(project, checkout.records().head(project))


def state_reply(project: str, head: Record | None) -> ProjectState:
    walk = (head and head["walk"]) or {"status": "idle", "step": None, "unmet": []}
    return {
        "project": project,
        "state": state_of(head),
        "status": walk["status"],
        "step": walk["step"],
        "unmet": walk["unmet"],
    }


def state_of(head: Record | None) -> dict[str, Any]:
    return dict(sorted(head["state"].items())) if head else {}


def unfinished(head: Record | None) -> dict[str, Any] | None:
    walk = head["walk"] if head else None
    return walk if walk and walk["status"] not in ENDED else None


def progress_of(walk: Mapping[str, Any]) -> dict[str, Progress]:
    steps = walk.get("steps", {})
    return {
        step: Progress(one["visits"], one["failures"], one["outcome"])
        for step, one in steps.items()
    }


def step_statuses(walk: Mapping[str, Any]) -> dict[str, Any]:
    """The walk's own status where it stands, and elsewhere what each step's last outcome left."""
    steps = walk.get("steps", {})
    statuses = {step: STATUS_AFTER[one["outcome"]] for step, one in steps.items() if one["outcome"]}
    return statuses | ({walk["step"]: walk["status"]} if walk.get("step") else {})


def awaits_a_verdict(walk: dict[str, Any]) -> bool:
    """Whether it waits at a gate's manual criterion, which no change of state can end."""
    return bool(walk["status"] == "waiting" and walk.get("handed_in") is not None)


def evaluation_of(record: Record | None) -> Evaluation | None:
    if record is None:
        return None
    shown = (
        "id",
        "number",
        "score",
        "threshold",
        "model",
        "summary",
        "rework_instructions",
        "criteria_results",
    )
    passed = {"passed": True, "failed": False}.get(record["status"])
    return cast(Evaluation, {"passed": passed} | {key: record[key] for key in shown})


def _evaluation(checkout: Checkout, name: str | None, added: Sequence[Record]) -> Evaluation | None:
    if name is None:
        return None
    return evaluation_of(
        next((one for one in added if one["id"] == name), None)
        or checkout.records().chains.evaluation(name)
    )


def load_snapshot(records: Records, head: Record | None) -> Snapshot | None:
    """The definitions of the project's unfinished walk, if it has one."""
    walk = unfinished(head)
    if head is None or walk is None:
        return None
    snapshot = records.snapshot(walk["snapshot"])
    if snapshot is None or walk["step"] not in snapshot.path.steps:
        message = (
            f"the definitions that this walk of {walk['path']} started with are redacted or missing"
        )
        project = f"--project {shlex.quote(head['project'])}"
        hint = f"`syncd start --refresh {project}` pins it anew; `syncd stop {project}` ends it"
        raise Refusal(Code.MISSING_SNAPSHOT, message, hint)
    return snapshot


def position(
    checkout: Checkout,
    definitions: Definitions,
    project: str,
    head: Record | None,
    snapshot: Snapshot | None,
    confidence: float | None = None,
    added: Sequence[Record] = (),
) -> Position:
    """`added` are records that the index may not have yet."""
    reply = idle(checkout, project, head)
    walk = head["walk"] if head else None
    if walk:
        reply["status"], reply["path"], reply["why"] = walk["status"], walk["path"], walk["why"]
        if last := walk["last"]:
            reply["previous"] = {
                "step": last["step"],
                "outcome": last["outcome"],
                "note": last["note"],
                "evaluation": _evaluation(checkout, last.get("evaluation"), added),
            }
    if walk is None or snapshot is None:
        reply["options"] = _paths(definitions, reply["state"], STARTING_TYPES)
        return reply
    path = snapshot.path
    step = path.steps[walk["step"]]
    reply["step"], reply["required"], reply["unmet"] = step.id, step.required, walk["unmet"]
    reply["outdated"] = (
        "firing" not in snapshot.document and definitions.snapshot_of(path.name) != walk["snapshot"]
    )
    name = step.directive.name
    if walk["status"] == "active":
        reply["visit"], reply["report"] = walk["visit"], report_of(step.directive)
        reply["directive"] = directive_for_agent(name, snapshot.directives[name]) | _purpose(
            snapshot, step.id
        )
        if step.directive.confidence_threshold > min(
            path.confidence, 1 if confidence is None else confidence
        ):
            reply["confirm"] = True
            reply["options"] = _paths(definitions, reply["state"], STARTING_TYPES, but=path.name)
        return reply
    # Instructions are held back, so that an agent does not start on a step that it cannot finish.
    reply["directive"] = {"name": name, "description": snapshot.directives[name]["description"]}
    if walk["status"] != "waiting":
        if path.escalate_to:
            description = snapshot.directives[path.escalate_to]["description"]
            reply["options"] = [
                {
                    "directive": path.escalate_to,
                    "relation": "escalate_to",
                    "description": description,
                }
            ]
        reply["options"] += _paths(definitions, reply["state"], ("error_recovery",), but=path.name)
    return reply


def report_of(directive: Directive) -> dict[str, Any]:
    return {
        key: {"type": list(report.type) if isinstance(report.type, tuple) else report.type}
        | ({} if report.default is None else {"default": report.default})
        | ({} if report.description is None else {"description": report.description})
        for key, report in directive.reports.items()
    }


def idle(checkout: Checkout, project: str, head: Record | None) -> Position:
    return {
        "project": project,
        "status": "idle",
        "path": None,
        "step": None,
        "visit": None,
        "directive": None,
        "report": {},
        "why": "no walk has started",
        "state": state_of(head),
        "previous": None,
        "ready": [],
        "contract": None,
        "options": [],
        "required": True,
        "unmet": [],
        "confirm": False,
        "outdated": False,
        "warnings": list(checkout.warnings),
    }


def _without_a_path(
    checkout: Checkout, definitions: Definitions, project: str, head: Record | None, name: str
) -> Position:
    match = look_up(definitions, name, "directive")
    reply = idle(checkout, project, head)
    reply["directive"] = directive_for_agent(match["name"], document_of(definitions, match))
    reply["why"] = f"what is on offer from {match['name']}, with no path"
    reply["options"] = offered(definitions.links_from(match["name"]), reply["state"])
    return reply


def _paths(
    definitions: Definitions, state: State, types: tuple[str, ...], but: str | None = None
) -> list[Option]:
    return [
        path_option(path)
        for path in applicable(definitions.candidates(), state, types)
        if path.name != but
    ]


def directive_for_agent(name: str, document: Document) -> dict[str, Any]:
    directive_for_agent = {"name": name} | {
        key: document[key] for key in _FOR_THE_AGENT if key in document
    }
    return directive_for_agent | (
        {"skill_files": sorted(document["skill_files"])} if document.get("skill_files") else {}
    )


def _purpose(snapshot: Snapshot, step_id: str) -> dict[str, Any]:
    """What the step adds to its directive."""
    written = next(step for step in full_steps(snapshot.document) if step["id"] == step_id)
    added = {
        "step_description": written.get("description"),
        "deliverables": written.get("deliverables"),
    }
    if "acceptance_criteria" in written:
        inherited = snapshot.directives[written["directive"]].get("acceptance_criteria", [])
        added["acceptance_criteria"] = inherited + written["acceptance_criteria"]
    return {key: value for key, value in added.items() if value}
