"""Tell which files are the user's change, and refuse a change that would undo someone else's.

A file is proposed whole, so one that was edited from an older version would undo the newer.
"""

import shlex

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import some
from syncd.storage.git import program
from syncd.storage.git.proposal_base import Base
from syncd.storage.git.proposal_branches import Proposal, find_blobs
from syncd.storage.git.store import Store
from syncd.storage.git.trees import Blobs


def select_own_changes(store: Store, base: Base, blobs: Blobs, proposal: Proposal | None) -> Blobs:
    """Select the files that the user has edited, or that `proposal` has already."""
    head = store.head().commit
    merge_base = program.answer(store.location, "merge-base", head, base.commit) if head else None
    at_merge_base = find_blobs(store, merge_base, blobs)
    at_head = find_blobs(store, head, blobs)
    at_base = find_blobs(store, base.commit, blobs)

    changes = {}
    for file, blob in blobs.items():
        if proposal and file in proposal.blobs:
            changes[file] = blob
            continue
        if not (blob or at_head[file] or at_base[file] or at_merge_base[file]):
            raise Refusal(Code.NOT_FOUND, f"there is no file {file}", "check its name")
        if blob in (at_base[file], at_merge_base[file]):
            continue
        if at_base[file] not in (at_merge_base[file], at_head[file]):
            message = f"{file} has changed on {base.branch} since the version that you edited"
            hint = f"bring {base.branch} in, as with `git pull --autostash`"
            raise Refusal(Code.STALE_FILE, message, hint)
        changes[file] = blob
    return changes


def require_no_overwrite(store: Store, proposal: Proposal, changes: Blobs) -> None:
    """Refuse to replace what someone else did to these files on the proposal's branch."""
    if not proposal.local or proposal.local == proposal.tip:
        return
    ours = find_blobs(store, proposal.local, changes)
    theirs = find_blobs(store, proposal.tip, changes)
    overwritten = [file for file, blob in changes.items() if theirs[file] not in (ours[file], blob)]
    if not overwritten:
        return
    old = proposal.local[:12]
    new = proposal.tip[:12]
    catch_up = shlex.join(["git", "branch", "-f", proposal.branch, new])
    raise Refusal(
        Code.STALE_FILE,
        f"someone else changed {some(overwritten)} on {proposal.branch}",
        f"copy in what `git diff {old} {new}` shows, and then run `{catch_up}`",
    )
