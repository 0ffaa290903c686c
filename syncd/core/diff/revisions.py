"""What differs between the definitions of two revisions, what that affects, and what it weakens."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from syncd.base.canonical import hash_values
from syncd.base.replies.core import Diagnostic
from syncd.base.replies.graphs import Graph
from syncd.base.replies.reviews import Change, Weakening
from syncd.base.wording import first_line, printable, some
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.check.new_diagnostics import find_new_diagnostics
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.paths.build import build_path
from syncd.core.diff.changes import describe_change
from syncd.core.diff.config import diff_config
from syncd.core.diff.differences import Difference
from syncd.core.diff.paths import mark_changed_steps
from syncd.core.engine.graph import build_graph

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
        self.former: dict[_Name, str] = {}
        self._old = old
        self._new = new
        self._users = _index_users(new)
        # Each kind comes after those that it refers to, so that their new names are known.
        for kind in ("helper", "directive", "path", "suite"):
            self._compare_kind(kind)
        self.changes.sort(key=lambda change: change["kind"] != "path")
        self._compare_config()

    def new_diagnostics(self) -> list[Diagnostic]:
        return find_new_diagnostics(self._new.diagnostics(), self._old.diagnostics())

    def _compare_config(self) -> None:
        differences = list(diff_config(self._old.config, self._new.config))
        if differences:
            how: _How = "changed" if self._old.is_configured else "added"
            self._add_change("config", CONFIG_FILE, CONFIG_FILE, how, differences)

    def _compare_kind(self, kind: str) -> None:
        before = self._old.names[kind]
        after = self._new.names[kind]
        removed = {name: entry for name, entry in before.items() if name not in after}
        removed_by_content = {
            hash_values(self._load_with_new_names(entry)): name
            for name, entry in removed.items()
            if not entry.left_out
        }
        for name, entry in after.items():
            if name in before:
                self._compare_entries(before[name], entry)
                continue
            former = None
            if removed_by_content and not entry.left_out:
                former = removed_by_content.pop(hash_values(self._new.document(entry)), None)
            if former:
                del removed[former]
                self.former[kind, name] = former
                self._add_entry(entry, "renamed", [Difference(f"it was called {former}")])
            else:
                self._add_new_entry(entry)
        for name, entry in removed.items():
            differences = describe_change(kind, name, {}, None)
            self._add_change(kind, name, entry.file, "removed", differences)

    def _compare_entries(self, old: Entry, new: Entry) -> None:
        if new.left_out:
            if not old.left_out:
                text = f"it cannot be used: {new.left_out}"
                self._add_entry(new, "broken", [Difference(text, weakens=new.kind == "suite")])
        elif old.left_out:
            self._add_entry(new, "mended", [])
        elif old.key != new.key:
            self._compare_documents(new, self._load_with_new_names(old), self._new.document(new))

    def _compare_documents(self, entry: Entry, before: Document, after: Document) -> None:
        differences = describe_change(entry.kind, entry.name, before, after)
        if entry.kind == "directive":
            keys = self._find_newly_supplied_keys(entry.name, before, after)
            if keys:
                text = f"it now supplies {some(keys)}, which a step needs"
                differences.append(Difference(text, weakens=True))
        if differences:
            self._add_entry(entry, "changed", differences)

    def _load_with_new_names(self, entry: Entry) -> Document:
        """Return an old definition as it would read after the renames that were found so far."""
        document = self._old.document(entry)
        if not self.former:
            return document
        new_names = {old: new for (_, new), old in self.former.items()}
        return {key: _rename_all(value, new_names) for key, value in document.items()}

    def _find_newly_supplied_keys(self, name: str, before: Document, after: Document) -> list[str]:
        """Return the keys that a directive has begun to produce, and that its paths needed."""
        keys = after.get("produces_state", {}).keys() - before.get("produces_state", {}).keys()
        if not keys:
            return []
        needed: set[str] = set()
        for user in self._users.get(("directive", name), ()):
            if user.kind == "path":
                needed |= self._list_needed_keys(user.name)
        return sorted(keys & needed)

    def _list_needed_keys(self, name: str) -> set[str]:
        """Return the keys that the steps of a path required or waited for in the old revision."""
        entry = self._find_old_path(name)
        if entry is None:
            return set()
        document = self._old.document(entry)
        if is_chain(document):
            return set()
        keys: set[str] = set()
        for step in build_path(name, document, self._old.load_directives(entry)).steps.values():
            keys.update(
                list_condition_keys(step.directive.requires), list_condition_keys(step.waits_for)
            )
        return keys

    def _find_old_path(self, name: str) -> Entry | None:
        """Return the path of this name that the old revision served."""
        entry = self._old.names["path"].get(name)
        return entry if entry and not entry.left_out else None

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
        old = self._find_old_path(entry.name)
        marks = mark_changed_steps(self._load_with_new_names(old), document) if old else {}
        return build_graph(entry.name, document, self._new.load_directives(entry), marks)


def _index_users(catalog: Catalog) -> dict[_Name, list[Entry]]:
    """For each definition, return the paths and suites that refer to it."""
    users = defaultdict(list)
    for entry in catalog.entries:
        if entry.kind in ("path", "suite"):
            for kind, name, _ in entry.references:
                users[kind, name].append(entry)
    return users


def _rename_all(value: Any, new_names: Mapping[str, str]) -> Any:
    """Replace each key and each value that is an old name, at any depth."""
    if isinstance(value, dict):
        return {
            new_names.get(key, key): _rename_all(inner, new_names) for key, inner in value.items()
        }
    if isinstance(value, list):
        return [_rename_all(item, new_names) for item in value]
    return new_names.get(value, value)
