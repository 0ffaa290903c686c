"""What is wrong with a path's steps or a directive's reports, beyond their schema."""

from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document, Names, select, select_text
from syncd.core.definitions.independence import check_independence
from syncd.core.definitions.names import check_known, check_unique
from syncd.core.definitions.paths.build import build_report
from syncd.core.definitions.state import format_literal
from syncd.core.formats.problems import Problem

_TARGET_ROUTES = ("steps.*.next_on_success", "steps.*.next_on_failure", "steps.*.branches.*.next")


def check_steps(path: Document) -> Iterator[Problem]:
    ids = _list_step_ids(path)
    hint = "give one of them an id of its own: {id: ..., directive: ...}"
    yield from check_unique(ids, "step", hint)
    for pointer, step_id in ids:
        if step_id == END:
            hint = "a walk ends after its last step; to end early, write `next_on_success: end`"
            yield Problem(Code.SCHEMA, "`end` is reserved, and cannot be a step", hint, pointer)
    targets = [target for route in _TARGET_ROUTES for target in select_text(path, route)]
    known = [step_id for _, step_id in ids]
    yield from check_known(targets, [*known, END], "step")
    yield from check_independence(path, ids, "step")


def check_report_default(key: str, written: Any) -> Iterator[Problem]:
    report = build_report(written)
    if report.default is not None and not report.accepts(report.default):
        default = format_literal(report.default)
        message = f"the default of `{key}` is {default}, which is not {report.wanted}"
        hint = "change the default or the type"
        yield Problem(Code.SCHEMA, message, hint, ("reports_state", key, "default"))


def _list_step_ids(path: Document) -> Names:
    """List each step's id, which is the name of its directive unless it has one of its own."""
    ids: Names = []
    for pointer, step in select(path, "steps.*"):
        if isinstance(step, str):
            ids.append((pointer, step))
        elif isinstance(step, dict):
            key = "id" if isinstance(step.get("id"), str) else "directive"
            if isinstance(step.get(key), str):
                ids.append(((*pointer, key), step[key]))
    return ids
