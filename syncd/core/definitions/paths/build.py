"""Builds directives and paths from valid documents.

Every `syncd next` comes through here, so this imports nothing heavy.
"""

from collections.abc import Mapping
from typing import Any

from syncd.core.definitions.conditions.model import Condition
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.model import Branch, Call, Directive, Path, ReportedKey, Step
from syncd.core.definitions.scopes import list_scope_directives

MAX_RETRIES = 3
MAX_VISITS = 20
# Where a loaded chain has the paths that its contracts name, so that it is pinned to them too.
WALKED_PATHS = "walked_paths"
PASS_THRESHOLD = 0.8
GATE_DEFAULTS: Document = {"pass_threshold": PASS_THRESHOLD, "evaluation_enabled": True}


def build_path(name: str, document: Document, directives: Mapping[str, Document]) -> Path:
    steps = expand_steps(document)
    written = expand_steps({"steps": document["written_steps"]}) if "calls" in document else steps
    following_ids = [step["id"] for step in steps[1:]] + [END]
    return Path(
        name=name,
        applies_when=_parse_optional(document, "applies_when"),
        invariant=_parse_optional(document, "invariant"),
        confidence=document.get("confidence", 1.0),
        escalate_to=document.get("escalate_to"),
        steps={
            step["id"]: _build_step(step, directives[step["directive"]], following_id)
            for step, following_id in zip(steps, following_ids, strict=True)
        },
        calls={key: _build_call(key, call) for key, call in document.get("calls", {}).items()},
        members=tuple(step["id"] for step in written),
    )


def build_directive(name: str, document: Document) -> Directive:
    reports = document.get("reports_state", {})
    return Directive(
        name=name,
        requires=_parse_optional(document, "requires_state"),
        invalidates=tuple(document.get("invalidates_state", ())),
        produces=document.get("produces_state", {}),
        reports={key: build_report(written) for key, written in reports.items()},
        confidence_threshold=document.get("confidence_threshold", 0),
    )


def build_report(written: Any) -> ReportedKey:
    """Build one key of `reports_state`, from its map or from its bare type."""
    fields = written if isinstance(written, dict) else {"type": written}
    value_type = fields["type"]
    if isinstance(value_type, list):
        value_type = tuple(value_type)
    return ReportedKey(value_type, fields.get("default"), fields.get("description"))


def expand_steps(path: Document) -> list[Document]:
    """List a path's steps, with the short form spelt out and the path's defaults filled in."""
    defaults = {
        "required": True,
        "max_retries": path.get("max_retries", MAX_RETRIES),
        "max_visits": path.get("max_visits", MAX_VISITS),
    }
    steps = [{"directive": step} if isinstance(step, str) else step for step in path["steps"]]
    return [
        {"id": default_step_id(step.get("directive") or step["path"]), **defaults, **step}
        for step in steps
    ]


def default_step_id(name: str) -> str:
    """Return the id of a step that has none: the name that it gives, less a library's prefix."""
    return name.rpartition(".")[2]


def expand_helpers(directive: Document) -> list[Document]:
    """List a directive's uses of helpers, with the short form spelt out."""
    return [{"name": use} if isinstance(use, str) else use for use in directive.get("helpers", ())]


def list_helper_names(directive: Document) -> list[str]:
    """List the helpers that a directive uses or that its trigger polls, each once."""
    names = [use["name"] for use in expand_helpers(directive)]
    names.append(directive.get("trigger", {}).get("poll"))
    return list(dict.fromkeys(filter(None, names)))


def list_directive_names(path: Document) -> list[str]:
    """List the directives that a path or a chain names, each once."""
    parts = path["contracts"] if "contracts" in path else expand_steps(path)
    names = [
        path.get("specification"),
        *(part.get("directive") for part in parts),
        path.get("escalate_to"),
        *(call.get("escalate_to") for call in path.get("calls", {}).values()),
        *(name for part in parts for name in list_scope_directives(part)),
    ]
    for walked in path.get(WALKED_PATHS, {}).values():
        names += list_directive_names(walked)
    return list(dict.fromkeys(filter(None, names)))


def _build_step(step: Document, directive: Document, following_id: str) -> Step:
    branches = step.get("branches", ())
    return Step(
        id=step["id"],
        directive=build_directive(step["directive"], directive),
        required=step["required"],
        branches=tuple(map(_build_branch, branches)),
        onward=step.get("next_on_success", following_id),
        next_on_failure=step.get("next_on_failure"),
        waits_for=_parse_optional(step, "waits_for"),
        max_retries=int(step["max_retries"]),
        max_visits=int(step["max_visits"]),
        independent_of=tuple(step.get("independent_of", ())),
        agent=step.get("agent"),
    )


def _build_call(call_id: str, call: Document) -> Call:
    return Call(
        id=call_id,
        path=call["path"],
        first=call["first"],
        applies_when=_parse_optional(call, "applies_when"),
        invariant=_parse_optional(call, "invariant"),
        escalate_to=call.get("escalate_to"),
        branches=tuple(map(_build_branch, call.get("branches", ()))),
        onward=call["next_on_success"],
        next_on_failure=call.get("next_on_failure"),
        max_retries=int(call["max_retries"]),
        max_visits=int(call["max_visits"]),
    )


def _build_branch(branch: Document) -> Branch:
    return Branch(parse_condition(branch["when"]), branch["next"])


def _parse_optional(document: Document, key: str) -> Condition:
    """Parse a condition that always holds if it is left out."""
    return parse_condition(document.get(key, True))
