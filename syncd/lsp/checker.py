"""Decides what to check after a change, so that the nearest findings come first.

The edited definition is checked at once, then those that use it, and everything at the next pause.
Each stage gives way to a keystroke, and the last one is `syncd check`.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from syncd.base.replies.core import Diagnostic
from syncd.core.check.instructions.checker import InstructionChecker
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.diagnostics import locate_problems
from syncd.lsp.workspace import Workspace
from syncd.repo.check import gather_findings

Found = dict[str, list[Diagnostic]]  # By file. An empty list clears a file.

_PAUSE = 0.3
_MOST_USERS = 20  # The others wait for the pause.


class Checker:
    """Checks a workspace in stages.

    `report` takes what a stage found, and whether no other file has anything.
    """

    def __init__(self, workspace: Workspace, report: Callable[[Found, bool], None]) -> None:
        self.whole_due: float | None = 0
        self._workspace = workspace
        self._report = report
        self._edited: list[str] = []
        self._users: list[str] = []

    def note_edit(self, file: str) -> None:
        if not self._can_check_alone(file):
            self.whole_due = 0
            return
        self._edited = list(dict.fromkeys([file, *self._edited]))
        self.whole_due = time.monotonic() + _PAUSE

    def note_reload(self) -> None:
        if self.whole_due is None:
            self.whole_due = 0

    def drop_work(self) -> None:
        self._edited = []
        self._users = []
        self.whole_due = None

    def check_edited(self) -> None:
        if self._edited:
            self._report(self._check_files(self._edited), False)
            self._users = self._list_users(self._edited)
            self._edited = []
        if self._users:
            self._report(self._check_files(self._users), False)
            self._users = []

    def check_whole(self) -> None:
        workspace = self._workspace
        found: Found = {}
        if workspace.is_configured:
            source = workspace.steady_source
            catalog = workspace.load_steady_catalog()
            warnings = InstructionChecker(source, workspace.memo).check(catalog.own_entries)
            findings = gather_findings(
                workspace.checkout, catalog, source, warnings, is_work_tree=True
            )
            found = _group_by_file(findings["diagnostics"])
            found |= self._check_files(workspace.half_typed)
        self._report(found, True)
        workspace.memo.forget_unused()
        self.drop_work()

    def _can_check_alone(self, file: str) -> bool:
        index = self._workspace.index
        slot = index.layout.slot(file)
        if slot is None or not self._workspace.is_configured:
            return False
        # Only the suites can tell whether YAML beside them is a suite, or their data.
        return slot.kind != "suite" or (index.is_loaded and file not in index.data_files)

    def _check_files(self, files: Collection[str]) -> Found:
        workspace = self._workspace
        found: Found = {}
        steady = [file for file in files if file not in workspace.half_typed]
        if steady:
            catalog = workspace.load_part(steady, workspace.steady_source)
            by_file = _group_by_file(catalog.diagnostics())
            found = {file: by_file.get(file, []) for file in steady}
        for file in workspace.half_typed.intersection(files):
            found[file] = self._check_half_typed(file)
        return found

    def _check_half_typed(self, file: str) -> list[Diagnostic]:
        source = self._workspace.build_source_for(file)
        if file == CONFIG_FILE:
            content = source.read(file)
            return locate_problems(file, content, read_config(content)[1])
        diagnostics = self._workspace.load_part([file], source).diagnostics()
        return [diagnostic for diagnostic in diagnostics if diagnostic["file"] == file]

    def _list_users(self, edited: Iterable[str]) -> list[str]:
        """List the nearest definitions that depend on some, the open ones first."""
        workspace = self._workspace
        waiting = [file for file in edited if file not in workspace.half_typed]
        users: dict[str, None] = {}
        while waiting and len(users) < _MOST_USERS:
            slot = workspace.layout.slot(waiting.pop(0))
            if slot is None:
                continue
            for file in workspace.index.list_users(slot.kind, slot.name):
                user = workspace.layout.slot(file)
                # One directive takes only its name from another.
                if user and file not in users and not user.kind == slot.kind == "directive":
                    users[file] = None
                    waiting.append(file)
        return sorted(users, key=lambda file: file not in workspace.versions)[:_MOST_USERS]


def _group_by_file(diagnostics: Iterable[Diagnostic]) -> Found:
    found: Found = defaultdict(list)
    for diagnostic in diagnostics:
        found[diagnostic["file"]].append(diagnostic)
    return dict(found)
