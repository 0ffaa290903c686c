"""What differs between the definitions of two revisions, what that reaches, and what it weakens."""

from collections.abc import Iterator
from typing import Any, Literal

from syncd.base.canonical import hashed
from syncd.base.replies.core import Diagnostic
from syncd.base.replies.graphs import Graph
from syncd.base.replies.reviews import Change, Weakening
from syncd.base.wording import first_line, printable, some
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.check.new_diagnostics import new_among
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.conditions.model import keys_of
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.model import Document
from syncd.core.diff.changes import Difference, describe_change
from syncd.core.diff.differences import alike, field_changes, keyed_changes
from syncd.core.diff.paths import step_changes, steps_by_id
from syncd.core.engine.graph import graph_of

How = Literal["added", "removed", "changed", "renamed", "broken", "mended"]


class Revisions:
    def __init__(self, old: Catalog, new: Catalog) -> None:
        self.changes: list[Change] = []
        self.weakened: list[Weakening] = []
        self._old, self._new = old, new
        self._users: dict[tuple[str, str], list[Entry]] = {}
        for entry in new.entries:
            for kind, name, _ in entry.references if entry.kind in ("path", "suite") else ():
                self._users.setdefault((kind, name), []).append(entry)
        self.former: dict[tuple[str, str], str] = {}  # the old name of each that was renamed
        # Each kind comes after those that it refers to, so that their new names are known.
        for kind in ("helper", "directive", "path", "suite"):
            self._compare(kind)
        self.changes.sort(key=lambda change: change["kind"] != "path")
        if differences := list(_config_changes(old.config, new.config)):
            self._note(
                "config",
                CONFIG_FILE,
                CONFIG_FILE,
                "changed" if old.is_configured else "added",
                differences,
            )

    def new_diagnostics(self) -> list[Diagnostic]:
        return new_among(self._new.diagnostics(), self._old.diagnostics())

    def _compare(self, kind: str) -> None:
        before, after = self._old.names[kind], self._new.names[kind]
        gone = {name: entry for name, entry in before.items() if name not in after}
        contents = {
            hashed(self._in_new_names(entry)): name
            for name, entry in gone.items()
            if not entry.left_out
        }
        for name, entry in after.items():
            if was := before.get(name):
                self._compare_entries(was, entry)
            elif entry.left_out:
                self._note_entry(
                    entry,
                    "broken",
                    [Difference(f"it is new, and cannot be used: {entry.left_out}")],
                )
            elif contents and (former := contents.pop(hashed(self._new.document(entry)), None)):
                self.former[kind, name] = former
                self._note_entry(
                    entry, "renamed", [Difference(f"it was called {gone.pop(former).name}")]
                )
            else:
                self._note_entry(
                    entry, "added", list(_takes_over(kind, self._new.document(entry), before))
                )
        for name, entry in gone.items():
            self._note(kind, name, entry.file, "removed", describe_change(kind, name, {}, None))

    def _compare_entries(self, old: Entry, new: Entry) -> None:
        if new.left_out and not old.left_out:
            self._note_entry(
                new,
                "broken",
                [Difference(f"it cannot be used: {new.left_out}", None, new.kind == "suite")],
            )
        elif old.left_out and not new.left_out:
            self._note_entry(new, "mended", [])
        elif old.key != new.key and not new.left_out:
            was, now = self._in_new_names(old), self._new.document(new)
            found = describe_change(new.kind, new.name, was, now)
            if new.kind == "directive" and (keys := self._newly_supplied(new, was)):
                found.append(
                    Difference(f"it now supplies {some(keys)}, which a step needs", weakens=True)
                )
            if found:
                self._note_entry(new, "changed", found)

    def _in_new_names(self, entry: Entry) -> Document:
        names = {old: new for (_, new), old in self.former.items()}

        def renamed(value: Any) -> Any:
            if isinstance(value, dict):
                return {names.get(key, key): renamed(inner) for key, inner in value.items()}
            return (
                [renamed(one) for one in value]
                if isinstance(value, list)
                else names.get(value, value)
            )

        document = self._old.document(entry)
        return {key: renamed(value) for key, value in document.items()} if names else document

    def _newly_supplied(self, entry: Entry, was: Document) -> list[str]:
        """Keys that it has begun to produce, and that were already required or waited for in one of its paths."""
        keys = (
            self._new.document(entry).get("produces_state", {}).keys()
            - was.get("produces_state", {}).keys()
        )
        needed: set[str] = set()
        for user in self._users.get(("directive", entry.name), ()) if keys else ():
            path = self._old.names["path"].get(user.name) if user.kind == "path" else None
            if path and not path.left_out and not is_chain(document := self._old.document(path)):
                for step in build_path(
                    path.name, document, self._old.directives_of(path)
                ).steps.values():
                    needed.update(keys_of(step.directive.requires), keys_of(step.waits_for))
        return sorted(keys & needed)

    def _note_entry(self, entry: Entry, how: How, differences: list[Difference]) -> None:
        change = self._note(entry.kind, entry.name, entry.file, how, differences)
        if not entry.left_out:
            change["description"] = first_line(self._new.document(entry).get("description", ""))
            change["graph"] = (
                self._drawn(entry) if entry.kind == "path" and how != "renamed" else None
            )

    def _note(
        self, kind: str, name: str, file: str, how: How, differences: list[Difference]
    ) -> Change:
        name = printable(name)
        self.weakened += (
            Weakening(kind=kind, name=name, text=one.text, diff=one.diff)
            for one in differences
            if one.weakens
        )
        change = Change(
            kind=kind,
            name=name,
            file=printable(file),
            change=how,
            description="",
            details=[
                {"text": one.text, "diff": one.diff} for one in differences if how != "removed"
            ],
            affects=sorted(set(self._reached(kind, name))),
            graph=None,
        )
        self.changes.append(change)
        return change

    def _reached(self, kind: str, name: str) -> set[str]:
        found: set[str] = set()
        waiting = [(kind, name)]
        while waiting:
            for user in self._users.get(waiting.pop(), ()):
                if (label := f"{user.kind}:{printable(user.name)}") not in found:
                    found.add(label)
                    waiting.append((user.kind, user.name))
        return found

    def _drawn(self, entry: Entry) -> Graph:
        path, statuses = self._new.document(entry), {}
        if (was := self._old.names["path"].get(entry.name)) and not was.left_out:
            statuses = _marks(self._in_new_names(was), path)
        return graph_of(entry.name, path, self._new.directives_of(entry), statuses)


