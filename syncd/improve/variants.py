"""A suite as it would be with other instructions. Nothing is written but git's objects."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import one_line, some
from syncd.core.check.new_diagnostics import find_new_diagnostics
from syncd.core.diff.revisions import RevisionDiff
from syncd.evals.suite import Suite
from syncd.improve.holders import Holder, find_holders
from syncd.improve.prompt import Unusable
from syncd.improve.protocols import Texts
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.library_files import require_own_file
from syncd.repo.revisions import revision_from_catalog
from syncd.storage.git.commit import write_filtered_blob
from syncd.storage.git.sources import with_blobs


class Variant(NamedTuple):
    suite: Suite
    blobs: dict[str, str]  # The files that differ.


class Variants:
    """Builds variants of a suite. Raises Refusal if it has no instructions to change."""

    def __init__(self, checkout: Checkout, suite: Suite) -> None:
        self.suite = suite
        self._checkout = checkout
        self._source = suite.revision.source
        self._catalog = load_catalog(checkout, self._source)
        self._holders: dict[str, dict[str, Holder]] = {}
        self.texts: dict[str, str] = {}
        self.files: list[str] = []
        library_files: list[str] = []
        for name in suite.directives:
            holders = find_holders(self._source, self._catalog.names["directive"][name])
            # A library's text is used as it is, beside the directives that can be changed.
            borrowed = [file for file in holders if self._catalog.layout.find_library(file)]
            if borrowed:
                library_files += borrowed
            elif holders.keys().isdisjoint(self.files):  # Two directives may name one file.
                self._holders[name] = holders
                self.texts[name] = next(iter(holders.values())).text
                self.files += holders
        if library_files and not self.files:
            require_own_file(self._catalog.layout, library_files[0])
        self._built = {tuple(self.texts.values()): Variant(suite, {})}
        self._require_changeable()

    def build(self, texts: Texts) -> Variant:
        """Raises Unusable if the texts bring an error, or weaken anything."""
        key = tuple(texts.values())
        if key not in self._built:
            self._built[key] = self._validate(self._write_blobs(texts))
        return self._built[key]

    def _require_changeable(self) -> None:
        suite = self.suite
        if not self.texts or not suite.subject.reads_instructions:
            message = f"the subject of {suite.name} is given no instructions"
            hint = "name them under `directives`, in a suite for a model, an agent or a command"
            raise Refusal(Code.NOT_IMPROVABLE, message, hint)
        read_from_disk = [file for file in self.files if file in suite.files()]
        if read_from_disk:
            message = f"{suite.name} reads {some(read_from_disk)} from disk, where it cannot change"
            hint = "take it out of `inputs` or `files`; a command gets it as $SYNCD_INSTRUCTIONS"
            raise Refusal(Code.NOT_IMPROVABLE, message, hint)

    def _write_blobs(self, texts: Texts) -> dict[str, str]:
        return {
            file: write_filtered_blob(self._checkout.store, file, holder.rewrite(text))
            for name, text in texts.items()
            if text != self.texts[name]
            for file, holder in self._holders[name].items()
        }

    def _validate(self, blobs: dict[str, str]) -> Variant:
        source = with_blobs(self._checkout.store, self._source, blobs)
        catalog = load_catalog(self._checkout, source)
        for diagnostic in find_new_diagnostics(catalog.diagnostics(), self._catalog.diagnostics()):
            if diagnostic["severity"] == "error":
                raise Unusable(f"it brings an error: {one_line(diagnostic['message'])}")
        weakened = RevisionDiff(self._catalog, catalog).weakened
        if weakened:
            raise Unusable(f"it weakens {weakened[0]['name']}: {one_line(weakened[0]['text'])}")
        commit = self.suite.revision.commit
        revision = revision_from_catalog(self._checkout, catalog, source, commit)
        return Variant(Suite(revision, self.suite.name), blobs)
