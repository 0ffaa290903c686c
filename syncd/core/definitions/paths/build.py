"""From valid documents to the model. Imports nothing heavy, since every `next` comes through here."""

from collections.abc import Mapping
from typing import Any

from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.paths.model import (
    END,
    Branch,
    Directive,
    Document,
    Path,
    ReportedKey,
    Step,
)

MAX_RETRIES = 3
MAX_VISITS = 20


def build_report(written: Any) -> ReportedKey:
    full = written if isinstance(written, dict) else {"type": written}
    kind = full["type"]
    return ReportedKey(
        tuple(kind) if isinstance(kind, list) else kind,
        full.get("default"),
        full.get("description"),
    )


def build_directive(name: str, document: Document) -> Directive:
    return Directive(
        name=name,
        requires=parse_condition(document.get("requires_state", True)),
        invalidates=tuple(document.get("invalidates_state", ())),
        produces=document.get("produces_state", {}),
        reports={
            key: build_report(written) for key, written in document.get("reports_state", {}).items()
        },
        confidence_threshold=document.get("confidence_threshold", 0),
    )


def full_steps(path: Document) -> list[Document]:
    """The steps with the short form spelt out and the path's defaults filled in."""
    defaults = {
        "required": True,
        "max_retries": path.get("max_retries", MAX_RETRIES),
        "max_visits": path.get("max_visits", MAX_VISITS),
    }
    steps = [{"directive": step} if isinstance(step, str) else step for step in path["steps"]]
    return [{"id": step["directive"], **defaults, **step} for step in steps]


def full_helpers(directive: Document) -> list[Document]:
    return [{"name": use} if isinstance(use, str) else use for use in directive.get("helpers", ())]


def helpers_named(directive: Document) -> list[str]:
    names = [use["name"] for use in full_helpers(directive)] + [
        directive.get("trigger", {}).get("poll")
    ]
    return list(dict.fromkeys(filter(None, names)))


def directives_named(path: Document) -> list[str]:
    parts = path["contracts"] if "contracts" in path else full_steps(path)
    names = [
        path.get("specification"),
        *(part.get("directive") for part in parts),
        path.get("escalate_to"),
    ]
    return list(dict.fromkeys(filter(None, names)))


def build_path(name: str, document: Document, directives: Mapping[str, Document]) -> Path:
    written = full_steps(document)
    following = [step["id"] for step in written[1:]] + [END]
    steps = [
        Step(
            id=step["id"],
            directive=build_directive(step["directive"], directives[step["directive"]]),
            required=step["required"],
            branches=tuple(
                Branch(parse_condition(one["when"]), one["next"])
                for one in step.get("branches", ())
            ),
            onward=step.get("next_on_success", after),
            next_on_failure=step.get("next_on_failure"),
            waits_for=parse_condition(step.get("waits_for", True)),
            max_retries=int(step["max_retries"]),
            max_visits=int(step["max_visits"]),
        )
        for step, after in zip(written, following, strict=True)
    ]
    return Path(
        name=name,
        applies_when=parse_condition(document.get("applies_when", True)),
        invariant=parse_condition(document.get("invariant", True)),
        confidence=document.get("confidence", 1.0),
        escalate_to=document.get("escalate_to"),
        steps={step.id: step for step in steps},
    )
