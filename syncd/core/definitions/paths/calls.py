"""Expands a path that calls others, so that whatever walks or proves it sees one list of steps.

An expanded document has the path's own keys, and:

- `steps`: every step that has a directive. One inside a call is named CALL.STEP.
- `calls`: every call by its id, with the conditions of the path that it calls.
- `written_steps`: the steps as the file has them.

A jump to a call's id enters that call, and one to CALL.end leaves it as completed.
A path with no call is its own expansion.
"""

from collections.abc import Mapping

from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document, omit_keys, select_text
from syncd.core.definitions.paths.build import GATE_DEFAULTS, WALKED_PATHS, expand_steps

KEYS_FROM_CALLEE = ("applies_when", "invariant", "escalate_to")
_KEYS_THAT_NAME_A_STEP = ("id", "first", "next_on_success", "next_on_failure")


def expand_calls(path: Document, callees: Mapping[str, Document]) -> Document:
    """Put the steps of the called paths in place of the calls. `callees` are already expanded."""
    written = expand_steps(path)
    if not any("path" in step for step in written):
        return path

    steps: list[Document] = []
    calls: dict[str, Document] = {}
    for step, following in zip(written, [*written[1:], {"id": END}], strict=True):
        if "path" in step:
            callee = callees[step["path"]]
            steps += _list_inner_steps(step, callee)
            calls |= _list_calls({"next_on_success": following["id"], **step}, callee)
        elif "path" in following:
            steps.append({"next_on_success": following["id"], **step})
        else:
            steps.append(step)

    ids = [step["id"] for step in steps]
    steps = [_spell_out_rivals(step, ids) for step in steps]
    return path | {"steps": steps, "calls": calls, "written_steps": path["steps"]}


def restore_written(path: Document) -> Document:
    """Return a path as its file has it, whether or not it was expanded."""
    if WALKED_PATHS in path:
        return omit_keys(path, WALKED_PATHS)
    if "written_steps" not in path:
        return path
    return omit_keys(path, "calls", "written_steps") | {"steps": path["written_steps"]}


def list_callees(path: Document) -> list[str]:
    """List the paths that a path calls, each once. If it is expanded, also those that they call."""
    names = [name for _, name in select_text(path, "steps.*.path")]
    names += [call["path"] for call in path.get("calls", {}).values()]
    return list(dict.fromkeys(names))


def _list_inner_steps(call: Document, callee: Document) -> list[Document]:
    # A called path keeps its own settings, whatever those of its caller are.
    defaults = {key: callee.get(key, default) for key, default in GATE_DEFAULTS.items()}
    if "agent" in call:
        defaults["agent"] = call["agent"]
    steps = [defaults | step for step in expand_steps(callee)]
    steps[-1].setdefault("next_on_success", END)

    inner = [_move_into(call["id"], step) for step in steps]
    if "independent_of" in call:
        for step in inner:
            step["independent_of"] = [*step.get("independent_of", ()), *call["independent_of"]]
    return inner


def _list_calls(call: Document, callee: Document) -> dict[str, Document]:
    """Return a call and those inside it, by id."""
    call_id = call["id"]
    first = expand_steps(restore_written(callee))[0]["id"]
    own = omit_keys(call, "id", "required", "agent", "independent_of")
    own |= {key: callee[key] for key in KEYS_FROM_CALLEE if key in callee}
    calls = {call_id: own | {"first": f"{call_id}.{first}"}}
    for inner_id, inner in callee.get("calls", {}).items():
        calls[f"{call_id}.{inner_id}"] = _move_into(call_id, inner)
    return calls


def _move_into(call_id: str, step: Document) -> Document:
    """Return a copy of a step or a call, with CALL. before each step that it names."""
    moved = step | {key: f"{call_id}.{step[key]}" for key in _KEYS_THAT_NAME_A_STEP if key in step}
    if "branches" in step:
        moved["branches"] = [
            branch | {"next": f"{call_id}.{branch['next']}"} for branch in step["branches"]
        ]
    if "independent_of" in step:
        moved["independent_of"] = [f"{call_id}.{rival}" for rival in step["independent_of"]]
    return moved


def _spell_out_rivals(step: Document, ids: list[str]) -> Document:
    """Replace each call in a step's `independent_of` by all the steps in it."""
    if "independent_of" not in step:
        return step
    rivals = set(step["independent_of"])
    prefixes = tuple(f"{rival}." for rival in rivals)
    spelt_out = [other for other in ids if other in rivals or other.startswith(prefixes)]
    return step | {"independent_of": spelt_out}
