"""The definitions of one worktree, from HEAD or from its files."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.replies.core import Match
from syncd.core.definitions.conditions.model import ALWAYS, AllOf, Condition
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.documents import Document
from syncd.core.engine.candidates import Candidate, Link
from syncd.storage.git.store import Store
from syncd.storage.index.checksums import require_checksum
from syncd.storage.index.database import Database
from syncd.storage.index.definitions.tables import SCHEMA

if TYPE_CHECKING:
    from syncd.core.definitions.source import Source
    from syncd.storage.git.sources import Overlay
    from syncd.storage.index.parse_cache import ParseCache


class ChainFacts(NamedTuple):
    snapshot: str
    unavailable: dict[str, str]  # The external dependencies that are not available.


class Definitions:
    """The compiled definitions. `refresh` makes them current, and the rest only reads."""

    def __init__(
        self,
        store: Store,
        get_cache: "Callable[[], ParseCache]",
        *,
        from_work_tree: bool,
        folder: str | None = None,
    ) -> None:
        name = "uncommitted" if from_work_tree else "definitions"
        self.database = Database(folder or store.location.worktree_path("index"), name, SCHEMA)
        self.from_work_tree = from_work_tree
        self.commit: str | None = None
        self.config: dict[str, Any] | None = None
        self.broken: list[str] = []
        self._store = store
        self._get_cache = get_cache
        self._candidates: list[Candidate] | None = None

    def refresh(self) -> None:
        """Compile if HEAD has moved, or the work tree has changed. The daemon does this early."""
        self.database.open()
        meta = self._read_meta()
        if not self._is_current(meta):
            with self.database.writing():
                self._compile()
                meta = self._read_meta()
        require_checksum(meta["checksum"], meta["config"])
        commit = meta["commit_id"] or None
        if self.from_work_tree or commit != self.commit:
            self._candidates = None
        self.commit = commit
        self.config = json.loads(meta["config"]) if meta["config"] else None
        self.broken = json.loads(meta["broken"])

    def source(self) -> "Source":
        """Return the files that these definitions come from."""
        return self._open_source(self.commit)

    def inputs(self) -> dict[str, str]:
        """Return each path that compiling looked at, with what it saw there."""
        inputs: dict[str, str] = json.loads(self.database.value("SELECT inputs FROM _meta") or "{}")
        return inputs

    def named(self, name: str) -> list[Match]:
        return self._select_matches("WHERE name = ? ORDER BY kind", name)

    def of_kind(self, kind: str) -> list[Match]:
        return self._select_matches("WHERE kind = ? ORDER BY name", kind)

    def names(self, kind: str | None = None) -> list[str]:
        sql = "SELECT name FROM _definitions WHERE kind = coalesce(?, kind) ORDER BY name"
        return self.database.column(sql, kind)

    def document(self, kind: str, name: str) -> Document | None:
        sql = "SELECT document, checksum FROM _definitions WHERE name = ? AND kind = ?"
        rows = self.database.rows(sql, name, kind)
        if not rows:
            return None
        text, checksum = rows[0]
        require_checksum(checksum, kind, name, text)
        document: Document = json.loads(text)
        return document

    def is_manual_only(self, directive: str) -> bool:
        sql = "SELECT manual_only FROM directives WHERE id = ?"
        return bool(self.database.value(sql, directive))

    def left_out(self, name: str | None = None) -> list[Any]:
        """Return the `file`, `kind`, `name` and `reason` of each definition that is not served."""
        sql = "SELECT * FROM _left_out WHERE name = coalesce(?, name) ORDER BY file"
        return self.database.rows(sql, name)

    def used_by(self, kind: str, name: str) -> list[str]:
        """Return the definitions that refer to this one, each as `kind:name`."""
        sql = """
            SELECT d.kind || ':' || d.name FROM _references r JOIN _definitions d USING (file)
            WHERE r.name = ? AND r.kind = ? ORDER BY 1"""
        return self.database.column(sql, name, kind)

    def counts(self) -> dict[str, int]:
        return dict(self.database.rows("SELECT kind, count(*) FROM _definitions GROUP BY kind"))

    def error_count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM diagnostics WHERE severity = 'error'"))

    def path_snapshot(self, path: str) -> str | None:
        sql = "SELECT snapshot FROM directive_paths WHERE id = ?"
        snapshot: str | None = self.database.value(sql, path)
        return snapshot

    def list_step_ids(self) -> list[str]:
        return self.database.column("SELECT DISTINCT step_id FROM directive_path_steps")

    def automations(self) -> list[str]:
        return self.database.column("SELECT id FROM _automations")

    def is_chain(self, name: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM _chains WHERE id = ?", name))

    def chain_facts(self, name: str) -> ChainFacts | None:
        rows = self.database.rows("SELECT snapshot, unavailable FROM _chains WHERE id = ?", name)
        if not rows:
            return None
        return ChainFacts(rows[0]["snapshot"], json.loads(rows[0]["unavailable"]))

    def spawners(self, name: str) -> list[tuple[str, str]]:
        """Return the chain and the name of each contract that spawns the chain `name`."""
        sql = """
            SELECT chain_id, name FROM chain_contract_definitions
            WHERE spawned_chain_id = ? ORDER BY id"""
        return [(chain, contract) for chain, contract in self.database.rows(sql, name)]

    def waits(self) -> list[tuple[str, Condition]]:
        """Return each `waits_for` with its path, even a broken one, as far as it can be read."""
        sql = """
            SELECT path_id, waits_for FROM directive_path_steps WHERE waits_for IS NOT NULL
            UNION SELECT path_id, waits_for FROM _left_out_waits"""
        return [(path, _decode_condition(waits_for)) for path, waits_for in self.database.rows(sql)]

    def candidates(self) -> list[Candidate]:
        """Return every path, in the form in which one is chosen."""
        if self._candidates is None:
            rows = self.database.rows("SELECT * FROM directive_paths ORDER BY id")
            self._candidates = [_as_candidate(row) for row in rows]
        return self._candidates

    def links_from(self, name: str) -> list[Link]:
        """Return where a directive may lead: its interactions, then what is available anywhere."""
        return self._find_interactions(name) + self._find_available(other_than=name)

    def _find_interactions(self, name: str) -> list[Link]:
        directive = self.document("directive", name) or {}
        links = []
        for interaction in directive.get("interactions", ()):
            target = interaction["directive"]
            sql = "SELECT description FROM directives WHERE id = ? AND NOT manual_only"
            description = self.database.value(sql, target)
            if description is None:
                continue  # The target is not served, or is only for a person to invoke.
            link = Link(
                target,
                interaction.get("description", description),
                interaction.get("relation", "triggers"),
                parse_condition(interaction.get("when", True)),
                int(interaction.get("priority", 0)),
            )
            links.append(link)
        return links

    def _find_available(self, other_than: str) -> list[Link]:
        # With ORDER BY, SQLite would scan every directive in place of the index on available_when.
        sql = """
            SELECT id, description, available_when, priority FROM directives
            WHERE available_when > '' AND id != ? AND NOT manual_only"""
        rows = sorted(map(tuple, self.database.rows(sql, other_than)))
        return [
            Link(name, description, "available", _decode_condition(when), priority)
            for name, description, when, priority in rows
        ]

    def _select_matches(self, clause: str, parameter: str) -> list[Match]:
        sql = f"SELECT kind, name, description, file FROM _definitions {clause}"
        return [as_match(row) for row in self.database.rows(sql, parameter)]

    def _read_meta(self) -> Any:
        rows = self.database.rows(
            "SELECT commit_id, config, broken, found_hash, checksum FROM _meta"
        )
        return rows[0] if rows else None

    def _is_current(self, meta: Any) -> bool:
        if self.from_work_tree or meta is None:
            return False
        # An included file that cannot be read is only a warning.
        may_lack_content = meta["broken"] != "[]" or meta["found_hash"]
        if may_lack_content and self._lacks_content():
            return False
        return bool(meta["commit_id"] == (self._store.head().commit or ""))

    def _lacks_content(self) -> bool:
        """Return whether a file was not to be had. `git lfs pull` mends that with no commit."""
        sql = "SELECT 1 FROM diagnostics WHERE code = ?"
        return bool(self.database.value(sql, Code.UNREADABLE_FILE))

    def _open_source(self, commit: str | None) -> "Source":
        from syncd.storage.git.sources import Committed, open_work_tree

        if self.from_work_tree:
            return open_work_tree(self._store)
        return Committed(self._store, commit)

    # Most commands compile nothing, so the validator is imported only where it is needed.

    def _compile(self) -> None:
        # HEAD is read under the write lock, so a slow process cannot put an older commit back.
        commit = self._store.head().commit
        if self.from_work_tree:
            self._compile_work_tree(commit)
            return
        source = self._open_source(commit)
        if not self._compile_changes(source, commit):
            self._compile_all(source, commit)

    def _compile_work_tree(self, commit: str | None) -> None:
        from syncd.storage.git.sources import open_work_tree

        source = open_work_tree(self._store)
        if not self._holds_work_tree(source, commit):
            self._compile_all(source, commit)
            self.database.run("UPDATE _meta SET edits = ?", _describe_edits(source, self.inputs()))

    def _holds_work_tree(self, source: "Overlay", commit: str | None) -> bool:
        """Return whether all that the last compilation looked at is still as it was."""
        from syncd.core.check.read_set import find_changed_inputs

        inputs = self.inputs()
        if not inputs or self.database.value("SELECT commit_id FROM _meta") != (commit or ""):
            return False
        if self._lacks_content() or find_changed_inputs(inputs, source):
            return False
        if self.database.value("SELECT edits FROM _meta") != _describe_edits(source, inputs):
            return False
        return not self._has_other_included_files(source)

    def _compile_changes(self, source: "Source", commit: str | None) -> bool:
        from syncd.core.check.read_set import find_changed_inputs

        inputs = self.inputs()
        if not inputs or self._lacks_content() or self._has_other_included_files(source):
            return False
        if not find_changed_inputs(inputs, source):
            self.database.run("UPDATE _meta SET commit_id = ?", commit or "")
            return True
        if commit is None:
            return False

        from syncd.storage.index.definitions.compile_incremental import compile_changes

        return compile_changes(self.database, self._store, self._get_cache(), commit)

    def _has_other_included_files(self, source: "Source") -> bool:
        """Return whether a file that `include` names has come or gone."""
        ((config, found_hash),) = self.database.rows("SELECT config, found_hash FROM _meta")
        if not found_hash:
            return False

        from syncd.core.check.included_files import IncludeSearch, hash_found
        from syncd.core.definitions.layout import Layout

        inclusion = Layout(json.loads(config)).inclusion
        if inclusion is None:
            return False
        with self._get_cache().in_use(is_whole=False) as cache:
            return bool(hash_found(source.find(IncludeSearch(inclusion, cache))) != found_hash)

    def _compile_all(self, source: "Source", commit: str | None) -> None:
        from syncd.core.check.catalog import Catalog
        from syncd.storage.index.definitions.compile import store_catalog
        from syncd.storage.index.parse_ahead import parse_ahead

        with self._get_cache().in_use() as cache:
            parsed = parse_ahead(self._store, source, cache, keeps_documents=True)
            store_catalog(self.database, Catalog(source, cache, parsed=parsed), commit)


def _describe_edits(source: "Overlay", inputs: dict[str, str]) -> str:
    """Describe the edits in the folders among the inputs. An edited folder has no id to go by."""
    folders = tuple(path.lstrip("/") for path in inputs if path.endswith("/"))
    return json.dumps(source.find_replacements(folders), sort_keys=True)


def as_match(row: Any) -> Match:
    return {
        "kind": row["kind"],
        "name": row["name"],
        "description": row["description"],
        "file": row["file"],
    }


def _as_candidate(row: Any) -> Candidate:
    condition = AllOf((_decode_condition(row["applies_when"]), _decode_condition(row["invariant"])))
    return Candidate(
        row["name"],
        row["description"] or "",
        row["path_type"],
        row["confidence"],
        row["entry_directive"],
        condition,
    )


def _decode_condition(stored: str | None) -> Condition:
    return parse_condition(json.loads(stored)) if stored else ALWAYS
