"""Finds what was renamed, and reads the old revision under the new names."""

from collections.abc import Iterable, Iterator
from functools import partial

from syncd.base.canonical import hash_values
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.documents import Document, omit_keys, select
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.build import WALKED_PATHS, default_step_id, list_directive_names
from syncd.core.definitions.paths.calls import expand_calls, restore_written
from syncd.core.diff.renamed_keys import KeyMatcher
from syncd.core.diff.whole_paths import WholePath
from syncd.core.symbols.model import Symbol, Use
from syncd.core.symbols.rewrite import NewNames, rewrite_names, spell_out_ids
from syncd.core.symbols.uses import list_uses, resolve_use

KINDS_IN_ORDER_OF_USE = ("helper", "directive", "path", "suite")
# What makes a step or a contract the same one under another id. The rest is compared as ever.
_IDENTIFYING_KEYS = {
    "step": ("directive", "path"),
    "contract": ("directive", "path", "chain", "description"),
}


class Renames:
    """What has another name in `new` than in `old`.

    A definition is renamed if it is otherwise as it was. `parts` has the steps, contracts and
    keys that were given a name of their own, each with the entry in `new` that shows it.
    """

    def __init__(self, old: Catalog, new: Catalog) -> None:
        self._old = old
        self._new = new
        self._keys = KeyMatcher(old, new)
        self._symbols: dict[Symbol, str] = {}
        self.new_names: dict[tuple[str, str], str] = {}  # Of definitions, by kind and old name.
        self.former_names: dict[tuple[str, str], str] = {}  # The other way round.
        self.parts: list[tuple[Symbol, str, Entry]] = []
        count = -1
        # What refers to something renamed may be found only in a later round.
        while count < len(self._symbols):
            count = len(self._symbols)
            for kind in KINDS_IN_ORDER_OF_USE:
                self._find_definitions(kind)
            for before, after in self._list_changed_pairs():
                self._find_keys(before, after)
                self._find_rows("step", before, after)
                self._find_rows("contract", before, after)

    def load(self, entry: Entry) -> Document:
        """Return an old definition, with a new name wherever it refers to something renamed."""
        document = self._old.document(entry)
        if not self._symbols:
            return document
        renamed = self._load_written(entry)
        if entry.calls:
            renamed = expand_calls(renamed, self._load_named_paths(entry.calls))
        if WALKED_PATHS in document:
            walked = self._load_named_paths(found for found in entry.references if _is_walk(found))
            renamed = renamed | {WALKED_PATHS: walked}
        return renamed

    def load_before(self, kind: str, name: str) -> Document | None:
        """Load the old version of the definition that is now called `name`, if one was served."""
        entry = self._old.names[kind].get(self.former_names.get((kind, name), name))
        return self.load(entry) if entry and not entry.left_out else None

    def load_path_before(self, name: str) -> WholePath | None:
        """Do the same for a path with its directives."""
        path = self.load_before("path", name)
        if path is None:
            return None
        directives = {}
        for used in list_directive_names(path):
            directive = self.load_before("directive", used)
            if directive is None:
                return None
            directives[used] = directive
        return WholePath(name, path, directives)

    def load_config(self) -> Document:
        """Return the old settings, with a new name wherever a rule names a renamed path."""
        config = self._old.config
        return rewrite_names(config, list_uses("config", "", config), self._symbols)

    def _load_written(self, entry: Entry) -> Document:
        document = _load_spelt_out(self._old, entry)
        uses = _list_uses(self._old, entry, document)
        if entry.kind == "suite":
            # A skill also answers to the name that it states, which a rename leaves.
            kept = self._list_tested_skills(entry)
            uses = [use for use in uses if not (use.is_skill and use.symbol.name in kept)]
        return rewrite_names(document, uses, self._symbols)

    def _list_tested_skills(self, old_suite: Entry) -> set[str]:
        suite = self._find_counterpart(old_suite)
        if suite is None:
            return set()
        uses = list_uses("suite", suite.name, self._new.document(suite))
        return {use.symbol.name for use in uses if use.is_skill}

    def _load_named_paths(self, references: Iterable[Reference]) -> dict[str, Document]:
        """Return some old paths, by their new names."""
        return {
            self.new_names.get(("path", name), name): self.load(self._old.names["path"][name])
            for name in dict.fromkeys(reference.name for reference in references)
        }

    def _find_counterpart(self, old: Entry) -> Entry | None:
        name = self.new_names.get((old.kind, old.name), old.name)
        new = self._new.names[old.kind].get(name)
        return None if new is None or new.left_out else new

    def _list_changed_pairs(self) -> Iterator[tuple[Entry, Entry]]:
        for kind in KINDS_IN_ORDER_OF_USE:
            for old in self._old.names[kind].values():
                new = self._find_counterpart(old)
                if new and not old.left_out and old.key != new.key:
                    yield old, new

    def _find_definitions(self, kind: str) -> None:
        """Match each removed definition with a new one that is the same."""
        before = self._old.names[kind]
        after = self._new.names[kind]
        removed = {
            _hash_definition(self._old, entry, self._symbols): name
            for name, entry in before.items()
            if name not in after and not entry.left_out and (kind, name) not in self.new_names
        }
        for name, entry in after.items():
            is_unmatched = name not in before and (kind, name) not in self.former_names
            if removed and is_unmatched and not entry.left_out:
                former = removed.pop(_hash_definition(self._new, entry, {}), None)
                if former:
                    self.new_names[kind, former] = name
                    self.former_names[kind, name] = former
                    self._symbols[Symbol(kind, former)] = name

    def _find_keys(self, old: Entry, new: Entry) -> None:
        before = self._load_written(old)
        for former, name in self._keys.match(new, before, _load_spelt_out(self._new, new)):
            key = Symbol("key", former)
            taken = [now for symbol, now, _ in self.parts if symbol.kind == "key"]
            if key not in self._symbols and name not in taken:
                self._symbols[key] = name
                self.parts.append((key, name, new))

    def _find_rows(self, kind: str, old: Entry, new: Entry) -> None:
        """Match each step or contract that is gone with a new one that does the same."""
        if old.kind != "path":
            return
        written = _index_rows(kind, _load_spelt_out(self._old, old))
        before = _index_rows(kind, self._load_written(old))
        after = _index_rows(kind, _load_spelt_out(self._new, new))
        added = {name: _identify(kind, row) for name, row in after.items() if name not in before}
        for former, row in before.items():
            matches = [name for name, identity in added.items() if identity == _identify(kind, row)]
            if former in after or not matches:
                continue
            name = matches[0]
            del added[name]
            symbol = Symbol(kind, former, old.name)
            self._symbols[symbol] = name
            only_follows = _has_default_id(written[former]) and _has_default_id(after[name])
            if kind == "contract" or not only_follows:
                self.parts.append((symbol, name, new))


