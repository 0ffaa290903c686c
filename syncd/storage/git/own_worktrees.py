"""Worktrees that are syncd's own, so it may commit, merge and reset in them.

The repository's hooks do not run there. An agent may have edited them, with nobody's approval.
"""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.location import Location, locate
from syncd.storage.git import program
from syncd.storage.git.commit import commit_error, find_worktree_on
from syncd.storage.git.store import Store

_NO_HOOKS = program.config_options(f"core.hooksPath={os.devnull}", "core.fsmonitor=false")


def add_worktree(user: Location, folder: str, branch: str, start: str | None) -> Location:
    """Check a branch out in a new folder. With `start`, the branch is new too."""
    elsewhere = find_worktree_on(user, branch)
    if elsewhere:
        message = f"{branch} is checked out in {elsewhere}"
        raise Refusal(Code.BRANCH_IN_USE, message, "switch that worktree to another branch")
    where = ["-b", branch, folder, start] if start else [folder, branch]
    _run(user, "worktree", "add", "--quiet", *where)
    return locate(folder)


def remove_worktree(user: Location, folder: str) -> None:
    """Remove a worktree, or whatever is left of one, and the folders that this leaves empty."""
    # Without this file, a folder that is half gone is not taken for one whose files were deleted.
    with suppress(OSError):
        os.unlink(os.path.join(folder, ".git"))
    shutil.rmtree(folder, ignore_errors=True)
    program.attempt(user, "worktree", "remove", "--force", "--force", folder)
    for parent in (os.path.dirname(folder), os.path.dirname(os.path.dirname(folder))):
        with suppress(OSError):
            os.rmdir(parent)


def delete_branch(user: Location, branch: str) -> None:
    """Delete a branch, unless a worktree has it checked out."""
    if not find_worktree_on(user, branch):
        _run(user, "update-ref", "-d", f"refs/heads/{branch}")


def commit_files(store: Store, new_files: Sequence[str], message: str) -> None:
    """Commit all changes to tracked files, and these new ones. That ends an open merge."""
    location = store.location
    _run(location, "add", "--update")
    added = [file for file in new_files if not file.endswith("/")]  # Not nested repositories.
    if added:
        listing = program.join_fields(added)
        _run(location, "update-index", "--add", "--replace", "-z", "--stdin", given=listing)
    tree = _run(location, "write-tree").decode().strip()
    head = str(store.head().commit)
    merging = (files.read(os.path.join(location.git_dir, "MERGE_HEAD")) or b"").decode().split()
    if tree == store.find_tree(head) and not merging:
        return

    command = [*program.config_options("i18n.commitEncoding=UTF-8"), "commit-tree", tree]
    command += [word for parent in (head, *merging) for word in ("-p", parent)]
    if program.is_enabled(location, "commit.gpgSign"):  # commit-tree does not read this itself.
        command.append("-S")
    text = message.strip() + "\n"
    result = program.attempt(location, *command, given=text.encode(), extra=_name_author(location))
    if result.returncode:
        raise commit_error(result.stderr)
    _run(location, "update-ref", "-m", "syncd run", "HEAD", result.stdout.decode().strip(), head)
    if merging:
        _run(location, "merge", "--quit")


def merge(store: Store, commit: str, message: str) -> None:
    """Merge a commit into a clean worktree. A conflict is left there, for `list_conflicts`."""
    location = store.location
    head = str(store.head().commit)
    if store.contains(head, commit):
        return
    if store.contains(commit, head):
        reset(location, commit)
        return
    command = ("merge", "--no-ff", "--no-commit", "--no-verify-signatures", "-m", message, commit)
    result = program.attempt(location, *_NO_HOOKS, *command, extra=_name_author(location))
    if result.returncode == 0:
        commit_files(store, [], message)
    elif not list_conflicts(location):
        raise commit_error(result.stderr)


def drop_ancestors(location: Location, commits: Sequence[str]) -> list[str]:
    """Return those of the commits that none of the others contains."""
    return _run(location, "merge-base", "--independent", *commits).decode().split()


def list_conflicts(location: Location) -> list[str]:
    entries = program.split_fields(_run(location, "ls-files", "--unmerged", "-z"))
    return sorted({entry.partition("\t")[2] for entry in entries})


def list_changed(location: Location, since: str) -> list[str]:
    """List the files that differ between a commit and HEAD."""
    listing = _run(location, "diff-tree", "-r", "--name-only", "-z", since, "HEAD")
    return program.split_fields(listing)


def return_to_branch(store: Store, branch: str) -> None:
    """Bring a branch to HEAD and check it out, if the agent has left it for another."""
    if store.head().branch != branch:
        _run(store.location, "checkout", "--quiet", "-B", branch)


def keep_head(location: Location, ref: str) -> None:
    _run(location, "update-ref", ref, "HEAD")


def reset(location: Location, commit: str) -> None:
    _run(location, "reset", "--quiet", "--hard", commit)


def _name_author(location: Location) -> dict[str, str]:
    """Name the user, or syncd where there is none, as in an agent's container."""
    name, email = program.read_identity(location)
    committer = {"GIT_COMMITTER_NAME": name, "GIT_COMMITTER_EMAIL": email}
    author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email}
    return committer | author | program.author_environment()


def _run(location: Location, *arguments: str, **options: Any) -> bytes:
    return program.output(location, *_NO_HOOKS, *arguments, **options)
