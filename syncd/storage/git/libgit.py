"""The store's backend that calls libgit2."""

import contextlib
import os

import pygit2
from pygit2.enums import ObjectType, RepositoryOpenFlag

from syncd.base.location import Location
from syncd.storage.git.sizes import require_readable

_MOST_OPEN_PACKS = 128
_KINDS = {"blob": ObjectType.BLOB, "tree": ObjectType.TREE, "commit": ObjectType.COMMIT}
_UNSUPPORTED_EXTENSIONS = (
    "extensions.objectformat",
    "extensions.refstorage",
    "extensions.partialclone",
)


def open_if_supported(location: Location) -> "Libgit | None":
    # libgit2 would keep every pack open, and call an object missing once it could open no more.
    pygit2.settings.mwindow_file_limit = _MOST_OPEN_PACKS
    pygit2.settings.enable_fsync_gitdir(True)
    try:
        repository = pygit2.Repository(location.git_dir, RepositoryOpenFlag.NO_SEARCH)
        settings = {entry.name for entry in repository.config}
    except (pygit2.GitError, ValueError, OSError):
        return None
    if settings.intersection(_UNSUPPORTED_EXTENSIONS):
        return None
    if any(name.endswith(".promisor") for name in settings):
        return None  # Only git can fetch what a partial clone lacks.
    return Libgit(location, repository)


class Libgit:
    """Serves an ordinary repository, with the same methods as Plumbing."""

    def __init__(self, location: Location, repository: pygit2.Repository) -> None:
        self._location = location
        self._repository = repository
        self._objects = repository.odb

    def close(self) -> None:
        pass

    def head_ref(self) -> str | None:
        target = self._repository.references["HEAD"].target
        return target if isinstance(target, str) else None

    def ref(self, name: str) -> str | None:
        try:
            return str(self._repository.lookup_reference(name).resolve().target)
        except (KeyError, ValueError):
            return None

    def find_commit(self, ref: str) -> str | None:
        with contextlib.suppress(KeyError, ValueError, OSError, pygit2.GitError):
            target = self.ref(ref)
            if target and self._objects.read(pygit2.Oid(hex=target))[0] == ObjectType.COMMIT:
                return target
        return None

    def ref_names(self) -> list[str]:
        names = self._repository.raw_listall_references()
        return [name.decode(errors="replace") for name in names]

    def setting(self, name: str) -> list[str]:
        return [value for value in self._repository.config.get_multivar(name) if value is not None]

    def remotes(self) -> list[str]:
        return [name for name in self._repository.remotes.names() if name]

    def has(self, object_id: str) -> bool:
        return len(object_id) == pygit2.GIT_OID_HEXSZ and self._objects.exists(object_id)

    def contains(self, commit: str, ancestor: str) -> bool:
        with contextlib.suppress(KeyError, ValueError, pygit2.GitError):
            return self._repository.descendant_of(commit, ancestor)
        return False

    def read(self, object_id: str, limit: int) -> bytes | None:
        # A second try finds an object that git has just moved from one pack to another.
        for _ in range(2):
            with contextlib.suppress(KeyError, ValueError):
                oid = pygit2.Oid(hex=object_id)
                size = self._objects.read_header(oid)[1]
                require_readable(object_id, size, limit)
                return self._objects.read(oid)[1]
        return None

    def hash_file(self, path: str) -> str:
        file = os.path.join(self._location.top, path)
        return str(self._repository.hashfile(file, as_path=path))

    def write(self, kind: str, content: bytes) -> str:
        return str(self._objects.write(_KINDS[kind], content))

    def swap(self, name: str, to: str, expected: str | None) -> bool:
        with self._repository.transaction() as transaction:
            transaction.lock_ref(name)
            if self.ref(name) != expected:
                return False
            transaction.set_target(name, pygit2.Oid(hex=to))
        return True
