"""The path that a directive with a trigger walks when it fires: one step for each helper."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.core.definitions.constants import CONTEXTS, END
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import default_step_id
from syncd.core.engine.helper_uses import HelperUse, list_helper_uses
from syncd.core.engine.walk_state import WalkState

_INHERITED_KEYS = ("description", "instructions", "parameters", "roadblocks")


class TriggerPath(NamedTuple):
    """A path like any other, and a directive for each of its steps."""

    path: Document
    directives: dict[str, Document]


def generate_path(name: str, directive: Document, helpers: Mapping[str, Document]) -> TriggerPath:
    """Build the path of a directive with a trigger. Its `firing` has what it takes to run it."""
    uses = _ensure_execution(name, list_helper_uses(directive))
    inherited = {key: directive[key] for key in _INHERITED_KEYS if key in directive}
    directives = {}
    runs = {}
    for use in uses:
        helper = helpers[use.helper] if use.document else {}
        directives[use.id] = dict(inherited)
        if helper:
            directives[use.id] |= {"description": helper["description"], "helpers": [use.document]}
        runs[use.id] = {"use": use.document, "helper": helper}

    firing = {"directive": name, "parameters": directive.get("parameters", {}), "steps": runs}
    path = {"description": directive["description"], "steps": _build_steps(uses), "firing": firing}
    return TriggerPath(path, directives)


def stop_if_failed(path: Document, walk: WalkState) -> WalkState:
    """Keep a firing that failed from ending as `completed` because its error handlers succeeded."""
    failed = _find_failed_step(path, walk)
    if walk.status != "completed" or failed is None:
        return walk
    message = walk.state.get("error.message", "")
    return walk._replace(status="stopped", why=f"{failed} failed: {message}")


def _ensure_execution(name: str, uses: list[HelperUse]) -> list[HelperUse]:
    """Where no helper does the work, add the directive itself as a step, for an agent to do."""
    if any(use.context == "execution" for use in uses):
        return uses
    taken = {END, *(use.id for use in uses)}
    step_id = f"{name}_itself" if name in taken else name
    itself = HelperUse(step_id, position=-1, document={})
    return sorted([*uses, itself], key=lambda use: CONTEXTS.index(use.context))


def _build_steps(uses: list[HelperUse]) -> list[Document]:
    work = [use.id for use in uses if use.context != "error_handler"]
    handlers = [use.id for use in uses if use.context == "error_handler"]
    on_failure = handlers[0] if handlers else END
    steps = []
    for use in uses:
        required = use.id in work and use.document.get("is_required", True)
        step = {"directive": use.id, "required": required}
        if default_step_id(use.id) != use.id:
            step["id"] = use.id  # A library's helper keeps its prefix, as `firing` knows it so.
        if required:
            step["next_on_failure"] = on_failure
        if use.id == work[-1]:
            step["next_on_success"] = END
        steps.append(step)
    return steps


def _find_failed_step(path: Document, walk: WalkState) -> str | None:
    for step in path["steps"]:
        name: str = step["directive"]
        progress = walk.progress.get(name)
        if step["required"] and progress and progress.outcome == "failure":
            return name
    return None