def _takes_over(kind: str, document: Document, others: dict[str, Entry]) -> Iterator[Difference]:
    if kind == "path" and others and document.get("path_type") == "user_override":
        yield Difference("where it applies, it is now picked before the other paths", weakens=True)


def _marks(old: Document, new: Document) -> dict[str, str]:
    """The steps or contracts that are new or changed."""
    if is_chain(old) != is_chain(new):
        return {}
    if is_chain(new):
        before, after = ({one["id"]: one for one in side["contracts"]} for side in (old, new))
        changed = [
            name for name in after if name in before and not alike(before[name], after[name])
        ]
    else:
        before, after = steps_by_id(old), steps_by_id(new)
        changed = [
            name for name in after if name in before and any(step_changes(before, after, name, []))
        ]
    return dict.fromkeys(changed, "changed") | {name: "new" for name in after if name not in before}


def _config_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[Difference]:
    for noun in ("model", "service"):
        yield from keyed_changes(
            old.get(f"{noun}s", {}), new.get(f"{noun}s", {}), f"the {noun}", field_changes
        )
    yield from field_changes(
        old.get("records", {}),
        new.get("records", {}),
        "records.",
        {"remote": "origin", "push": "results"},
    )
    yield from field_changes(
        old, new, defaults={"root": ".", "format": 1}, apart_from=("models", "services", "records")
    )
