"""Commits as the user would, to a branch that is not checked out, past staging area and hooks."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.hints import Hint, Option
from syncd.base.location import Location
from syncd.base.wording import clipped
from syncd.storage.git import program
from syncd.storage.git.store import Store
from syncd.storage.git.trees import Blobs, edit_tree


def write_filtered_blob(store: Store, file: str, content: bytes) -> str:
    """Write the blob that `git add` would make of this content under this name."""
    with _write_temporary_file(content) as content_file:
        command = ("hash-object", "-w", f"--path={file}", "--", content_file)
        return program.output(store.location, *command).decode().strip()


def commit_as_user(store: Store, parent: str, blobs: Blobs, message: str) -> str:
    tree = edit_tree(store, store.find_tree(parent), blobs)
    command = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-p", parent]
    # commit-tree does not read this setting itself.
    if program.is_enabled(store.location, "commit.gpgSign"):
        command.append("-S")
    with _write_temporary_file(message.encode()) as message_file:
        command += ["-F", message_file, tree]
        result = program.attempt(store.location, *command, extra=program.author_environment())
    if result.returncode:
        raise commit_error(result.stderr)
    return result.stdout.decode().strip()


def commit_error(stderr: bytes) -> Fault:
    lines = stderr.decode(errors="replace").split("\n")
    reasons = "; ".join(line for line in lines if line.startswith(("fatal", "error")))
    return Fault(
        Code.CANNOT_COMMIT,
        f"git could not commit: {clipped(reasons, 400)}",
        "see that `git commit` works here: "
        "it needs user.name and user.email, and a key if commits are signed",
    )


def find_worktree_on(location: Location, branch: str) -> str | None:
    """Return the folder in which a branch is checked out, if it is."""
    ref = f"refs/heads/{branch}"
    return program.answer(location, "for-each-ref", "--format=%(worktreepath)", ref) or None


def move_branch(store: Store, branch: str, to: str, expected: str | None) -> None:
    """Move a branch from `expected`, unless a worktree has it checked out."""
    ref = f"refs/heads/{branch}"
    worktree = find_worktree_on(store.location, branch)
    if worktree:
        raise Refusal(
            Code.BRANCH_IN_USE,
            f"{branch} is checked out in {worktree}",
            "commit there with git, or switch that worktree to another branch",
        )
    command = ("update-ref", "-m", "syncd propose", ref, to, expected or "")
    result = program.attempt(store.location, *command)
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise Refusal(
            Code.BRANCH_IN_USE,
            f"cannot write {branch}: {reason}",
            Hint("try again, or name another with ", Option("branch")),
        )


@contextmanager
def _write_temporary_file(content: bytes) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        file = os.path.join(folder, "content")
        with open(file, "wb") as stream:
            stream.write(content)
        yield file
