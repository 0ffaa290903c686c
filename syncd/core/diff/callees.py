"""Takes the called paths back out of an expanded one, to compare each by itself."""

from collections import defaultdict

from syncd.core.definitions.constants import END
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.paths.calls import KEYS_FROM_CALLEE
from syncd.core.engine.flat_path import group_by_call, list_outer_ids, rename_steps


def split_callees(path: Document) -> dict[str, Document]:
    """Return each path that an expanded one calls, by name, in a form that its file could have."""
    if "calls" not in path:
        return {}
    members = _group_members(path)
    callees: dict[str, Document] = {}
    for call_id, call in path["calls"].items():
        ids = [f"{call_id}.{END}", *(member["id"] for member in members[call_id])]
        own_ids = {inner: inner.rpartition(".")[2] for inner in ids}
        callee = {key: call[key] for key in KEYS_FROM_CALLEE if key in call}
        callee["steps"] = members[call_id]
        callees.setdefault(call["path"], rename_steps(callee, own_ids))
    return callees


def _group_members(path: Document) -> dict[str, list[Document]]:
    """Return the steps and calls that lie directly inside each call, in order."""
    inside = group_by_call(path)
    in_order = []
    for step in path["steps"]:
        for call_id in list_outer_ids(step["id"]):
            if inside[call_id][0] == step["id"]:  # A call stands where its first step does.
                call = omit_keys(path["calls"][call_id], "first", *KEYS_FROM_CALLEE)
                in_order.append({"id": call_id, **call})
        in_order.append(step)

    members = defaultdict(list)
    for member in in_order:
        members[member["id"].rpartition(".")[0]].append(member)
    return members
