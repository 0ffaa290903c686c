"""Objects and refs. Everything else in syncd sees git's object store through this class."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.storage.git.plumbing import Plumbing

if TYPE_CHECKING:
    from syncd.storage.git.libgit import Libgit
    from syncd.storage.git.packs import Pack

FOLDER, FILE, LINK, SUBMODULE = 0o040000, 0o100644, 0o120000, 0o160000

# git holds a ref's lock for milliseconds. One that outlives this was left by a killed process.
_STALE_LOCK_SECONDS = 2.0
_LASTING = ("No space left", "Permission denied", "Read-only", "couldn't write")
# In exchanges with a running git. By then, loading libgit2 has become the quicker way.
_COST_OF_LIBGIT = 1_000
_ENTRY = {
    length: re.compile(rb"(\d+) ([^\0]*)\0(.{%d})" % (length // 2), re.DOTALL)
    for length in (40, 64)
}
_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
# libgit2 ignores these.
_CONFIG_VARIABLES = (
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
)
_EDITED_TREES_KEPT = 32
_SMALL_FILES = (".json", ".yaml", ".yml", ".md")


class Item(NamedTuple):
    mode: int
    id: str


class Head(NamedTuple):
    commit: str | None
    branch: str | None


class Store:
    """libgit2 is quick, but takes longer to load than most commands take in all, and cannot open every repository.

    So the `git` program does the work until there is much of it.
    """

    def __init__(self, location: Location) -> None:
        self.location = location
        self.moves = 0  # how often it has moved a ref
        self._pack: Pack | None = None
        self._loose: dict[str, tuple[str, bytes]] = {}  # written since the last move
        self._edited: dict[
            str, Mapping[str, Item]
        ] = {}  # the trees last written, and those they were made from
        self._may_switch = "pygit2" not in sys.modules
        self._backend = (None if self._may_switch else _libgit(location)) or Plumbing(location)

    @property
    def _git(self) -> "Plumbing | Libgit":
        backend = self._backend
        if self._may_switch and isinstance(backend, Plumbing) and backend.cost > _COST_OF_LIBGIT:
            self._may_switch = False
            if better := _libgit(self.location):
                self._backend = better
                backend.close()
        return self._backend

    @property
    def _config(self) -> "Plumbing | Libgit":
        is_beyond_libgit = not isinstance(self._backend, Plumbing) and any(
            map(os.environ.get, _CONFIG_VARIABLES)
        )
        return self._program if is_beyond_libgit else self._git

    @cached_property
    def _program(self) -> Plumbing:
        return Plumbing(self.location)

    def close(self) -> None:
        """It can still be used afterwards."""
        self._backend.close()

    @property
    def is_partial(self) -> bool:
        """Then the small files of the trees that have been listed are fetched together, when the first is read."""
        return isinstance(self._backend, Plumbing) and self._backend.promisor is not None

    def head(self) -> Head:
        target = self._git.head_ref()
        return Head(self.ref(target or "HEAD"), target and target.removeprefix("refs/heads/"))

    def ref(self, name: str) -> str | None:
        return self._git.ref(name)

    def ref_names(self) -> list[str]:
        return self._git.ref_names()

    def setting(self, name: str) -> list[str]:
        return self._config.setting(name)

    def remotes(self) -> list[str]:
        return self._config.remotes()

    def has(self, object_id: str) -> bool:
        return _is_an_id(object_id) and self._git.has(object_id)

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or (
            self.has(commit) and self.has(ancestor) and self._git.contains(commit, ancestor)
        )

    def tree_of(self, commit: str) -> str:
        kind, _, name = (
            self.read(commit).partition(b"\n")[0].decode(errors="replace").partition(" ")
        )
        return name if kind == "tree" else self.tree_of(name)  # A tag names what it is a tag of.

    def items(self, tree: str | None) -> Mapping[str, Item]:
        if tree is None:
            return {}
        if tree in self._edited:
            return self._edited[tree]
        listed = _ENTRY[len(tree)].findall(self.read(tree))
        items = {os.fsdecode(name): Item(int(mode, 8), raw.hex()) for mode, name, raw in listed}
        if isinstance(self._backend, Plumbing) and self._backend.promisor:
            self._backend.expect(
                tree, (item.id for name, item in items.items() if name.endswith(_SMALL_FILES))
            )
        return items

    def read(self, object_id: str) -> bytes:
        """Raises TooLarge before a huge object is loaded."""
        content = self._git.read(object_id) if _is_an_id(object_id) else None
        if content is None:
            hint = "run `git fsck`; a partial clone must be able to reach its remote"
            raise Fault(Code.GIT_FAILED, f"the repository lacks the object {object_id[:64]}", hint)
        return content

    def id_of(self, content: bytes) -> str:
        from syncd.storage.git.packs import object_id

        return object_id(self._algorithm, "blob", content).hex()

    def id_as_stored(self, path: str) -> str:
        """The id that `git add` would give a file in the work tree, after its filters."""
        return self._git.id_as_stored(path)

    @contextlib.contextmanager
    def burst(self) -> Iterator[None]:
        """Goes round the writing of one large commit and the move of its ref, and changes only their cost.

        Its blobs and trees cannot be read until `write_commit`, which puts them all on disk as one pack.
        """
        self._pack = pack = self._new_pack()
        try:
            yield
        finally:
            self._pack = None
            pack.release()

    def write_blob(self, content: bytes) -> str:
        return self._write("blob", content)

    def write_tree(self, base: str | None, changes: Mapping[str, Item | None]) -> str:
        """None removes an entry."""
        before = self.items(base)
        after = {name: item for name, item in {**before, **changes}.items() if item}
        named = [(os.fsencode(name), item) for name, item in after.items()]
        named.sort(key=lambda one: one[0] + b"/" * (one[1].mode == FOLDER))
        content = b"".join(
            b"%o %s\0%s" % (one.mode, name, bytes.fromhex(one.id)) for name, one in named
        )
        tree = self._write("tree", content)
        # The index compares the two next, and the next append starts from the new one.
        edited = [*self._edited.items(), *([(base, before)] if base else []), (tree, after)]
        self._edited = dict(edited[-_EDITED_TREES_KEPT:])
        return tree

    def write_commit(
        self, tree: str, parents: Sequence[str], message: str, author: tuple[str, str]
    ) -> str:
        if self._pack:
            self._pack.save()
        name, email = (re.sub(r"[<>\n\0]", "", part) for part in author)
        signature = f"{name} <{email}> {max(int(time.time()), 0)} {time.strftime('%z')}"
        lines = [
            f"tree {tree}",
            *(f"parent {one}" for one in parents),
            f"author {signature}",
            f"committer {signature}",
        ]
        return self._write_loose(
            "commit", "\n".join([*lines, "", message.replace("\0", " ")]).encode(errors="replace")
        )

    def move_ref(self, name: str, to: str, expected: str | None) -> None:
        """For syncd's own refs, while the caller holds the records lock."""
        from syncd.storage.git.repack import pack_if_due

        self.clear_stale_lock(name)
        with contextlib.ExitStack() as guards:
            guards.callback(self._loose.clear)
            for tries_left in range(50, -1, -1):
                try:
                    self._guard_from_pruning(guards)
                    has_moved = self._git.swap(name, to, expected) or self.ref(name) == to
                    break
                except Exception as error:
                    # `git pack-refs` takes the lock, and removes empty folders, at any moment.
                    if not tries_left or any(words in str(error) for words in _LASTING):
                        raise
                    time.sleep(0.02)
            if not has_moved:
                raise Fault(
                    Code.RECORDS_MOVED,
                    f"another program moved {name}",
                    "nothing was recorded; try again",
                )
            self.moves += 1
            self._guard_from_pruning(guards)
        pack_if_due(self.location)

    def clear_stale_lock(self, name: str) -> None:
        """Waits for git's lock on one of syncd's refs, and removes one that a killed process left."""
        lock = os.path.join(self.location.common_dir, name + ".lock")
        deadline = time.monotonic() + _STALE_LOCK_SECONDS
        while os.path.exists(lock):
            if time.monotonic() >= deadline:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(lock)
                return
            time.sleep(0.02)

    def _guard_from_pruning(self, guards: contextlib.ExitStack) -> None:
        """`git gc --prune=now` deletes each loose object that no ref reached when it looked. It spares a kept pack."""
        is_collecting = os.path.exists(os.path.join(self.location.common_dir, "gc.pid"))
        if self._loose and (is_collecting or not all(map(self._is_still_there, self._loose))):
            pack = self._new_pack()
            guards.callback(pack.release)
            for kind, content in self._loose.values():
                pack.add(kind, content)
            pack.save()
            self._loose.clear()

    def _is_still_there(self, name: str) -> bool:
        return os.path.exists(
            os.path.join(self.location.common_dir, "objects", name[:2], name[2:])
        ) or self.has(name)

    def _new_pack(self) -> "Pack":
        from syncd.storage.git.packs import Pack

        return Pack(os.path.join(self.location.common_dir, "objects", "pack"), self._algorithm)

    @cached_property
    def _algorithm(self) -> str:
        return ["sha1", *self.setting("extensions.objectformat")][-1].lower()

    def _write(self, kind: str, content: bytes) -> str:
        return self._pack.add(kind, content) if self._pack else self._write_loose(kind, content)

    def _write_loose(self, kind: str, content: bytes) -> str:
        name = self._write_patiently(kind, content)
        self._loose[name] = kind, content
        return name

    def _write_patiently(self, kind: str, content: bytes) -> str:
        for _ in range(3):
            # A repack removes each folder that it has emptied, even one that was just made for this object.
            with contextlib.suppress(Exception):
                return self._git.write(kind, content)
        return self._git.write(kind, content)


def _is_an_id(text: str) -> bool:
    """Some come from records, which anyone may have written."""
    return _ID.fullmatch(text) is not None


def _libgit(location: Location) -> "Libgit | None":
    from syncd.storage.git.libgit import open_if_able

    return open_if_able(location)


def is_store_error(error: BaseException) -> bool:
    return type(error).__name__ == "GitError"
