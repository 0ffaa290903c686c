"""Loads a commit for its suites, which costs little however many other definitions it has."""

from collections import defaultdict
from functools import cached_property

from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Part
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.source import Source
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import load_revision_quietly, revision_from_catalog
from syncd.storage.git import sources


def load_for_suites(checkout: Checkout, rev: str) -> Revision:
    """Validate the suites and what they use now, and the rest only if it is asked for."""
    head = checkout.store.head().commit
    commit = head if rev == "HEAD" else sources.resolve_commit(checkout.store, rev)
    if commit is None or commit == head:
        return load_revision_quietly(checkout, rev)  # The index has it.

    source = sources.Committed(checkout.store, commit)
    with checkout.memo.in_use(is_whole=False) as memo:
        layout = Catalog(source, memo, Part((), lambda kind, name: (), source.node)).layout
    # With these, a file's name does not tell what it defines.
    if layout.inclusion or layout.libraries:
        return load_revision_quietly(checkout, commit)

    files = _Files(source, layout)
    with checkout.memo.in_use(is_whole=False) as memo:
        used = Catalog(source, memo, Part(files.list_suites(), files.find, source.node))
        # Only the files that a part names are validated in full.
        part = Part({entry.file for entry in used.entries}, files.find, source.node)
        suites = revision_from_catalog(checkout, Catalog(source, memo, part), source, commit)
    reader = _Reader(checkout, commit, suites)
    return suites._replace(
        names=reader.list_names, document=reader.read_document, broken=reader.list_broken
    )


class _Files:
    """Finds the files of definitions by their names, and reads none."""

    def __init__(self, source: Source, layout: Layout) -> None:
        self._source = source
        self._layout = layout
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file, _ in layout.files(source):
            name = file.rpartition("/")[2].rpartition(".")[0]
            self._by_name[name].append(file)

    def find(self, kind: str, name: str) -> list[str]:
        return [file for file in self._by_name.get(name, ()) if self._is_of_kind(file, kind)]

    def list_suites(self) -> list[str]:
        folder = self._layout.file_for("suite", "any").rpartition("/")[0]
        return [file for file in self._source.files(folder) if self._is_of_kind(file, "suite")]

    def _is_of_kind(self, file: str, kind: str) -> bool:
        slot = self._layout.slot(file)
        return slot is not None and slot.kind == kind


class _Reader:
    """Answers from the suites' part of a commit where it can, and else from the whole commit."""

    def __init__(self, checkout: Checkout, commit: str, suites: Revision) -> None:
        self._checkout = checkout
        self._commit = commit
        self._suites = suites

    def list_names(self, kind: str) -> list[str]:
        return (self._suites if kind == "suite" else self._whole).names(kind)

    def list_broken(self, kind: str) -> dict[str, str]:
        return (self._suites if kind == "suite" else self._whole).broken(kind)

    def read_document(self, kind: str, name: str) -> Document:
        revision = self._suites if name in self._suites.names(kind) else self._whole
        return revision.document(kind, name)

    @cached_property
    def _whole(self) -> Revision:
        return load_revision_quietly(self._checkout, self._commit, lasting=True)
