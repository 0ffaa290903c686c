"""What is wrong with a path's steps or a directive's reports, beyond their schema."""

from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document, Names, select, select_text
from syncd.core.definitions.independence import check_independence
from syncd.core.definitions.names import check_known, check_unique
from syncd.core.definitions.paths.build import build_report, default_step_id
from syncd.core.definitions.state import format_literal
from syncd.core.formats.problems import Problem

TARGET_ROUTES = ("steps.*.next_on_success", "steps.*.next_on_failure", "steps.*.branches.*.next")
_GATE_ADVICE = "put it on a step of the called path, or on a step after the call"
# What to do in place of each key that only a step with a directive can have.
_NOT_FOR_CALLS = {
    "required": "to pass over the call, give the step before it a branch",
    "waits_for": "put it on the step before the call, or on the first step of the called path",
    "edits": "put it on the steps of the called path",
    "acceptance_criteria": _GATE_ADVICE,
    "deliverables": _GATE_ADVICE,
    "pass_threshold": "set it in the called path",
    "evaluation_enabled": "set it in the called path",
}


def check_steps(path: Document) -> Iterator[Problem]:
    ids = list_step_ids(path)
    calls = {pointer[:2] for pointer, _ in select(path, "steps.*.path")}
    call_ids = {step_id for pointer, step_id in ids if pointer[:2] in calls}
    hint = "give one of them an id of its own: {id: ..., directive: ...}"
    if calls:
        hint += " or {id: ..., path: ...}"
    yield from check_unique(ids, "step", hint)
    for pointer, step_id in ids:
        if step_id == END:
            hint = "a walk ends after its last step; to end early, write `next_on_success: end`"
            yield Problem(Code.SCHEMA, "`end` is reserved, and cannot be a step", hint, pointer)
    targets = [target for route in TARGET_ROUTES for target in select_text(path, route)]
    known = [step_id for _, step_id in ids]
    yield from check_known(targets, [*known, END], "step")
    yield from check_independence(path, ids, "step", call_ids)
    yield from _check_call_keys(path)


def check_report_default(key: str, written: Any) -> Iterator[Problem]:
    report = build_report(written)
    if report.default is not None and not report.accepts(report.default):
        default = format_literal(report.default)
        message = f"the default of `{key}` is {default}, which is not {report.wanted}"
        hint = "change the default or the type"
        yield Problem(Code.SCHEMA, message, hint, ("reports_state", key, "default"))


def _check_call_keys(path: Document) -> Iterator[Problem]:
    for pointer, step in select(path, "steps.*"):
        if not isinstance(step, dict) or "path" not in step or "directive" in step:
            continue
        for key, hint in _NOT_FOR_CALLS.items():
            if key in step:
                message = f"a step that calls a path has no `{key}`"
                yield Problem(Code.SCHEMA, message, hint, (*pointer, key), on_key=True)


def list_step_ids(path: Document) -> Names:
    """List each step's id, which comes from its directive or path unless it has one of its own."""
    ids: Names = []
    for pointer, step in select(path, "steps.*"):
        if isinstance(step, str):
            ids.append((pointer, default_step_id(step)))
        elif isinstance(step, dict) and isinstance(step.get("id"), str):
            ids.append(((*pointer, "id"), step["id"]))
        elif isinstance(step, dict):
            key = "directive" if "directive" in step else "path"
            if isinstance(step.get(key), str):
                ids.append(((*pointer, key), default_step_id(step[key])))
    return ids
