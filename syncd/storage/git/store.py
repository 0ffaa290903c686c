"""Objects and refs. Everything else in syncd sees git's object store through this class."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.storage.git.damaged_refs import find_damage, is_own_ref, require_sound_packed_refs
from syncd.storage.git.objects import Item, decode_tree, encode_commit, encode_tree, is_object_id
from syncd.storage.git.plumbing import Plumbing
from syncd.storage.git.sizes import LARGEST_OBJECT

if TYPE_CHECKING:
    from syncd.storage.git.libgit import Libgit
    from syncd.storage.git.packs import Pack

# In exchanges with a running git. By then, loading libgit2 has become the quicker way.
_COST_OF_LIBGIT = 1_000
# git holds a ref's lock for milliseconds. One that outlives this was left by a killed process.
_STALE_LOCK_SECONDS = 2.0
_POLL_SECONDS = 0.02
_MOVE_RETRIES = 50
_WRITE_RETRIES = 3
_PERMANENT_FAILURES = ("No space left", "Permission denied", "Read-only", "couldn't write")
_VARIABLES_THAT_LIBGIT_IGNORES = (
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
)
_SETTINGS_THAT_CHANGE_WRITING = ("core.sharedRepository", "extensions.compatObjectFormat")
_RECENT_TREES_KEPT = 32


class Head(NamedTuple):
    commit: str | None
    branch: str | None


class Store:
    """A repository's objects, refs and settings, through one of two backends.

    libgit2 is quick, but takes longer to load than most commands take in all, and cannot open
    every repository. So the `git` program does the work until there is much of it.
    """

    def __init__(self, location: Location) -> None:
        self.location = location
        self.moves = 0  # How often it has moved a ref.
        self.blobs_read_ahead: dict[str, bytes] = {}  # By id. read_ahead.py fills it.
        self._pack: Pack | None = None  # Inside `writing_pack`, objects go here.
        self._loose: dict[str, tuple[str, bytes]] = {}  # Kind and content, since the last move.
        self._batch: dict[str, tuple[str, bytes]] | None = None  # Loose, and not yet written.
        self._recent_trees: dict[str, Mapping[str, Item]] = {}
        self._may_switch = "pygit2" not in sys.modules
        libgit = None if self._may_switch else _open_libgit(location)
        self._backend = libgit or Plumbing(location)

    def close(self) -> None:
        """End any child process. The store can still be used afterwards."""
        self._backend.close()

    @property
    def is_partial(self) -> bool:
        """Whether this is a partial clone.

        There, the small files of all listed trees are fetched together, when the first is read.
        """
        return isinstance(self._backend, Plumbing) and self._backend.promisor is not None

    def head(self) -> Head:
        target = self._git.head_ref()
        if target is None:
            return Head(self.ref("HEAD"), None)
        return Head(self.ref(target), target.removeprefix("refs/heads/"))

    def ref(self, name: str) -> str | None:
        """Return a ref's target. Raises Fault if the ref is one of syncd's, and is damaged."""
        if not is_own_ref(name):
            return self._git.ref(name)
        try:
            commit = self._git.find_commit(name)
        except Fault:
            require_sound_packed_refs(self.location)
            raise
        damage = None if commit else find_damage(self.location, name)
        if damage:
            # Another process may have made the ref a moment ago.
            commit = self._git.find_commit(name)
            if commit is None:
                raise damage
        return commit

    def ref_names(self) -> list[str]:
        return self._git.ref_names()

    def setting(self, name: str) -> list[str]:
        """Return every value of a setting. Where only one counts, it is the last."""
        return self._config.setting(name)

    def remotes(self) -> list[str]:
        return self._config.remotes()

    def has(self, object_id: str) -> bool:
        # Some ids come from records, which anyone may have written.
        return is_object_id(object_id) and self._git.has(object_id)

    def contains(self, commit: str, ancestor: str) -> bool:
        """Return whether `commit` is `ancestor`, or descends from it."""
        if commit == ancestor:
            return True
        return self.has(commit) and self.has(ancestor) and self._git.contains(commit, ancestor)

    def find_tree(self, commit: str) -> str:
        """Return the tree of a commit, or of a tag of one."""
        first_line = self.read(commit).partition(b"\n")[0].decode(errors="replace")
        key, _, object_id = first_line.partition(" ")
        return object_id if key == "tree" else self.find_tree(object_id)

    def items(self, tree: str | None) -> Mapping[str, Item]:
        if tree is None:
            return {}
        if tree in self._recent_trees:
            return self._recent_trees[tree]
        items = decode_tree(tree, self.read(tree))
        if isinstance(self._backend, Plumbing):
            self._backend.expect_reads(tree, items)
        return items

    def read(self, object_id: str, limit: int = LARGEST_OBJECT) -> bytes:
        """Return an object's content. Raises TooLarge before a huge one is loaded."""
        content = self.blobs_read_ahead.get(object_id)
        if content is not None and len(content) <= limit:
            return content
        content = self._git.read(object_id, limit) if is_object_id(object_id) else None
        if content is None and object_id in self._loose:  # It was pruned in the midst of a merge.
            content = self._loose[object_id][1]
        if content is None:
            raise Fault(
                Code.GIT_FAILED,
                f"the repository lacks the object {object_id[:64]}",
                "run `git fsck`; a partial clone must be able to reach its remote",
            )
        return content

    def hash_blob(self, content: bytes) -> str:
        from syncd.storage.git.packs import hash_object

        return hash_object(self._algorithm, "blob", content).hex()

    def hash_file(self, path: str) -> str:
        """Return the id that `git add` would give a file in the work tree, after its filters."""
        return self._git.hash_file(path)

    def new_pack(self) -> "Pack":
        from syncd.storage.git.packs import Pack

        return Pack(os.path.join(self.location.common_dir, "objects", "pack"), self._algorithm)

    @contextlib.contextmanager
    def writing_pack(self) -> Iterator[None]:
        """Write one commit as a pack, which no pruning deletes. Enclose the move of the ref too.

        Its blobs and trees cannot be read until `write_commit` puts them on disk.
        """
        pack = self.new_pack()
        self._pack = pack
        try:
            yield
        finally:
            self._pack = None
            pack.release()

    @contextlib.contextmanager
    def writing_loose_batch(self) -> Iterator[None]:
        """Write the block's objects together as it ends. Until then they cannot be read."""
        if not self._may_write_objects_itself():
            yield
            return
        objects: dict[str, tuple[str, bytes]] = {}
        self._batch = objects
        try:
            yield
        finally:
            self._batch = None
        self._write_batch(objects)

    def write_blob(self, content: bytes) -> str:
        return self._write("blob", content)

    def write_tree(self, base: str | None, changes: Mapping[str, Item | None]) -> str:
        """Write a tree that is `base` with these entries changed. None removes an entry."""
        before = self.items(base)
        after = {name: item for name, item in {**before, **changes}.items() if item}
        tree = self._write("tree", encode_tree(after))

        # The index compares the two next, and the next append starts from the new one.
        recent = list(self._recent_trees.items())
        if base:
            recent.append((base, before))
        recent.append((tree, after))
        self._recent_trees = dict(recent[-_RECENT_TREES_KEPT:])
        return tree

    def write_commit(
        self, tree: str, parents: Sequence[str], message: str, author: tuple[str, str]
    ) -> str:
        commit = self._write("commit", encode_commit(tree, parents, message, author))
        if self._pack:
            self._pack.save()
        return commit

    def move_ref(self, name: str, to: str, expected: str | None) -> None:
        """Move one of syncd's own refs from `expected`. The caller holds the records lock."""
        from syncd.storage.git.repack import pack_if_due

        self.clear_stale_lock(name)
        with contextlib.ExitStack() as guards:
            guards.callback(self._loose.clear)
            pack = self._pack or self._pack_loose_objects(guards)
            if not self._swap_ref(name, to, expected):
                raise Fault(
                    Code.RECORDS_MOVED,
                    f"another program moved {name}",
                    "nothing was recorded; try again",
                )
            self.moves += 1
        pack_if_due(self.location, pack.checksum if pack else None)

    def clear_stale_lock(self, name: str) -> None:
        """Wait for git's lock on one of syncd's refs, and remove one left by a killed process."""
        lock = os.path.join(self.location.common_dir, name + ".lock")
        deadline = time.monotonic() + _STALE_LOCK_SECONDS
        while os.path.exists(lock):
            if time.monotonic() >= deadline:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(lock)
                return
            time.sleep(_POLL_SECONDS)

    @property
    def _git(self) -> "Plumbing | Libgit":
        """The backend, which changes to libgit2 once the program has cost enough."""
        backend = self._backend
        if self._may_switch and isinstance(backend, Plumbing) and backend.cost > _COST_OF_LIBGIT:
            self._may_switch = False
            libgit = _open_libgit(self.location)
            if libgit:
                self._backend = libgit
                backend.close()
        return self._backend

    @property
    def _config(self) -> "Plumbing | Libgit":
        """The backend that sees the same settings as git."""
        uses_libgit = not isinstance(self._backend, Plumbing)
        if uses_libgit and any(map(os.environ.get, _VARIABLES_THAT_LIBGIT_IGNORES)):
            return self._spare_plumbing
        return self._git

    @cached_property
    def _spare_plumbing(self) -> Plumbing:
        return Plumbing(self.location)

    @cached_property
    def _algorithm(self) -> str:
        formats = self.setting("extensions.objectformat")
        return formats[-1].lower() if formats else "sha1"

    def _swap_ref(self, name: str, to: str, expected: str | None) -> bool:
        retries_left = _MOVE_RETRIES
        while True:
            try:
                return self._git.swap(name, to, expected) or self.ref(name) == to
            except Exception as error:
                # `git pack-refs` takes the lock, and removes empty folders, at any moment.
                if not retries_left or any(text in str(error) for text in _PERMANENT_FAILURES):
                    raise
            retries_left -= 1
            time.sleep(_POLL_SECONDS)

    def _pack_loose_objects(self, guards: contextlib.ExitStack) -> "Pack | None":
        """Copy new loose objects to a pack, which is kept until `guards` closes.

        `git prune` deletes each loose object that no ref reached when it looked, and spares packs.
        It gives no sign that it is running.
        """
        if not self._loose:
            return None
        pack = self.new_pack()
        guards.callback(pack.release)
        for kind, content in self._loose.values():
            pack.add(kind, content)
        pack.save()
        return pack

    def _write(self, kind: str, content: bytes) -> str:
        if self._pack:
            return self._pack.add(kind, content)
        return self._write_loose(kind, content)

    def _may_write_objects_itself(self) -> bool:
        """Return whether git would only write plain files, with the user's usual permissions."""
        if not isinstance(self._backend, Plumbing) or os.name != "posix":
            return False
        if "GIT_OBJECT_DIRECTORY" in os.environ:
            return False
        return not any(map(self.setting, _SETTINGS_THAT_CHANGE_WRITING))

    def _write_batch(self, objects: Mapping[str, tuple[str, bytes]]) -> None:
        from syncd.storage.git.loose import write_objects

        try:
            write_objects(os.path.join(self.location.common_dir, "objects"), objects)
        except OSError:
            # git gets past what can be got past, and says what is wrong otherwise.
            for kind, content in objects.values():
                self._write_with_retries(kind, content)
        self._loose.update(objects)

    def _write_loose(self, kind: str, content: bytes) -> str:
        if self._batch is not None:
            from syncd.storage.git.packs import hash_object

            object_id = hash_object(self._algorithm, kind, content).hex()
            self._batch[object_id] = (kind, content)
            return object_id
        object_id = self._write_with_retries(kind, content)
        self._loose[object_id] = (kind, content)
        return object_id

    def _write_with_retries(self, kind: str, content: bytes) -> str:
        # A repack removes each folder that it has emptied, even one just made for this object.
        for _ in range(_WRITE_RETRIES):
            with contextlib.suppress(Exception):
                return self._git.write(kind, content)
        return self._git.write(kind, content)


def is_store_error(error: BaseException) -> bool:
    """Return whether libgit2 raised this, without loading libgit2 to ask."""
    return type(error).__name__ == "GitError"


def _open_libgit(location: Location) -> "Libgit | None":
    from syncd.storage.git.libgit import open_if_supported

    return open_if_supported(location)