def _is_walk(reference: Reference) -> bool:
    """Return whether a chain's reference is to a path that a contract walks."""
    return reference.kind == "path" and reference.pointer[-1] == "path"


def _load_spelt_out(catalog: Catalog, entry: Entry) -> Document:
    return spell_out_ids(restore_written(catalog.document(entry)))


def _list_uses(catalog: Catalog, entry: Entry, document: Document) -> list[Use]:
    def exists(symbol: Symbol) -> bool:
        return symbol.name in catalog.names[symbol.kind]

    uses = list_uses(entry.kind, entry.name, document)
    return [resolve_use(use, partial(_find_callee, catalog), exists) for use in uses]


def _find_callee(catalog: Catalog, path: str, step_id: str) -> str | None:
    entry = catalog.names["path"].get(path)
    if entry is None or entry.left_out:
        return None
    callee: str | None = catalog.document(entry).get("calls", {}).get(step_id, {}).get("path")
    return callee


def _index_rows(kind: str, path: Document) -> dict[str, Document]:
    return {row["id"]: row for _, row in select(path, f"{kind}s.*")}


def _identify(kind: str, row: Document) -> list[object]:
    return [row.get(key) for key in _IDENTIFYING_KEYS[kind]]


def _has_default_id(step: Document) -> bool:
    return bool(step["id"] == default_step_id(step.get("directive") or step.get("path", "")))


def _hash_definition(catalog: Catalog, entry: Entry, new_names: NewNames) -> str:
    """Hash all but the definition's own name, and the ids of its steps or contracts."""
    document = _load_spelt_out(catalog, entry)
    uses = _list_uses(catalog, entry, document)
    own = [Symbol(entry.kind, entry.name), *(use.symbol for use in uses if use.role == "defines")]
    numbers = {symbol: f"#{number}" for number, symbol in enumerate(own)}
    document = rewrite_names(document, uses, {**new_names, **numbers})
    # An included file takes a new name by moving.
    return hash_values(omit_keys(document, "instructions_file", "skill"))
