"""The folder that one attempt works in."""

import filecmp
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from syncd.base.hints import Hint, Run
from syncd.base.wording import some
from syncd.effects.leftovers import scratch_folder
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError
from syncd.effects.secrets import Masker
from syncd.evals.case import Case, Instructions
from syncd.evals.source_tree import SourceTree
from syncd.evals.written_files import (
    FileChanges,
    Listing,
    collect_file_changes,
    list_files,
    make_parents,
    restore_files,
)
from syncd.storage.records.transcripts import Transcript

MOST_COPIED_MIB = 2048


class Scratch(ExitStack):
    """A temporary folder with a case's files. Made on first use, as a model seldom needs one.

    `set_up` adds what the subject needs to the folder. That counts as no change of the subject's.
    """

    def __init__(
        self,
        case: Case,
        instructions: Instructions,
        tree: SourceTree,
        set_up: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._set_up = set_up
        self._is_repository = False
        self._case = case
        self._fixture_files = [fixture.file for fixture in case.fixtures.values()]
        self._instructions = instructions
        self._tree = tree
        self._place: Place | None = None
        self._initial_listing: Listing = {}

    def prepare(self) -> Place:
        """Return the place for a subject to work in."""
        if self._place is None:
            self._place = self._create()
        return self._place

    def prepare_for_grading(self, transcript: Transcript) -> Place:
        """Return the place as the subject left it. A new folder is restored from the transcript."""
        if self._place is None:
            _require_all_files(transcript)
            restore_files(self.prepare().folder, transcript)
        place = self.prepare()
        if transcript.walk:
            return place._replace(values=transcript.walk.state)
        return place

    def collect_changes(self, mask: Masker, clutter: Sequence[str]) -> FileChanges:
        """Return the files that are new, changed or gone since the folder was made."""
        place = self.prepare()
        changes = collect_file_changes(
            place.folder, self._initial_listing, mask, clutter, is_repository=self._is_repository
        )
        for name in changes.written.keys() & self._case.fixtures.keys():
            given = os.path.join(place.root, self._case.fixtures[name].file)
            if _is_same_file(given, os.path.join(place.folder, name)):  # It was only saved again.
                del changes.written[name]
        return changes

    def require_unchanged_sources(self) -> None:
        """Raise EffectError if the repository's files changed while this attempt used them."""
        if self._place:
            self._tree.require_unchanged(self._place.root, self._fixture_files)

    def _create(self) -> Place:
        top = self.enter_context(scratch_folder())
        root = self._tree.path(self._fixture_files)
        _require_small_enough([os.path.join(root, file) for file in self._fixture_files])
        folder = os.path.join(os.path.realpath(top), "work")
        os.mkdir(folder)
        for name, fixture in self._case.fixtures.items():
            shutil.copy2(os.path.join(root, fixture.file), make_parents(folder, name))
        instructions_file = self._write_instructions(os.path.join(top, "instructions"), root)
        self._set_up(folder)
        self._is_repository = os.path.isdir(os.path.join(folder, ".git"))
        self._initial_listing = list_files(folder, is_repository=self._is_repository)
        variables = {"SYNCD_INSTRUCTIONS": instructions_file}
        return Place(folder, root, variables, self._case.document.get("state", {}))

    def _write_instructions(self, folder: str, root: str) -> str:
        # A skill's other files lie beside its instructions, as they do in the repository.
        for name, source_file in self._instructions.skill_files:
            shutil.copy(os.path.join(root, source_file), make_parents(folder, name))
        file = make_parents(folder, "SKILL.md")
        with open(file, "w", encoding="utf-8") as stream:
            stream.write(self._instructions.text)
        return file


def _require_small_enough(files: Sequence[str]) -> None:
    """Keep the copies, which are made for each attempt, from filling the disk."""
    if sum(map(os.path.getsize, files)) > MOST_COPIED_MIB * 2**20:
        raise EffectError(
            f"the case's `files` come to more than {MOST_COPIED_MIB:,} MiB",
            "list large data under the suite's `inputs`, and read it from $SYNCD_ROOT",
        )


def _is_same_file(given: str, left: str) -> bool:
    has_same_mode = os.stat(given).st_mode == os.lstat(left).st_mode
    return has_same_mode and filecmp.cmp(given, left, shallow=False)


def _require_all_files(transcript: Transcript) -> None:
    lost = [name for name, file in transcript.written_files.items() if file.omitted is not None]
    if transcript.changed_git:
        lost.append("what it did in git")
    if lost:
        raise EffectError(
            f"this case shares its output with another, and {some(lost, 3)} "
            "could not be kept for it",
            Hint(Run("eval"), " again"),
        )
