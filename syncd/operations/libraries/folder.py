"""A library's copy as it lies on disk. It is replaced whole, by renaming folders."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.location import Location
from syncd.base.wording import printable, some
from syncd.core.definitions.libraries.manifest import MANIFEST_FILE, hash_content, read_manifest
from syncd.core.definitions.libraries.pins import LIBRARIES_FOLDER, library_folder
from syncd.core.definitions.litter import is_litter
from syncd.operations.libraries.fetch import Fetched
from syncd.repo.editing.refusals import (
    refuse_edit,
    refuse_not_checked_out,
)
from syncd.storage.git.status import is_ignored, list_not_checked_out

_NOT_A_FILE = ""  # In place of the hash of a link, or the like.


class CopyFolder:
    """`libraries/NAME/`. Paths are from that folder."""

    def __init__(self, location: Location, name: str) -> None:
        self.path = library_folder(name)
        self._location = location
        self._name = name
        self._folder = os.path.join(location.top, self.path)
        # Beside the copy, as a rename cannot leave its file system.
        self._spare = os.path.join(location.top, LIBRARIES_FOLDER, f".syncd-{name}.tmp")
        self._old = os.path.join(self._spare, "old")
        self._new = os.path.join(self._spare, "new")
        self._draft = os.path.join(self._spare, "draft")

    def require_writable(self) -> None:
        for on_disk in (os.path.dirname(self._folder), self._folder, self._spare, self._old):
            if os.path.islink(on_disk) or os.path.isfile(on_disk):
                path = os.path.relpath(on_disk, self._location.top)
                raise refuse_edit(self.path, f"{path} is not a real folder", "move it away")
        if any(path.startswith(f"{self.path}/") for path in list_not_checked_out(self._location)):
            raise refuse_not_checked_out(self.path)

    def require_not_ignored(self) -> None:
        if is_ignored(self._location, f"{self.path}/"):
            why = "git ignores it, so it would never be served"
            raise refuse_edit(self.path, why, "mend .gitignore")

    def require_no_edits(self, digest: str, incoming: Fetched | None = None) -> None:
        edited = [printable(path) for path in self.list_edits(digest, incoming)]
        if edited:
            message = f"{self.path} has edits that would be lost: {some(edited)}"
            hint = Hint(
                "make them in the library's own repository; ",
                Call("library update", self._name, restore=True),
                " sets them aside, and puts the copy back",
            )
            raise Refusal(Code.LIBRARY_EDITED, message, hint, files=edited)

    def hash_files(self) -> dict[str, str]:
        hashes = {}
        for path in self._list_files():
            file = os.path.join(self._folder, path)
            is_file = stat.S_ISREG(os.lstat(file).st_mode)
            hashes[path] = hash_content(files.read(file) or b"") if is_file else _NOT_A_FILE
        return hashes

    def list_edits(self, digest: str | None, incoming: Fetched | None = None) -> list[str]:
        """List the files that have something which the pin's `digest` does not stand for.

        One that is as `incoming` has it is no edit: an update that was killed leaves those.
        """
        expected = self._read_expected(digest)
        arriving = incoming.copy.files if incoming else {}
        return [
            path
            for path, found in sorted(self.hash_files().items())
            if found != expected.get(path)
            and not (path in arriving and found == hash_content(arriving[path]))
            and (path in expected or not is_litter(path))
        ]

    def list_missing(self, digest: str) -> list[str]:
        expected = self._read_expected(digest) or {MANIFEST_FILE: digest}
        return sorted(expected.keys() - set(self._list_files()))

    def holds(self, fetched: Fetched) -> bool:
        """Return whether the folder has just those files, with their modes."""
        digest = fetched.copy.digest
        if self.list_missing(digest) or self.list_edits(digest):
            return False
        return all(
            bool(os.stat(os.path.join(self._folder, path)).st_mode & stat.S_IXUSR)
            == (path in fetched.executables)
            for path in fetched.copy.files
        )

    def save(self, paths: list[str]) -> str:
        """Copy some files to a new folder in the git directory, and return that."""
        parent = self._location.clone_path("library-edits")
        os.makedirs(parent, exist_ok=True)
        saved = tempfile.mkdtemp(prefix=f"{self._name}-", dir=parent)
        for path in paths:
            target = os.path.join(saved, path)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy2(os.path.join(self._folder, path), target, follow_symlinks=False)
        return saved

    def prepare(self, fetched: Fetched | None) -> None:
        """Write the next copy where git does not see it. With None there will be no copy."""
        files.replace(os.path.join(self._spare, ".gitignore"), b"*\n")
        if fetched:
            for path, content in fetched.copy.files.items():
                mode = 0o777 if path in fetched.executables else 0o666
                files.replace(os.path.join(self._new, path), content, mode)

    def swap(self) -> None:
        if os.path.exists(self._folder):
            os.rename(self._folder, self._old)
        if os.path.exists(self._new):
            os.rename(self._new, self._folder)

    def replace_file(self, file: str, content: bytes) -> None:
        """Replace a file elsewhere in the work tree, so that a kill leaves no draft beside it."""
        files.replace(self._draft, content)
        shutil.copymode(file, self._draft)
        os.replace(self._draft, file)

    def swap_back(self) -> None:
        if os.path.exists(self._folder):
            os.rename(self._folder, self._new)
        self.recover()

    def recover(self) -> None:
        """Bring back a copy that was moved aside and never replaced, and tidy up."""
        if os.path.isdir(self._old) and not os.path.lexists(self._folder):
            os.rename(self._old, self._folder)
        self.tidy()

    def undo_unpinned_swap(self, digest: str) -> None:
        """Bring back the pinned copy, if an update was killed before it could pin the next.

        The next is kept if someone has edited it since.
        """
        old_manifest = files.read(os.path.join(self._old, MANIFEST_FILE))
        manifest = files.read(os.path.join(self._folder, MANIFEST_FILE))
        if old_manifest is None or manifest is None or hash_content(old_manifest) != digest:
            return
        if hash_content(manifest) != digest and not self.list_edits(hash_content(manifest)):
            self.swap_back()

    def tidy(self) -> None:
        # The .gitignore goes last, so that git never sees the rest.
        with suppress(OSError):
            os.unlink(self._draft)
        for folder in (self._new, self._old, self._spare):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):  # It goes only if it is empty.
            os.rmdir(os.path.dirname(self._folder))

    def _read_expected(self, digest: str | None) -> dict[str, str]:
        content = files.read(os.path.join(self._folder, MANIFEST_FILE)) or b""
        manifest = read_manifest(content) if hash_content(content) == digest else None
        return manifest.files | {MANIFEST_FILE: hash_content(content)} if manifest else {}

    def _list_files(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self._folder):
            links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
            for name in (*names, *links):
                yield os.path.relpath(os.path.join(folder, name), self._folder)
