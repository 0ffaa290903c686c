"""Finds the walks and chains that were pinned to definitions which nobody is asked to merge."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from syncd.base.replies.reviews import StrayPin
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import WALKED_PATHS
from syncd.core.definitions.paths.calls import restore_written
from syncd.core.diff.callees import split_callees
from syncd.core.diff.changes import describe_change
from syncd.core.diff.whole_paths import WholePath, list_weakenings
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.storage.git import history
from syncd.storage.git.branches import Branch
from syncd.storage.git.diffs import find_commit_before, find_diff_base
from syncd.storage.git.sources import Committed
from syncd.storage.index.records.by_branch import Pin
from syncd.storage.index.records.queries import Records
from syncd.storage.records.snapshots import decode_chain, encode_chain_snapshot


class PinChecker:
    """Holds pins against HEAD, and against each version of the base since their work began."""

    def __init__(self, checkout: Checkout, branch: Branch, base: Catalog, head: Catalog) -> None:
        self._checkout = checkout
        self._branch = branch
        self._catalogs = {branch.merge_base: base, branch.head: head}

    def find_strays(self, records: Records, pins: Iterable[Pin]) -> Iterator[StrayPin]:
        for pin in pins:
            pinned = _load_pinned(records, pin)
            if pinned and ("firing" in pinned.document or self._is_known(pin, pinned)):
                continue  # A firing's path is generated, so no revision has it.
            at_head = self._load_version(self._branch.head, pin.path)
            yield StrayPin(
                path=pin.path,
                project=pin.project,
                walk=pin.walk,
                snapshot=pin.snapshot,
                time=pin.time,
                differs=sorted(_list_differing(pinned, at_head)) if pinned else None,
                weakened=list_weakenings(at_head, pinned) if pinned and at_head else [],
            )

    def _is_known(self, pin: Pin, pinned: WholePath) -> bool:
        """Return whether each pinned definition is in a revision that counts.

        They need not be in the same one, since a rebase joins the branch's changes with the base's.
        But a mixture can be weaker than any of its sources, and then it does not count.
        """
        unknown = set(_index_definitions(pinned))
        is_as_strict = False
        for commit in self._list_commits(pin, pinned):
            version = self._load_version(commit, pin.path)
            if version is None:
                continue
            unknown &= _list_differing(pinned, version)
            is_as_strict = is_as_strict or not list_weakenings(version, pinned)
            if is_as_strict and not unknown:
                return True
        return False

    def _list_commits(self, pin: Pin, pinned: WholePath) -> Iterator[str]:
        """Yield the commits that count. The base's history is read only if the first two fail."""
        branch = self._branch
        yield branch.head
        yield branch.merge_base
        began = self._find_older_base(pin)
        if began:
            yield began
        files = self._list_files(pinned)
        location = self._checkout.location
        yield from history.list_commits_touching(location, files, began, branch.base_tip)

    def _find_older_base(self, pin: Pin) -> str | None:
        """Return the commit of the base that the work stood on when it was pinned."""
        store = self._checkout.store
        if pin.commit and store.has(pin.commit):
            return find_diff_base(store, pin.commit, self._branch.base_tip)
        # After a rebase, other clones lack that commit, and have only the times to go by.
        return find_commit_before(store, self._branch.base_tip, min([pin.time, *self._times]))

    @cached_property
    def _times(self) -> list[str]:
        branch = self._branch
        return history.read_author_times(self._checkout.location, branch.merge_base, branch.head)

    def _list_files(self, pinned: WholePath) -> list[str]:
        """List the files and folders that may hold other versions of the pinned definitions."""
        base = self._load_catalog(self._branch.merge_base)
        files = []
        for label in _index_definitions(pinned):
            kind, _, name = label.partition(":")
            entry = base.names[kind].get(name)
            files += [entry.target] if entry else base.layout.folders()
            if entry and entry.attachment and not entry.left_out:
                files.append(base.document(entry).get("skill", entry.attachment.file))
        return list(dict.fromkeys(files))

    def _load_version(self, commit: str, name: str) -> WholePath | None:
        """Return a path or a chain of a commit, as it would be pinned there."""
        catalog = self._load_catalog(commit)
        entry = catalog.names["path"].get(name)
        if entry is None or entry.left_out:
            return None
        path = WholePath(name, catalog.document(entry), catalog.load_directives(entry))
        if is_chain(path.document):
            return path._replace(directives=decode_chain(encode_chain_snapshot(*path)).directives)
        return path

    def _load_catalog(self, commit: str) -> Catalog:
        if commit not in self._catalogs:
            source = Committed(self._checkout.store, commit)
            self._catalogs[commit] = load_catalog(self._checkout, source)
        return self._catalogs[commit]


def _load_pinned(records: Records, pin: Pin) -> WholePath | None:
    pinned = records.snapshot(pin.snapshot) if pin.walk else records.chain(pin.snapshot)
    return WholePath(pin.path, pinned.document, pinned.directives) if pinned else None


def _index_definitions(path: WholePath) -> dict[str, Document]:
    directives = {f"directive:{name}": document for name, document in path.directives.items()}
    expanded = {path.name: path.document} | path.document.get(WALKED_PATHS, {})
    paths = {name: restore_written(document) for name, document in expanded.items()}
    for document in expanded.values():
        for name, callee in split_callees(document).items():
            paths.setdefault(name, callee)  # The written form is the more exact.
    return {f"path:{name}": document for name, document in paths.items()} | directives


def _list_differing(pinned: WholePath, version: WholePath | None) -> set[str]:
    """Return the pinned definitions, as KIND:NAME, that mean something else in `version`."""
    others = _index_definitions(version) if version else {}
    differing = set()
    for label, document in _index_definitions(pinned).items():
        kind, _, name = label.partition(":")
        if describe_change(kind, name, others.get(label), document):
            differing.add(label)
    return differing
