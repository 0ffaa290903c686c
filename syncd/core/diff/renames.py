"""Finds the definitions that were renamed, and reads the old revision under the new names."""

from collections.abc import Iterable, Sequence
from typing import Any

from syncd.base.canonical import hash_values
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.documents import Document, omit_keys, select, select_text
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.build import WALKED_PATHS, default_step_id, expand_steps
from syncd.core.definitions.paths.calls import expand_calls, restore_written
from syncd.core.definitions.require import list_required_paths

_STEP_ROUTES = (
    "steps.*.id",
    "steps.*.next_on_success",
    "steps.*.next_on_failure",
    "steps.*.branches.*.next",
    "steps.*.independent_of.*",
)


class Renames:
    """The definitions that have another name in `new`, and are otherwise as they were in `old`."""

    def __init__(self, old: Catalog, new: Catalog) -> None:
        self._old = old
        self._new = new
        self.new_names: dict[tuple[str, str], str] = {}  # By kind and old name.
        for kind in ("helper", "directive", "path", "suite"):
            # One that refers to a renamed definition of its own kind is found in a later round.
            while self._find_renames(kind):
                pass

    def load(self, entry: Entry) -> Document:
        """Return an old definition, with a new name wherever it refers to something renamed."""
        document = self._old.document(entry)
        if not self.new_names:
            return document
        if entry.kind == "path" and "steps" in document:
            document = self._rename_steps(entry, restore_written(document))
        if entry.kind == "suite":
            document = self._rename_followed_paths(self._rename_scripted_steps(document))
        for kind, name, pointer in entry.references:
            if (kind, name) in self.new_names:
                if kind == "directive" and pointer[0] == "steps" and "edits" not in pointer:
                    pointer = ("steps", pointer[1], "directive")  # The short form is spelt out.
                document = _replace_at(document, pointer, self.new_names[kind, name])
        if entry.calls:
            document = expand_calls(document, self._load_named_paths(entry.calls))
        if WALKED_PATHS in document:
            walked = self._load_named_paths(found for found in entry.references if _is_walk(found))
            document = document | {WALKED_PATHS: walked}
        return document

    def load_config(self) -> Document:
        """Return the old settings, with a new name wherever a rule names a renamed path."""
        config = self._old.config
        for pointer, name in list_required_paths(config):
            config = _replace_at(config, pointer, self.new_names.get(("path", name), name))
        return config

    def _load_named_paths(self, references: Iterable[Reference]) -> dict[str, Document]:
        """Return some old paths, by their new names."""
        return {
            self.new_names.get(("path", name), name): self.load(self._old.names["path"][name])
            for name in dict.fromkeys(reference.name for reference in references)
        }

    def _find_renames(self, kind: str) -> bool:
        """Match each removed definition with a new one that is the same. Return whether any was."""
        before = self._old.names[kind]
        after = self._new.names[kind]
        removed = {
            _hash_document(self.load(entry)): name
            for name, entry in before.items()
            if name not in after and not entry.left_out and (kind, name) not in self.new_names
        }
        taken = {name for (of_kind, _), name in self.new_names.items() if of_kind == kind}
        count = len(self.new_names)
        for name, entry in after.items():
            if removed and name not in before and name not in taken and not entry.left_out:
                former = removed.pop(_hash_document(self._new.document(entry)), None)
                if former:
                    self.new_names[kind, former] = name
        return len(self.new_names) > count

    def _find_new_step_ids(self, path: str) -> dict[str, str]:
        """Return the new ids of a path's own steps that are named after something renamed."""
        kept = {step["id"] for step in _list_steps(self._new, path)}
        new_ids = {}
        for step in _list_steps(self._old, path):
            kind = "path" if "path" in step else "directive"
            new_name = self.new_names.get((kind, step[kind]))
            if new_name and step["id"] == default_step_id(step[kind]) and step["id"] not in kept:
                new_ids[step["id"]] = default_step_id(new_name)
        return new_ids

    def _find_new_walked_ids(self, path: str) -> dict[str, str]:
        """Return the new ids of the steps that a walk of a path rests at, inside calls too."""
        entry = self._old.names["path"].get(path)
        if entry is None or not _list_steps(self._old, path):
            return {}
        before = expand_steps(self._old.document(entry))
        after = expand_steps(self.load(entry))
        pairs = zip(before, after, strict=True)
        return {old["id"]: new["id"] for old, new in pairs if old["id"] != new["id"]}

    def _rename_steps(self, entry: Entry, path: Document) -> Document:
        new_ids = self._find_new_step_ids(entry.name)
        path = _spell_out_ids(path)
        for route in _STEP_ROUTES:
            for pointer, step in select_text(path, route):
                if step in new_ids:
                    path = _replace_at(path, pointer, new_ids[step])
        return path

    def _rename_followed_paths(self, suite: Document) -> Document:
        for route in ("cases.*.assertions.*.follows", "cases.*.assertions.*.not.follows"):
            for pointer, name in select_text(suite, route):
                if ("path", name) in self.new_names:
                    suite = _replace_at(suite, pointer, self.new_names["path", name])
        return suite

    def _rename_scripted_steps(self, suite: Document) -> Document:
        """Rename the steps that the cases of a path's suite report on, or expect visits to."""
        new_ids = self._find_new_walked_ids(suite.get("subject", {}).get("path", ""))
        if not new_ids:
            return suite
        for pointer, reports in select(suite, "cases.*.reports"):
            renamed = {new_ids.get(step, step): turns for step, turns in reports.items()}
            suite = _replace_at(suite, pointer, renamed)
        for pointer, assertion in select(suite, "cases.*.assertions.*"):
            suite = _replace_at(suite, pointer, _rename_visits(assertion, new_ids))
        return suite


def _is_walk(reference: Reference) -> bool:
    """Return whether a chain's reference is to a path that a contract walks."""
    return reference.kind == "path" and reference.pointer[-1] == "path"


def _list_steps(catalog: Catalog, name: str) -> list[Document]:
    entry = catalog.names["path"].get(name)
    if entry is None or entry.left_out:
        return []
    path = restore_written(catalog.document(entry))
    return expand_steps(path) if "steps" in path else []


def _spell_out_ids(path: Document) -> Document:
    steps = [{"directive": step} if isinstance(step, str) else step for step in path["steps"]]
    ids = [step["id"] for step in expand_steps(path)]
    return path | {"steps": [step | {"id": name} for step, name in zip(steps, ids, strict=True)]}


def _hash_document(document: Document) -> str:
    # An included file takes a new name by moving.
    document = omit_keys(restore_written(document), WALKED_PATHS, "instructions_file", "skill")
    return hash_values(_spell_out_ids(document) if "steps" in document else document)


def _rename_visits(assertion: str | Document, new_ids: dict[str, str]) -> str | Document:
    if isinstance(assertion, str):
        return assertion
    if "not" in assertion:
        return assertion | {"not": _rename_visits(assertion["not"], new_ids)}
    if "visits" in assertion:
        return assertion | {"visits": [new_ids.get(step, step) for step in assertion["visits"]]}
    return assertion


def _replace_at(value: Any, pointer: Sequence[Any], replacement: object) -> Any:
    """Return a copy of a list or a map, with another value at `pointer`."""
    if not pointer:
        return replacement
    copy = value.copy()
    copy[pointer[0]] = _replace_at(value[pointer[0]], pointer[1:], replacement)
    return copy
