"""One edit of the libraries: their copies and pins are written together, or not at all."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.libraries.pins import library_folder
from syncd.core.definitions.source import Source
from syncd.operations.libraries.folder import CopyFolder
from syncd.operations.libraries.pins import Pins, Wanted
from syncd.repo.check import read_work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.editing.refusals import refuse_changed_file
from syncd.repo.editing.transaction import hold_edit_lock
from syncd.storage.git.sources import with_files


class LibraryEdit:
    def __init__(self, checkout: Checkout, *, dry_run: bool) -> None:
        self.pins = Pins(checkout)
        self._checkout = checkout
        self._dry_run = dry_run
        self._folders: dict[str, CopyFolder] = {}
        self._hashes: dict[str, dict[str, str]] = {}

    def open_folder(self, name: str) -> CopyFolder:
        folder = CopyFolder(self._checkout.location, name)
        folder.require_writable()
        if not self._dry_run:
            if name not in self.pins.by_name:
                folder.tidy()  # What a killed `remove` moved aside must not come back.
            else:
                folder.undo_unpinned_swap(self.pins.by_name[name].digest)
            folder.recover()
        self._folders[name] = folder
        self._hashes[name] = folder.hash_files()
        return folder

    @cached_property
    def before(self) -> Source:
        return read_work_tree_to_edit(self._checkout)

    def preview(self, wanted: Wanted) -> Source:
        """Return the work tree as it would be. Nothing is written."""
        contents: dict[str, bytes | None] = {CONFIG_FILE: self.pins.rewrite(wanted)}
        executables = set()
        for name, fetched in wanted.items():
            folder = library_folder(name)
            contents |= dict.fromkeys(self.before.files(folder), None)
            if fetched:
                contents |= {f"{folder}/{path}": text for path, text in fetched.copy.files.items()}
                executables |= {f"{folder}/{path}" for path in fetched.executables}
        return with_files(self._checkout.store, self.before, contents, executables)

    def write(self, wanted: Wanted) -> None:
        """Write the copies, then the pins. After a kill, each is whole: either old or new."""
        config = self.pins.rewrite(wanted)
        try:
            with ExitStack() as undo:
                for name, fetched in wanted.items():
                    undo.callback(self._folders[name].recover)
                    self._folders[name].prepare(fetched)
                self._require_untouched(wanted)
                for name in wanted:
                    self._folders[name].swap()
                    undo.callback(self._folders[name].swap_back)
                if config != self.pins.content:
                    self._folders[next(iter(wanted))].replace_file(self.pins.file, config)
                undo.pop_all()
        except OSError as error:
            message = f"cannot write {error.filename or 'the library'}: {error.strerror}"
            hint = "nothing was changed; check permissions and free space"
            raise Fault(Code.IO_ERROR, message, hint) from None
        for name in wanted:
            self._folders[name].tidy()

    def _require_untouched(self, wanted: Wanted) -> None:
        touched = [
            self._folders[name].path
            for name in wanted
            if self._folders[name].hash_files() != self._hashes[name]
        ]
        if files.read(self.pins.file) != self.pins.content:
            touched.append(CONFIG_FILE)
        if touched:
            raise refuse_changed_file(touched[0], "library")


@contextmanager
def open_library_edit(checkout: Checkout, *, dry_run: bool = False) -> Iterator[LibraryEdit]:
    with hold_edit_lock(checkout):
        yield LibraryEdit(checkout, dry_run=dry_run)
