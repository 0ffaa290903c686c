"""Commits as the user would, on a branch that is not checked out, with neither the staging area nor a hook."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.wording import clipped
from syncd.storage.git import program
from syncd.storage.git.proposal_branches import Blobs
from syncd.storage.git.store import FILE, FOLDER, Item, Store


def stored(store: Store, file: str, content: bytes) -> str:
    """The blob that `git add` would make of this content under this name, after its filters."""
    with _in_a_file(content) as draft:
        return (
            program.output(store.location, "hash-object", "-w", f"--path={file}", "--", draft)
            .decode()
            .strip()
        )


def tree_with(store: Store, tree: str | None, blobs: Blobs) -> str:
    """With these files written or removed. A folder that is left empty goes too."""
    items = dict(store.items(tree))
    below: dict[str, dict[str, str | None]] = defaultdict(dict)
    for path, blob in blobs.items():
        name, _, rest = path.partition("/")
        if rest:
            below[name][rest] = blob
        elif blob is None:
            items.pop(name, None)
        else:
            items[name] = Item(items[name].mode if name in items else FILE, blob)
    for name, inner in below.items():
        was = items.pop(name, None)
        folder = tree_with(store, was.id if was and was.mode == FOLDER else None, inner)
        if store.items(folder):
            items[name] = Item(FOLDER, folder)
    return store.write_tree(None, items)


def commit_as_user(store: Store, parent: str, blobs: Blobs, message: str) -> str:
    location, tree = store.location, tree_with(store, store.tree_of(parent), blobs)
    # commit-tree does not read this setting itself.
    signing = ["-S"] * program.is_enabled(location, "commit.gpgSign")
    with _in_a_file(message.encode()) as draft:
        arguments = (
            "-c",
            "i18n.commitEncoding=UTF-8",
            "commit-tree",
            *signing,
            "-p",
            parent,
            "-F",
            draft,
            tree,
        )
        done = program.attempt(location, *arguments, extra=program.users_authorship())
    if done.returncode:
        raise cannot_commit(done.stderr)
    return done.stdout.decode().strip()


def cannot_commit(stderr: bytes) -> Fault:
    said = [
        line
        for line in stderr.decode(errors="replace").split("\n")
        if line.startswith(("fatal", "error"))
    ]
    hint = "see that `git commit` works here: it needs user.name and user.email, and a key if commits are signed"
    return Fault(Code.CANNOT_COMMIT, f"git could not commit: {clipped('; '.join(said), 400)}", hint)


def move_branch(store: Store, branch: str, to: str, expected: str | None) -> None:
    location, ref = store.location, f"refs/heads/{branch}"
    if where := program.answer(location, "for-each-ref", "--format=%(worktreepath)", ref):
        hint = "commit there with git, or switch that worktree to another branch"
        raise Refusal(Code.BRANCH_IN_USE, f"{branch} is checked out in {where}", hint)
    done = program.attempt(location, "update-ref", "-m", "syncd propose", ref, to, expected or "")
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise Refusal(
            Code.BRANCH_IN_USE,
            f"cannot write {branch}: {said}",
            "try again, or name another with --branch",
        )


@contextmanager
def _in_a_file(content: bytes) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        with open(file := os.path.join(folder, "content"), "wb") as stream:
            stream.write(content)
        yield file
