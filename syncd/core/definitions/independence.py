"""What is wrong with the `independent_of` of a path's steps or a chain's contracts."""

from collections.abc import Collection, Iterator

from syncd.base.codes import Code
from syncd.core.definitions.documents import Document, Names, select_text
from syncd.core.definitions.names import check_known
from syncd.core.formats.problems import Problem


def check_independence(
    path: Document, ids: Names, noun: str, call_ids: Collection[str] = ()
) -> Iterator[Problem]:
    """`noun` is "step" or "contract", and `ids` has the id of each."""
    rivals: Names = []
    for pointer, name in select_text(path, f"{noun}s.*.independent_of.*"):
        # Of CALL.STEP, this file can tell only whether there is such a call.
        call_id, _, inner_id = name.partition(".")
        rivals.append((pointer, call_id if inner_id and call_id in call_ids else name))
    yield from check_known(rivals, [name for _, name in ids], noun)
    ids_by_row = {pointer[:2]: name for pointer, name in ids}
    for pointer, name in rivals:
        if name == ids_by_row.get(pointer[:2]):
            hint = f"name the {noun} whose work it checks"
            yield Problem(Code.SCHEMA, f"{name} cannot be independent of itself", hint, pointer)
