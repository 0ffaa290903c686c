"""Edits paths and state contracts in the work tree. A value of None keeps what the file has."""

from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.wording import free_name
from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import default_step_id
from syncd.repo.checkout import Checkout
from syncd.repo.editing.transaction import open_edit
from syncd.repo.lookup import require_steps


def write_path(
    checkout: Checkout,
    name: str,
    *,
    first: str | None,
    last: str | None,
    settings: Document,
    draft: bool,
) -> str:
    with open_edit(checkout, "path", name) as edit:
        old = edit.document or {}
        steps = _copy_steps(name, old)
        if first is not None and (not steps or _get_directive(steps[0]) != first):
            steps.insert(0, _make_step({"directive": first}, steps))
        if last is not None and (not steps or _get_directive(steps[-1]) != last):
            steps.append(_make_step({"directive": last}, steps))
        if not steps:
            raise UsageError(
                Code.BAD_ARGUMENT,
                f"the path `{name}` would have no step",
                "give an entry_directive",
            )
        document = _with_settings(old | {"steps": steps}, settings)
        if edit.document is None:
            # A core path cannot refer to a user's directive.
            ends = [edit.catalog.names["directive"].get(end or "") for end in (first, last)]
            is_user = any(end and end.is_user for end in ends)
            edit.create(document, is_user=is_user, draft=draft)
        else:
            edit.update(document, draft=draft)
    return name


def write_step(
    checkout: Checkout, path: str, *, order: int | None, step: Document, draft: bool
) -> str:
    with open_edit(checkout, "path", path) as edit:
        steps = _copy_steps(path, edit.require_document())
        place = len(steps) if order is None else order - 1
        if order is not None:
            _require_no_call_before(path, steps, place)
        if not 0 <= place <= len(steps):
            hint = f"give a number from 1 to {len(steps) + 1}, or None to put it last"
            raise UsageError(Code.BAD_NUMBER, f"step_order cannot be {order} in {path}", hint)
        there = steps[place] if place < len(steps) else None
        if _get_directive(there) == step["directive"] and step["id"] in (None, _get_id(there)):
            steps[place] = _update_step(there, step | {"id": None})
        else:
            steps.insert(place, _make_step(step, steps))
        edit.update(edit.require_document() | {"steps": steps}, draft=draft)
    return str(_get_id(steps[place]))


def write_contract(checkout: Checkout, directive: str, *, contract: Document, draft: bool) -> None:
    with open_edit(checkout, "directive", directive) as edit:
        edit.update(_merge(edit.require_document(), contract), draft=draft)


def _merge(old: Document, given: Document) -> Document:
    """Merge `given` into `old`. An empty map, list or text removes its key."""
    merged = old | {key: value for key, value in given.items() if value is not None}
    return {
        key: value
        for key, value in merged.items()
        if given.get(key) not in ({}, [], "") or old.get(key) == value
    }


def _with_settings(path: Document, settings: Document) -> Document:
    """Merge settings into a path. New keys go above the steps, where a reader looks for them."""
    merged = _merge(path, settings)
    keys = list(path)
    place = keys.index("steps")
    order = [*keys[:place], *(key for key in merged if key not in path), *keys[place:]]
    return {key: merged[key] for key in order if key in merged}


def _copy_steps(name: str, path: Document) -> list[Any]:
    require_steps(name, path)
    steps = path.get("steps") or []
    if not isinstance(steps, list):
        raise Refusal(
            Code.BROKEN_DEFINITION,
            f"the steps of `{name}` are not a list",
            Hint(Call("check"), " shows what to mend"),
        )
    return list(steps)


def _require_no_call_before(name: str, steps: list[Any], place: int) -> None:
    """Refuse a step_order past a call. Where steps are listed, it counts those inside the call."""
    if any(isinstance(step, dict) and "path" in step for step in steps[: max(place, 0)]):
        message = f"step_order {place + 1} of {name} lies inside or after a call"
        hint = "give None to put the step last, or edit the file"
        raise UsageError(Code.BAD_NUMBER, message, hint)


def _make_step(step: Document, others: list[Any]) -> Any:
    name = step["directive"]
    taken = [END, *map(_get_id, others)]
    if step.get("id") is None and default_step_id(name) in taken:
        step = step | {"id": free_name(default_step_id(name), taken)}
    return _update_step(name, step)


def _update_step(old: Any, given: Document) -> Any:
    """Merge `given` into a step. A bare name stays one for as long as it says everything."""
    full = old if isinstance(old, dict) else {"directive": old}
    if given.get("required") is True and "required" not in full:
        given = given | {"required": None}
    merged = _merge(full, given)
    return old if merged == full and not isinstance(old, dict) else merged


def _get_directive(step: Any) -> Any:
    return step.get("directive") if isinstance(step, dict) else step


def _get_id(step: Any) -> Any:
    if isinstance(step, dict) and "id" in step:
        return step["id"]
    name = step.get("directive", step.get("path")) if isinstance(step, dict) else step
    return default_step_id(name) if isinstance(name, str) else name
