"""The repository as an import sees it: what is there already, and where the rest may go."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from syncd.base.canonical import canonical
from syncd.base.codes import Code
from syncd.base.location import Location
from syncd.base.replies.imports import Imported, ImportProblem
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.layout import Slot
from syncd.core.definitions.paths.model import Document
from syncd.exchange.drafts import Draft, Key
from syncd.repo.file_writer import FileWriter
from syncd.storage.git import program

_LONGEST_GROUP = 60
_FILES_PER_COMMAND = 100


class Destination:
    def __init__(self, location: Location, workspace: FileWriter, catalog: Catalog) -> None:
        self.existing = {(entry.kind, entry.name): entry for entry in reversed(catalog.entries)}
        self._location = location
        self._workspace = workspace
        self._catalog = catalog
        self._files: dict[Key, str] = {}

    def document(self, key: Key) -> Document:
        """What an existing definition says. Empty if there is none, or if it has errors of its own."""
        entry = self.existing.get(key)
        # A reference that is still unknown may be to something that this import brings back.
        if entry is None or any(
            problem.code != Code.UNKNOWN_REFERENCE for problem in entry.problems
        ):
            return {}
        return self._catalog.document(entry)

    def parents(self) -> dict[str, str]:
        return {
            entry.name: reference.name
            for entry in self.existing.values()
            for reference in entry.references
            if reference.pointer[0] == "parent"
        }

    def place(self, drafts: Iterable[Draft]) -> dict[Key, str]:
        """Chooses a file for each new draft. Returns those that can have none, with the file that they wanted."""
        new = [draft for draft in drafts if draft.key not in self.existing]
        choices = {draft.key: self._choices(draft) for draft in new}
        users = {draft.key for draft in new if draft.is_user}
        free = [
            file
            for key, files in choices.items()
            for file in files
            if self._is_free(file, key, key in users)
        ]
        usable = set(free) - self._ignored_by_git(free)
        for key, files in choices.items():
            if file := next((file for file in files if file in usable), None):
                self._files[key] = file
        return {key: files[-1] for key, files in choices.items() if key not in self._files}

    def deliver(
        self,
        rendered: Sequence[tuple[Draft, bytes]],
        counted: Iterable[str],
        problems: list[ImportProblem],
    ) -> Imported:
        new = [(draft, content) for draft, content in rendered if draft.key not in self.existing]
        self._write({self._files[draft.key]: content for draft, content in new})
        counts: Counter[str] = Counter()
        for draft, _ in new:
            if self._files[draft.key] not in self._workspace.kept:
                counts += draft.counts
        there = {
            self.existing[one.key].file: self._is_same(one)
            for one, _ in rendered
            if one.key in self.existing
        }
        return {
            "counts": {noun: counts[noun] for noun in counted},
            "written": sorted(self._workspace.written),
            "unchanged": sorted(file for file, is_same in there.items() if is_same),
            "kept": sorted(
                [file for file, is_same in there.items() if not is_same] + self._workspace.kept
            ),
            "problems": sorted(problems, key=lambda problem: problem["file"]),
        }

    def file_of(self, key: Key) -> str:
        return self._files[key]

    def is_ignored(self, file: str) -> bool:
        return file in self._ignored_by_git([file])

    def _is_same(self, draft: Draft) -> bool:
        return canonical(self.document(draft.key)) == canonical(draft.document)

    def _write(self, contents: dict[str, bytes]) -> None:
        try:
            for file, content in contents.items():
                self._workspace.add(file, content)
        except BaseException:
            # Half of an import would refer to files that are not there.
            for file in contents.keys() & self._workspace.written:
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(self._location.top, file))
            raise

    def _choices(self, draft: Draft) -> list[str]:
        if draft.is_user:
            return [self._workspace.layout.file_for(draft.kind, draft.name, "user")]
        group = re.sub(r"[^a-z0-9_-]+", "_", draft.group.lower()[:_LONGEST_GROUP]).strip("_-")
        return [
            self._workspace.layout.file_for(draft.kind, draft.name, folder)
            for folder in (group, "")
        ]

    def _is_free(self, file: str, key: Key, is_user: bool) -> bool:
        """A group named `user` or `helpers` would change what the file is, and a link may lead anywhere."""
        path = os.path.join(self._location.top, file)
        if self._workspace.layout.slot(file) != Slot(*key, is_user=is_user) or os.path.lexists(
            path
        ):
            return False
        folder = os.path.dirname(path)
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        return os.path.isdir(folder) and os.path.realpath(folder) == os.path.normpath(folder)

    def _ignored_by_git(self, files: list[str]) -> set[str]:
        """Such a file would be in no commit, and every reference to it would dangle."""
        ignored = set()
        for start in range(0, len(files), _FILES_PER_COMMAND):
            batch = files[start : start + _FILES_PER_COMMAND]
            said = program.answer(
                self._location, "-c", "core.quotePath=false", "check-ignore", "--", *batch
            )
            ignored |= set((said or "").split("\n"))
        return ignored
