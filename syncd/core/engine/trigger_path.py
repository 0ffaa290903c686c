"""The path of a directive that has a trigger, and the arguments of its helpers."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from syncd.base.replies.core import Value
from syncd.base.wording import clipped, free_name
from syncd.core.definitions.paths.build import full_helpers
from syncd.core.definitions.paths.model import CONTEXTS, END, Document
from syncd.core.definitions.state import State, is_key, is_number, is_value
from syncd.core.definitions.templates import as_text, fill, names_in, sole_name
from syncd.core.engine.walk import WalkState

_LONGEST_VALUE = 200
_MOST_KEYS = 50


class BadArguments(Exception):
    pass


class Use(NamedTuple):
    """One helper in one directive. `place` is where its list has it."""

    id: str
    place: int
    written: Document

    @property
    def context(self) -> str:
        return str(self.written.get("execution_context", "execution"))


def uses_of(directive: Document) -> list[Use]:
    """In the order in which they run."""
    listed = (
        Use(written["name"], place, written)
        for place, written in enumerate(full_helpers(directive))
    )
    known = [use for use in listed if use.context in CONTEXTS]
    known.sort(
        key=lambda use: (
            CONTEXTS.index(use.context),
            use.written.get("sequence_order", use.place + 1),
        )
    )
    uses: list[Use] = []
    for use in known:
        uses.append(use._replace(id=free_name(use.id, {END, *(one.id for one in uses)})))
    return uses


def generated_path(
    name: str, directive: Document, helpers: Mapping[str, Document]
) -> tuple[Document, dict[str, Document]]:
    """A path like any other, and a directive for each of its steps. `firing` has what it takes to run them."""
    uses = uses_of(directive)
    if not any(use.context == "execution" for use in uses):
        # With no helper to do it, the directive itself is the work, and an agent does it.
        own = Use(
            name if name not in (END, *(use.id for use in uses)) else f"{name}_itself", -1, {}
        )
        uses = sorted([*uses, own], key=lambda use: CONTEXTS.index(use.context))
    work = [use.id for use in uses if use.context != "error_handler"]
    on_error = next((use.id for use in uses if use.context == "error_handler"), END)
    steps, directives, runs = [], {}, {}
    for use in uses:
        helper = helpers[use.written["name"]] if use.written else {}
        is_needed = use.context != "error_handler" and use.written.get("is_required", True)
        step = {"directive": use.id, "required": is_needed} | (
            {"next_on_failure": on_error} if is_needed else {}
        )
        steps.append(step | ({"next_on_success": END} if use.id == work[-1] else {}))
        told = {
            key: directive[key]
            for key in ("description", "instructions", "parameters", "roadblocks")
            if key in directive
        }
        directives[use.id] = told | (
            {"description": helper["description"], "helpers": [use.written]} if helper else {}
        )
        runs[use.id] = {"use": use.written, "helper": helper}
    firing = {"directive": name, "parameters": directive.get("parameters", {}), "steps": runs}
    return {"description": directive["description"], "steps": steps, "firing": firing}, directives


def failed_step(path: Document, outcomes: Mapping[str, str | None]) -> str | None:
    return next(
        (
            step["directive"]
            for step in path["steps"]
            if step["required"] and outcomes.get(step["directive"]) == "failure"
        ),
        None,
    )


def concluded(path: Document, standing: WalkState) -> WalkState:
    """A firing that failed must not end as `completed`, though its error handlers all succeeded."""
    failed = failed_step(path, {name: one.outcome for name, one in standing.progress.items()})
    if standing.status != "completed" or failed is None:
        return standing
    return standing._replace(
        status="stopped", why=f"{failed} failed: {standing.state.get('error.message', '')}"
    )


def arguments_for(
    helper: Document, mapping: Mapping[str, Any], parameters: Mapping[str, Any], state: State
) -> dict[str, Any]:
    """The directive's own parameters come first, so that an event cannot replace one."""
    known = {**state, **parameters}

    def look_up(name: str) -> Any:
        if name not in known:
            raise BadArguments(f"${{{name}}} has no value")
        return known[name]

    arguments = {}
    for parameter in helper.get("parameters", ()):
        name, kind = parameter["name"], parameter.get("type", "string")
        try:
            value = (
                fill(mapping[name], look_up)
                if name in mapping
                else parameters.get(name, parameter.get("default"))
            )
        except BadArguments:
            if is_required(parameter):
                raise
            value = parameter.get("default")
        if value is None and is_required(parameter):
            raise BadArguments(f"{name} has no value")
        arguments[name] = None if value is None else converted(value, kind, name)
    return arguments


def kinds_wanted(directive: Document, helpers: Mapping[str, Document]) -> dict[str, set[str]]:
    """For each key that feeds a helper, the types that it is wanted as."""
    wanted: dict[str, set[str]] = {}
    for use in uses_of(directive):
        mapping = use.written.get("parameters_mapping", {})
        for parameter in helpers[use.written["name"]].get("parameters", ()):
            name = parameter["name"]
            written = mapping.get(
                name, f"${{{name}}}" if name in directive.get("parameters", {}) else None
            )
            for key in names_in(written):
                is_in_text = isinstance(written, str) and not sole_name(written)
                wanted.setdefault(key, set()).add(
                    "string" if is_in_text else parameter.get("type", "string")
                )
    return wanted


def is_required(parameter: Document) -> bool:
    return bool(parameter.get("required", "default" not in parameter))


def converted(value: Any, kind: str, name: str) -> Any:
    """A number will do as text. A state holds a list or a map as JSON."""
    if kind == "string" and is_number(value):
        return as_text(value)
    if kind in ("array", "object") and isinstance(value, str):
        value = parsed(value)
    fits = {
        "string": isinstance(value, str),
        "number": is_number(value),
        "integer": is_number(value) and value == int(value),
        "boolean": isinstance(value, bool),
        "array": isinstance(value, list),
        "object": isinstance(value, dict),
    }
    if not fits[kind]:
        raise BadArguments(
            f"{name} must be of the type {kind}, and is {clipped(json.dumps(value, ensure_ascii=False), 60)}"
        )
    return int(value) if kind == "integer" else value


def parsed(text: str) -> Any:
    """JSON if it is, and otherwise the text."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return text.strip()
    return value


def flattened(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, Value]]:
    """A helper's result as keys of a state."""
    if value is not None and is_key(key):
        yield key, value if is_value(value) else as_text(value)
    if isinstance(value, dict) and depth < 8:
        for name, inner in value.items():
            yield from flattened(inner, f"{key}.{name}".lstrip("."), depth + 1)


def worth_keeping(pairs: Iterator[tuple[str, Value]], wanted: set[str]) -> dict[str, Value]:
    """Every record holds the whole state, so of the keys that no mapping reads it gets a few short ones."""
    found = dict(pairs)
    short = [key for key, value in found.items() if len(str(value)) <= _LONGEST_VALUE][:_MOST_KEYS]
    return {key: value for key, value in found.items() if key in wanted or key in short}
