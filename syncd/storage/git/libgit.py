"""The store's work, done by libgit2."""

import contextlib
import os

import pygit2
from pygit2.enums import ObjectType, RepositoryOpenFlag

from syncd.base.location import Location
from syncd.storage.git.sizes import require_readable

_MOST_OPEN_PACKS = 128
_KINDS = {"blob": ObjectType.BLOB, "tree": ObjectType.TREE, "commit": ObjectType.COMMIT}


def open_if_able(location: Location) -> "Libgit | None":
    # libgit2 would keep every pack open, and report an object as missing once it could open no more.
    pygit2.settings.mwindow_file_limit = _MOST_OPEN_PACKS
    pygit2.settings.enable_fsync_gitdir(True)
    try:
        git = pygit2.Repository(location.git_dir, RepositoryOpenFlag.NO_SEARCH)
        names = {entry.name for entry in git.config}
    except (pygit2.GitError, ValueError, OSError):
        return None
    is_unusual = names & {
        "extensions.objectformat",
        "extensions.refstorage",
        "extensions.partialclone",
    }
    # Only git can fetch what a partial clone lacks.
    return (
        None
        if is_unusual or any(name.endswith(".promisor") for name in names)
        else Libgit(location, git)
    )


class Libgit:
    def __init__(self, location: Location, git: pygit2.Repository) -> None:
        self._location = location
        self._git = git
        self._objects = git.odb

    def close(self) -> None:
        pass

    def head_ref(self) -> str | None:
        target = self._git.references["HEAD"].target
        return target if isinstance(target, str) else None

    def ref(self, name: str) -> str | None:
        try:
            return str(self._git.lookup_reference(name).resolve().target)
        except (KeyError, ValueError):
            return None

    def ref_names(self) -> list[str]:
        return [name.decode(errors="replace") for name in self._git.raw_listall_references()]

    def setting(self, name: str) -> list[str]:
        return [value for value in self._git.config.get_multivar(name) if value is not None]

    def remotes(self) -> list[str]:
        return [name for name in self._git.remotes.names() if name]

    def has(self, object_id: str) -> bool:
        return len(object_id) == pygit2.GIT_OID_HEXSZ and self._objects.exists(object_id)

    def contains(self, commit: str, ancestor: str) -> bool:
        with contextlib.suppress(KeyError, ValueError, pygit2.GitError):
            return self._git.descendant_of(commit, ancestor)
        return False

    def read(self, object_id: str) -> bytes | None:
        # A second try finds an object that git has just moved from one pack to another.
        for _ in range(2):
            with contextlib.suppress(KeyError, ValueError):
                require_readable(
                    object_id, self._objects.read_header(name := pygit2.Oid(hex=object_id))[1]
                )
                return self._objects.read(name)[1]
        return None

    def id_as_stored(self, path: str) -> str:
        return str(self._git.hashfile(os.path.join(self._location.top, path), as_path=path))

    def write(self, kind: str, content: bytes) -> str:
        return str(self._objects.write(_KINDS[kind], content))

    def swap(self, name: str, to: str, expected: str | None) -> bool:
        with self._git.transaction() as transaction:
            transaction.lock_ref(name)
            if self.ref(name) != expected:
                return False
            transaction.set_target(name, pygit2.Oid(hex=to))
        return True
