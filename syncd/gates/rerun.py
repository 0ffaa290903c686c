"""What it takes to run a gate's criteria again, on the files of HEAD."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.wording import some
from syncd.effects.leftovers import scratch_folder
from syncd.gates.collect import list_uncommitted_work
from syncd.gates.deliverables import Deliverables
from syncd.repo.checkout import Checkout
from syncd.storage.git.exports import export_commit

_TOOL_FOLDERS = (".venv", "venv", "node_modules")


@contextmanager
def check_out_head(checkout: Checkout) -> Iterator[str]:
    """Yield a folder with HEAD's files.

    That is the work tree if it is clean, since the checks may need what is installed there.
    """
    commit = checkout.store.head().commit
    changed = list_uncommitted_work(checkout.store) if commit else []
    if commit is None or not changed:
        yield checkout.location.top
        return
    checkout.warn(
        f"the work tree differs from HEAD in {some(changed, 3)}, "
        "so the checks ran in a copy of that commit"
    )
    with scratch_folder() as folder:
        copy = export_commit(checkout.location, commit, folder)
        _link_tools(checkout.location.top, copy)
        yield copy


def explain_unread(deliverables: Deliverables) -> str:
    return some([f"{why.message}; {why.hint}" for why in deliverables.unread.values()], 1)


def explain_unmatched(deliverables: Deliverables) -> str:
    return f"no file matches the deliverable {some(deliverables.unmatched)}"


def _link_tools(work_tree: str, copy: str) -> None:
    """Give each folder of the copy the tools that are installed beside its original."""
    for folder, _, _ in os.walk(copy):
        original = os.path.join(work_tree, os.path.relpath(folder, copy))
        for name in _TOOL_FOLDERS:
            installed = os.path.join(original, name)
            link = os.path.join(folder, name)
            if os.path.isdir(installed) and not os.path.lexists(link):
                os.symlink(installed, link)
