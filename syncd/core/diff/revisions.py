"""What differs between the definitions of two revisions, what that affects, and what it weakens."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from syncd.base.replies.core import Diagnostic
from syncd.base.replies.graphs import Graph
from syncd.base.replies.reviews import Change, Weakening
from syncd.base.wording import first_line, printable
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.check.new_diagnostics import find_new_diagnostics
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.calls import expand_calls, list_callees, restore_written
from syncd.core.diff.changes import describe_change
from syncd.core.diff.config import diff_config, diff_include
from syncd.core.diff.differences import Difference
from syncd.core.diff.paths import mark_changed_steps
from syncd.core.diff.reach import applies_by_itself, diff_reach
from syncd.core.diff.renames import KINDS_IN_ORDER_OF_USE, Renames
from syncd.core.diff.whole_paths import JointWeakening, WholePath, find_joint_weakenings
from syncd.core.engine.flat_path import list_outer_ids
from syncd.core.engine.graph import build_graph
from syncd.core.symbols.model import Symbol, format_symbol

_How = Literal["added", "removed", "changed", "renamed", "broken", "mended"]
_Name = tuple[str, str]  # a kind and a name


class RevisionDiff:
    """The changes from one catalog to another.

    `changes` has an item for each definition that differs, paths first. `weakened` has the
    differences that ask less, and `former` the old name of each definition that was renamed.
    """

    def __init__(self, old: Catalog, new: Catalog) -> None:
        self.changes: list[Change] = []
        self.weakened: list[Weakening] = []
        self._renames = Renames(old, new)
        self.former = self._renames.former_names
        self._old = old
        self._new = new
        self._users = _index_users(new)
        for kind in KINDS_IN_ORDER_OF_USE:
            self._compare_kind(kind)
        self._add_renamed_parts()
        self._add_joint_weakenings()
        self.changes.sort(key=lambda change: change["kind"] != "path")
        self._compare_config()

    def new_diagnostics(self) -> list[Diagnostic]:
        return find_new_diagnostics(self._new.diagnostics(), self._old.diagnostics())

    def load_before(self, kind: str, name: str) -> Document | None:
        """Return the old version of a definition, with new names for what has been renamed."""
        return self._renames.load_before(kind, name)

    def _compare_config(self) -> None:
        dropped = [file for file in self._old.included if not self._new.layout.includes(file)]
        differences = [
            *diff_config(self._renames.load_config(), self._new.config),
            *diff_include(self._old.config, self._new.config, dropped),
        ]
        if differences:
            how: _How = "changed" if self._old.is_configured else "added"
            self._add_change("config", CONFIG_FILE, CONFIG_FILE, how, differences)

    def _compare_kind(self, kind: str) -> None:
        before = self._old.names[kind]
        after = self._new.names[kind]
        for name, entry in after.items():
            former = self.former.get((kind, name))
            if name in before:
                self._compare_entries(before[name], entry)
            elif former:
                self._add_entry(entry, "renamed", [Difference(f"it was called {former}")])
            else:
                self._add_new_entry(entry)
        for name, entry in before.items():
            if name not in after and (kind, name) not in self._renames.new_names:
                self._add_removed_entry(entry)

    def _add_renamed_parts(self) -> None:
        for former, name, entry in self._renames.parts:
            now = format_symbol(Symbol(former.kind, name, entry.name))
            differences = [Difference(f"it was called {former.name}")]
            self._add_change(former.kind, now, entry.file, "renamed", differences)

    def _add_removed_entry(self, entry: Entry) -> None:
        differences = describe_change(entry.kind, entry.name, {}, None)
        if self._was_in_force(entry):
            differences = [difference._replace(weakens=True) for difference in differences]
        self._add_change(entry.kind, entry.name, entry.file, "removed", differences)

    def _was_in_force(self, old: Entry) -> bool:
        """Return whether an old directive applied by itself, so that its loss asks less."""
        is_served = old.kind == "directive" and not old.left_out
        return is_served and applies_by_itself(self._old.document(old))

    def _compare_entries(self, old: Entry, new: Entry) -> None:
        if new.left_out:
            if not old.left_out:
                text = f"it cannot be used: {new.left_out}"
                # No error stops an included file from lapsing.
                weakens = new.kind == "suite" or (new.is_included and self._was_in_force(old))
                self._add_entry(new, "broken", [Difference(text, weakens=weakens)])
        elif old.left_out:
            self._add_entry(new, "mended", [])
        elif old.key != new.key:
            before = self._renames.load(old)
            after = self._new.document(new)
            differences = describe_change(new.kind, new.name, before, after)
            if new.kind == "path" and differences:
                differences = self._drop_callees_differences(new.name, before, after, differences)
            differences += diff_reach(before, after)
            if differences and new.is_included and old.file != new.file:
                differences.insert(0, Difference(f"it now comes from {new.file}, not {old.file}"))
            if differences:
                self._add_entry(new, "changed", differences)

    def _drop_callees_differences(
        self, name: str, before: Document, after: Document, differences: list[Difference]
    ) -> list[Difference]:
        """Leave out what would differ if only the called paths had changed. They tell that."""
        if "calls" not in before:
            return differences
        written = restore_written(before)
        still_called = list_callees(restore_written(after))
        callees = {}
        for callee in list_callees(written):
            if callee in still_called:
                callees[callee] = self._new.document(self._new.names["path"][callee])
            else:
                callees[callee] = self.load_before("path", callee) or {}
        told = set(describe_change("path", name, before, expand_calls(written, callees)))
        return [difference for difference in differences if difference not in told]

    def _add_joint_weakenings(self) -> None:
        changes = {(change["kind"], change["name"]): change for change in self.changes}
        for weakening in self._list_joint_weakenings():
            if weakening in self.weakened:  # Another path has the same directive.
                continue
            self.weakened.append(weakening)
            change = changes.get((weakening["kind"], weakening["name"]))
            if change:
                change["details"].append({"text": weakening["text"], "diff": None})

    def _list_joint_weakenings(self) -> list[Weakening]:
        reached = {label for change in self.changes for label in change["affects"]}
        reached.update(f"{change['kind']}:{change['name']}" for change in self.changes)
        found: list[tuple[WholePath, JointWeakening]] = []
        for name, entry in self._new.names["path"].items():
            if entry.left_out or f"path:{name}" not in reached:
                continue
            old = self._renames.load_path_before(name)
            if old is None:
                continue
            new = WholePath(name, self._new.document(entry), self._new.load_directives(entry))
            found += [(new, joint) for joint in find_joint_weakenings(old, new)]
        return _drop_callers_repeats(found)

    def _add_new_entry(self, entry: Entry) -> None:
        if entry.left_out:
            text = f"it is new, and cannot be used: {entry.left_out}"
            self._add_entry(entry, "broken", [Difference(text)])
            return
        differences = []
        is_override = self._new.document(entry).get("path_type") == "user_override"
        if entry.kind == "path" and is_override and self._old.names["path"]:
            text = "where it applies, it is now picked before the other paths"
            differences.append(Difference(text, weakens=True))
        self._add_entry(entry, "added", differences)

    def _add_entry(self, entry: Entry, how: _How, differences: Sequence[Difference]) -> None:
        """Add the change of a definition that the new revision has."""
        change = self._add_change(entry.kind, entry.name, entry.file, how, differences)
        if entry.left_out:
            return
        change["description"] = first_line(self._new.document(entry).get("description", ""))
        if entry.kind == "path" and how != "renamed":
            change["graph"] = self._draw_path(entry)

    def _add_change(
        self, kind: str, name: str, file: str, how: _How, differences: Sequence[Difference]
    ) -> Change:
        name = printable(name)
        change = Change(
            kind=kind,
            name=name,
            file=printable(file),
            change=how,
            description="",
            details=[],
            affects=self._list_affected(kind, name),
            graph=None,
        )
        for text, diff, weakens in differences:
            if how != "removed":
                change["details"].append({"text": text, "diff": diff})
            if weakens:
                self.weakened.append(Weakening(kind=kind, name=name, text=text, diff=diff))
        self.changes.append(change)
        return change

    def _list_affected(self, kind: str, name: str) -> list[str]:
        """Return the paths and suites that use a definition, directly or not."""
        affected: set[str] = set()
        waiting = [(kind, name)]
        while waiting:
            for user in self._users.get(waiting.pop(), ()):
                label = f"{user.kind}:{printable(user.name)}"
                if label not in affected:
                    affected.add(label)
                    waiting.append((user.kind, user.name))
        return sorted(affected)

    def _draw_path(self, entry: Entry) -> Graph:
        document = self._new.document(entry)
        old = self.load_before("path", entry.name)
        marks = mark_changed_steps(old, document) if old else {}
        return build_graph(entry.name, document, self._new.load_directives(entry), marks)


def _drop_callers_repeats(found: Sequence[tuple[WholePath, JointWeakening]]) -> list[Weakening]:
    """Leave out what a path has of a step inside a call, if the called path has it too."""
    known = {(path.name, joint.step, joint.cause) for path, joint in found}
    weakenings = []
    for path, joint in found:
        callees = _list_callees_around(path.document, joint.step) if joint.step else []
        if not any((callee, step, joint.cause) in known for callee, step in callees):
            weakenings.append(joint.weakening)
    return weakenings


def _list_callees_around(path: Document, step: str) -> list[tuple[str, str]]:
    """List the called paths that hold a step, each with the id that the step has there."""
    calls = path.get("calls", {})
    return [
        (calls[call_id]["path"], step.removeprefix(f"{call_id}."))
        for call_id in list_outer_ids(step)
        if call_id in calls
    ]


def _index_users(catalog: Catalog) -> dict[_Name, list[Entry]]:
    """For each definition, return the paths and suites that refer to it."""
    users = defaultdict(list)
    for entry in catalog.entries:
        if entry.kind in ("path", "suite"):
            for kind, name, _ in entry.references:
                users[kind, name].append(entry)
    return users
