"""Finds the generated files that differ from what an export would write."""

from collections.abc import Collection

from syncd.base.codes import Code
from syncd.base.replies.core import Diagnostic
from syncd.base.replies.exports import DriftedFile
from syncd.base.wording import printable
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.diagnostics import locate_problems
from syncd.core.definitions.instructions.generated import find_section
from syncd.core.definitions.source import Source
from syncd.core.export.drift import Comparison, EarlierExport, list_output_folders
from syncd.core.export.items import list_items
from syncd.core.export.outputs import Note
from syncd.core.export.placement import SHARED_FILES
from syncd.core.export.plan import make_plan
from syncd.core.export.tree import AuthoredFiles
from syncd.core.formats.problems import Place, Problem
from syncd.core.formats.text import decode_loosely
from syncd.repo.checkout import Checkout
from syncd.storage.git import sources
from syncd.storage.git.disk import Disk
from syncd.storage.git.status import list_ignored, select_ignored


class DriftFinder:
    """One revision's sources and generated files. In the work tree, ignored files count too."""

    def __init__(
        self, checkout: Checkout, source: Source, catalog: Catalog, *, is_work_tree: bool
    ) -> None:
        self._checkout = checkout
        self._is_work_tree = is_work_tree
        self._tree = AuthoredFiles(source)
        self.source = source
        self.items = list_items(catalog, self._tree)
        if is_work_tree:
            folders = [*list_output_folders(self._tree), *SHARED_FILES]
            self._add_from_disk(list_ignored(checkout.location, folders))
        self.existing = EarlierExport(self.source, self._tree)

    def compare(self, clients: Collection[str]) -> tuple[list[Comparison], list[Note]]:
        """Plan an export, and compare it with the files.

        This adds to `source` and `existing`, as only the plan says which ignored files matter.
        """
        plan = make_plan(self.items, self._tree, clients)
        unseen = [path for path in plan.outputs if self.source.node(path) is None]
        if self._is_work_tree and unseen:
            self._add_from_disk(select_ignored(self._checkout.location, unseen))
            self.existing = EarlierExport(self.source, self._tree)
        return self.existing.compare(plan.outputs), plan.notes

    def _add_from_disk(self, paths: Collection[str]) -> None:
        self.source = sources.Overlay(self.source, paths, Disk(self._checkout.store, paths).load)


def list_drift(
    checkout: Checkout, source: Source, catalog: Catalog, *, is_work_tree: bool
) -> list[Diagnostic]:
    """Warn of each file that has drifted, for the clients under `export`."""
    finder = DriftFinder(checkout, source, catalog, is_work_tree=is_work_tree)
    comparisons, _ = finder.compare(catalog.config["export"])
    drifted = [found for found in comparisons if found.state != "current"]
    if not is_work_tree:
        # A team may keep generated files out of git.
        missing = [found.path for found in drifted if found.state == "missing"]
        ignored = select_ignored(checkout.location, missing)
        drifted = [found for found in drifted if found.path not in ignored]
    return [_locate_drift(finder.source, found) for found in _drop_repeats(drifted)]


def _drop_repeats(drifted: list[Comparison]) -> list[Comparison]:
    """Let a skill's SKILL.md stand for its other files, where the whole skill came or went."""
    states = {found.path: found.state for found in drifted}
    kept = []
    for found in drifted:
        skill_file = f"{found.skill}/SKILL.md"
        is_like_its_skill = found.path != skill_file and states.get(skill_file) == found.state
        if not (is_like_its_skill and found.state in ("missing", "orphaned")):
            kept.append(found)
    return kept


def describe_drift(found: Comparison) -> DriftedFile:
    assert found.state != "current"
    file = printable(found.path)
    subject = f"the generated section of {file}" if found.form == "section" else file
    origin = printable(found.wanted.origin) if found.wanted else "its source"
    messages = {
        "missing": f"{subject} is missing",
        "stale": f"{subject} is out of date with {origin}",
        "orphaned": f"{subject} is not needed: its source is gone, or no listed client lacks it",
        "edited": f"{subject} was edited by hand",
        "blocked": f"{subject} cannot be written, since a file or link of yours is in the way",
    }
    hints = {
        "edited": f"move the edit to {origin}, delete what was generated, and run `syncd export`",
        "blocked": f"move it, or rename what is exported from {origin}",
    }
    hint = hints.get(found.state, "run `syncd export`, and `git add` what it changes")
    return {"file": file, "state": found.state, "message": messages[found.state], "hint": hint}


def _locate_drift(source: Source, found: Comparison) -> Diagnostic:
    drift = describe_drift(found)
    problem = Problem(Code.EXPORT_DRIFT, drift["message"], drift["hint"], severity="warning")
    node = source.node(found.path)
    if node is None or node.kind != "file":
        problem = problem._replace(pointer=("export",), on_key=True)
        return locate_problems(CONFIG_FILE, source.read(CONFIG_FILE), [problem])[0]
    content = source.read(found.path)
    text = decode_loosely(content)
    section = find_section(text)
    line = text.count("\n", 0, section.start) + 1 if section else 1
    return locate_problems(drift["file"], content, [problem._replace(place=Place(line))])[0]
