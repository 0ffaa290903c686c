"""The repository as an import sees it: what is there already, and where the rest may go."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from syncd.base.canonical import canonical
from syncd.base.codes import Code
from syncd.base.replies.core import Diagnostic
from syncd.base.replies.imports import Imported
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import Slot
from syncd.core.definitions.suites.finish import finish_suite
from syncd.exchange.account import Account
from syncd.exchange.drafts import Draft, Key, RenderedDraft
from syncd.exchange.problems import Unconvertible
from syncd.repo.check import load_catalog, read_work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.file_writer import FileWriter
from syncd.storage.git.sources import with_files
from syncd.storage.git.status import list_not_checked_out, select_ignored

_LONGEST_GROUP = 60


class Destination:
    """The work tree that an import writes to. Making one writes .syncd.yaml, if there is none."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self.writer = FileWriter(
            checkout.location.top, left_out=list_not_checked_out(checkout.location)
        )
        self._work_tree = read_work_tree_to_edit(checkout)
        self._catalog = load_catalog(checkout, self._work_tree)
        # Reversed, so that of two files with one name the first counts.
        self.existing = {
            Key(entry.kind, entry.name): entry for entry in reversed(self._catalog.entries)
        }
        self.chosen_files: dict[Key, str] = {}

    def read_document(self, key: Key) -> Document:
        """Return an existing definition. Empty if there is none, or if it has errors of its own."""
        entry = self.existing.get(key)
        if entry is None:
            return {}
        # A reference that is still unknown may be to something that this import brings back.
        if any(problem.code != Code.UNKNOWN_REFERENCE for problem in entry.problems):
            return {}
        return self._catalog.document(entry)

    def list_parents(self) -> dict[str, str]:
        """Return the parent of each existing directive that has one."""
        return {
            entry.name: reference.name
            for entry in self.existing.values()
            for reference in entry.references
            if reference.pointer[0] == "parent"
        }

    def choose_files(self, drafts: Iterable[Draft]) -> dict[Key, Unconvertible]:
        """Choose a file for each new draft. Return those that can have none, with the reason."""
        new_drafts = [draft for draft in drafts if draft.key not in self.existing]
        free_files = {
            draft.key: [file for file in self._list_choices(draft) if self._is_free(file, draft)]
            for draft in new_drafts
        }
        # An ignored file would be in no commit, and every reference to it would dangle.
        candidates = [file for files in free_files.values() for file in files]
        ignored = select_ignored(self._checkout.location, candidates)
        blocked = {}
        for draft in new_drafts:
            usable = [file for file in free_files[draft.key] if file not in ignored]
            if usable:
                self.chosen_files[draft.key] = usable[0]
            else:
                blocked[draft.key] = _explain_blocked_file(self._list_choices(draft)[-1])
        return blocked

    def require_files(self, drafts: Iterable[Draft]) -> None:
        """Choose a file for each new draft. Raises Unconvertible if one can have none."""
        errors = list(self.choose_files(drafts).values())
        if errors:
            raise errors[0]

    def is_ignored(self, file: str) -> bool:
        return bool(select_ignored(self._checkout.location, [file]))

    def check_with(self, contents: dict[str, bytes]) -> list[Diagnostic]:
        """Return what `check` would find if these files were added."""
        source = with_files(self._checkout.store, self._work_tree, contents)
        return load_catalog(self._checkout, source).diagnostics()

    def write_drafts(
        self, rendered: Sequence[RenderedDraft], nouns: Iterable[str], account: Account
    ) -> Imported:
        """Write the drafts that are new, and return the import's reply, which counts `nouns`."""
        new = [item for item in rendered if item.draft.key not in self.existing]
        self._write_all({self.chosen_files[draft.key]: content for draft, content in new})

        counts: Counter[str] = Counter()
        unchanged = set()
        kept = set()
        for draft, _ in rendered:
            entry = self.existing.get(draft.key)
            if entry and self._is_unchanged(draft):
                unchanged.add(entry.file)
            elif entry:
                kept.add(entry.file)
            elif self.chosen_files[draft.key] not in self.writer.kept:
                counts += draft.counts
        # A source may be the repository itself, whose definitions need no import.
        own_files = [CONFIG_FILE, *self.writer.written, *self._list_definition_files()]
        account.mark_read(os.path.join(self.writer.top, file) for file in own_files)
        reply = account.build_reply(nouns)
        reply["counts"] = {noun: counts[noun] for noun in nouns}
        reply["written"] = sorted(self.writer.written)
        reply["unchanged"] = sorted(unchanged)
        reply["kept"] = sorted([*kept, *self.writer.kept])
        return reply

    def _list_definition_files(self) -> list[str]:
        return [entry.file for entry in self._catalog.entries]

    def _is_unchanged(self, draft: Draft) -> bool:
        document = draft.document
        if draft.kind == "suite" and "cases" in document:
            document = finish_suite(document, document["cases"])
        return canonical(self.read_document(draft.key)) == canonical(document)

    def _write_all(self, contents: dict[str, bytes]) -> None:
        try:
            for file, content in contents.items():
                self.writer.add(file, content)
        except BaseException:
            # Half of an import would refer to files that are not there.
            for file in contents.keys() & self.writer.written:
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(self.writer.top, file))
            raise

    def _list_choices(self, draft: Draft) -> list[str]:
        if draft.is_user:
            folders = ["user"]
        else:
            group = re.sub(r"[^a-z0-9_-]+", "_", draft.group.lower()[:_LONGEST_GROUP])
            folders = [group.strip("_-"), ""]
        return [self.writer.layout.file_for(draft.kind, draft.name, folder) for folder in folders]

    def _is_free(self, file: str, draft: Draft) -> bool:
        # A group named `user` or `helpers` would change what the file is.
        if self.writer.layout.slot(file) != Slot(draft.kind, draft.name, is_user=draft.is_user):
            return False
        path = os.path.join(self.writer.top, file)
        if os.path.lexists(path):
            return False
        folder = os.path.dirname(path)
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        # A link may lead anywhere.
        return os.path.isdir(folder) and os.path.realpath(folder) == os.path.normpath(folder)


def _explain_blocked_file(file: str) -> Unconvertible:
    message = f"{file} is ignored, is taken by something else, or lies behind a link"
    hint = f"see .gitignore and `ignore` in {CONFIG_FILE}, or move what is in the way"
    return Unconvertible(message, hint)
