"""The definitions of one worktree, from HEAD or from its files."""

import json
from typing import Any

from syncd.base.replies.core import Match
from syncd.core.definitions.conditions.model import ALWAYS, AllOf, Condition
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import Source
from syncd.core.engine.candidates import Candidate, Link
from syncd.storage.git.store import Store
from syncd.storage.index.database import Database
from syncd.storage.index.definitions.tables import SCHEMA
from syncd.storage.index.parse_cache import StoredMemo


class Definitions:
    def __init__(self, store: Store, memo: StoredMemo, from_work_tree: bool) -> None:
        name = "uncommitted" if from_work_tree else "definitions"
        self.database = Database(store.location.of_worktree("index"), name, SCHEMA)
        self.from_work_tree = from_work_tree
        self.commit: str | None = None
        self.config: dict[str, Any] | None = None
        self.broken: list[str] = []
        self._store = store
        self._memo = memo
        self._candidates: list[Candidate] | None = None

    def refresh(self) -> None:
        """Catches up first if HEAD has moved. The daemon only does this work early."""
        self.database.open()
        meta = self._meta()
        if (
            self.from_work_tree
            or meta is None
            or meta["commit_id"] != (self._store.head().commit or "")
        ):
            with self.database.writing():
                self._compile()
                meta = self._meta()
        if self.from_work_tree or self.commit != (meta["commit_id"] or None):
            self._candidates = None
        self.commit = meta["commit_id"] or None
        self.config = json.loads(meta["config"]) if meta["config"] else None
        self.broken = json.loads(meta["broken"])

    def source(self) -> Source:
        from syncd.storage.git import sources

        return (
            sources.work_tree(self._store)
            if self.from_work_tree
            else sources.Committed(self._store, self.commit)
        )

    def inputs(self) -> dict[str, str]:
        found: dict[str, str] = json.loads(self.database.value("SELECT inputs FROM _meta") or "{}")
        return found

    def named(self, name: str) -> list[Match]:
        return self._matches("WHERE name = ? ORDER BY kind", name)

    def of_kind(self, kind: str) -> list[Match]:
        return self._matches("WHERE kind = ? ORDER BY name", kind)

    def names(self, kind: str | None = None) -> list[str]:
        rows = self.database.rows(
            "SELECT name FROM _definitions WHERE kind = coalesce(?, kind) ORDER BY name", kind
        )
        return [row[0] for row in rows]

    def document(self, kind: str, name: str) -> Document | None:
        text = self.database.value(
            "SELECT document FROM _definitions WHERE name = ? AND kind = ?", name, kind
        )
        return json.loads(text) if text else None

    def left_out(self, name: str | None = None) -> list[Any]:
        return self.database.rows(
            "SELECT * FROM _left_out WHERE name = coalesce(?, name) ORDER BY file", name
        )

    def used_by(self, kind: str, name: str) -> list[str]:
        sql = (
            "SELECT d.kind || ':' || d.name FROM _references r JOIN _definitions d USING (file) "
            "WHERE r.name = ? AND r.kind = ? ORDER BY 1"
        )
        return [row[0] for row in self.database.rows(sql, name, kind)]

    def counts(self) -> dict[str, int]:
        return dict(self.database.rows("SELECT kind, count(*) FROM _definitions GROUP BY kind"))

    def error_count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM diagnostics WHERE severity = 'error'"))

    def snapshot_of(self, path: str) -> str | None:
        found: str | None = self.database.value(
            "SELECT snapshot FROM directive_paths WHERE id = ?", path
        )
        return found

    def automations(self) -> list[str]:
        return [row[0] for row in self.database.rows("SELECT id FROM _automations")]

    def is_chain(self, name: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM _chains WHERE id = ?", name))

    def chain_facts(self, name: str) -> tuple[str, dict[str, str]] | None:
        """Its snapshot, and the external dependencies that are not available."""
        rows = self.database.rows("SELECT snapshot, unavailable FROM _chains WHERE id = ?", name)
        return (rows[0][0], json.loads(rows[0][1])) if rows else None

    def spawners(self, name: str) -> list[tuple[str, str]]:
        sql = "SELECT chain_id, name FROM chain_contract_definitions WHERE spawned_chain_id = ? ORDER BY id"
        return [(row[0], row[1]) for row in self.database.rows(sql, name)]

    def waits(self) -> list[tuple[str, Condition]]:
        """Each path's `waits_for` conditions. Those of a broken path are here too, as far as they can be read."""
        rows = self.database.rows(
            "SELECT path_id, waits_for FROM directive_path_steps WHERE waits_for IS NOT NULL "
            "UNION SELECT path_id, waits_for FROM _left_out_waits"
        )
        return [(row[0], _condition(row[1])) for row in rows]

    def candidates(self) -> list[Candidate]:
        if self._candidates is None:
            self._candidates = [
                Candidate(
                    *(row["name"], row["description"] or "", row["path_type"], row["confidence"]),
                    row["entry_directive"],
                    AllOf((_condition(row["applies_when"]), _condition(row["invariant"]))),
                )
                for row in self.database.rows("SELECT * FROM directive_paths ORDER BY id")
            ]
        return self._candidates

    def links_from(self, name: str) -> list[Link]:
        """A directive's interactions with those that are served, then all that are available from anywhere."""
        links = []
        for link in (self.document("directive", name) or {}).get("interactions", ()):
            described = self.database.value(
                "SELECT description FROM directives WHERE id = ?", link["directive"]
            )
            if described is not None:
                when = parse_condition(link.get("when", True))
                relation, priority = link.get("relation", "triggers"), int(link.get("priority", 0))
                links.append(
                    Link(
                        link["directive"],
                        link.get("description", described),
                        relation,
                        when,
                        priority,
                    )
                )
        sql = "SELECT id, description, available_when, priority FROM directives WHERE available_when > '' AND id != ?"
        anywhere = sorted(tuple(row) for row in self.database.rows(sql, name))
        return links + [
            Link(row[0], row[1], "available", _condition(row[2]), row[3]) for row in anywhere
        ]

    def _matches(self, clause: str, parameter: str) -> list[Match]:
        rows = self.database.rows(
            f"SELECT kind, name, description, file FROM _definitions {clause}", parameter
        )
        return [as_match(row) for row in rows]

    def _meta(self) -> Any:
        return next(iter(self.database.rows("SELECT commit_id, config, broken FROM _meta")), None)

    def _compile(self) -> None:
        from syncd.core.check.read_set import changed
        from syncd.storage.git import sources

        # HEAD is read under the write lock, so a slow process cannot put an older commit back.
        commit = self._store.head().commit
        source = (
            sources.work_tree(self._store)
            if self.from_work_tree
            else sources.Committed(self._store, commit)
        )
        if not self.from_work_tree and (inputs := self.inputs()):
            if not changed(inputs, source):
                self.database.run("UPDATE _meta SET commit_id = ?", commit or "")
                return
            from syncd.storage.index.definitions.compile_incremental import patch

            if commit and patch(self.database, self._store, self._memo, commit):
                return
        from syncd.core.check.catalog import Catalog
        from syncd.storage.index.definitions.compile import store_catalog

        with self._memo.in_use() as memo:
            store_catalog(self.database, Catalog(source, memo), commit)


def as_match(row: Any) -> Match:
    return {
        "kind": row["kind"],
        "name": row["name"],
        "description": row["description"],
        "file": row["file"],
    }


def _condition(stored: str | None) -> Condition:
    return parse_condition(json.loads(stored)) if stored else ALWAYS
