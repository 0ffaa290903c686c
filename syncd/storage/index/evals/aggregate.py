"""Works out runs and iterations from the logbook's records. The result depends on the set of records alone."""

import json
from collections.abc import Iterable
from itertools import count
from typing import Any

from syncd.base.canonical import canonical, digest
from syncd.core.engine.scores.rates import Row, score_attempt, score_iteration, score_run
from syncd.storage.git.store import Store
from syncd.storage.index.database import AMONG, Database, as_json
from syncd.storage.index.evals.tables import run_id, slot_of
from syncd.storage.index.walks.tables import blob_of


class Tally:
    """Notes what new records touch, so that only those iterations are worked out again."""

    def __init__(self, database: Database, store: Store) -> None:
        self.snapshots: set[str] = set()
        self._database = database
        self._store = store
        self._iterations: set[str] = set()
        self._slots: set[str] = set()
        self._outputs: set[str] = set()

    def row_for(self, record: dict[str, Any]) -> tuple[str, Row]:
        if record["type"] == "iteration":
            self._iterations.add(record["iteration"])
            return "_iteration_records", record
        if record["type"] == "feedback":
            label = {
                key: record.get("label", {}).get(key)
                for key in ("output", "assertion", "text", "passed")
            }
            self._outputs.add(label["output"] or "")
            return "_feedback", record | label | {
                "run_id": run_id(record["suite"], record["case"], record["iteration"])
            }
        slot = slot_of(record["grading"], record["round"])
        self._slots.add(slot)
        self._outputs.add(record["output"] or "")
        return "_attempts", record | score_attempt(record, {}) | {"slot": slot}

    def settle(self) -> None:
        if not (self.snapshots or self._iterations or self._outputs):
            return
        for output in self._column(
            f"SELECT DISTINCT output FROM _feedback WHERE output {AMONG}", self._outputs
        ):
            self._apply_labels(output)
        touched = self._iterations | self._column(
            f"SELECT iteration FROM _slots WHERE slot {AMONG}", self._slots
        )
        touched |= self._column(
            f"SELECT iteration FROM _iteration_records WHERE snapshot {AMONG}", self.snapshots
        )
        suites = self._column(f"SELECT suite FROM _iterations WHERE id {AMONG}", touched)
        for iteration in touched:
            self._tally(iteration)
        for suite in suites | self._column(
            f"SELECT suite FROM _iterations WHERE id {AMONG}", touched
        ):
            self._number(suite)

    def _column(self, sql: str, values: Iterable[str]) -> set[str]:
        return {row[0] for row in self._database.rows(sql, json.dumps(list(values)))}

    def _records_with(self, table: str, column: str, value: str) -> list[Row]:
        return self._database.bodies(
            f"{table} t JOIN records USING (id) WHERE t.{column} = ? ORDER BY id", value
        )

    def _apply_labels(self, output: str) -> None:
        labels = {
            one["label"]["assertion"]: one | one["label"]
            for one in self._records_with("_feedback", "output", output)
        }
        for attempt in self._records_with("_attempts", "output", output):
            scored = score_attempt(attempt, labels)
            changed = (
                scored["status"],
                scored["passed"],
                as_json(scored["results"]),
                attempt["id"],
            )
            self._database.run(
                "UPDATE _attempts SET status = ?, passed = ?, results = ? WHERE id = ?", *changed
            )
            self._slots.add(slot_of(attempt["grading"], attempt["round"]))

    def _tally(self, iteration: str) -> None:
        database = self._database
        for table, column in (
            ("_iterations", "id"),
            ("_runs", "iteration"),
            ("_slots", "iteration"),
        ):
            database.run(f"DELETE FROM {table} WHERE {column} = ?", iteration)
        records = self._records_with("_iteration_records", "iteration", iteration)
        # After a redaction, mended definitions may make the same iteration again, with another snapshot.
        first = next((one for one in records if blob_of(database, one["snapshot"])), records[0])
        blob = blob_of(database, first["snapshot"])
        snapshot = json.loads(self._store.read(blob)) if blob else {}
        if snapshot.get("type") != "suite":
            return
        runs = self._runs(first["suite"], iteration, snapshot["cases"])
        versions = [record["version"] for record in records]
        row = {key: first[key] for key in ("suite", "content", "snapshot", "author", "branch")}
        row |= {key: snapshot[key] for key in ("deterministic", "subject", "judge")}
        row |= {
            "id": iteration,
            "first": first["id"],
            "time": first.get("ran_at", first["time"]),
            "kept_number": first.get("number"),
            "parent": first.get("parent"),
            "version": next(
                (one for one in versions if one and not one.endswith("-dirty")), versions[0]
            ),
            "notes": next(
                (record["note"] for record in reversed(records) if "note" in record), None
            ),
        }
        database.insert("_iterations", [row | score_iteration(runs)])

    def _runs(self, suite: str, iteration: str, cases: list[Row]) -> list[Row]:
        best = self._best_attempts(
            slot_of(one["grading"], one["round"]) for case in cases for one in case["attempts"]
        )
        runs, slots, wordings = [], [], []
        for position, case in enumerate(cases):
            name = run_id(suite, case["id"], iteration)
            filled: dict[bool, list[Row | None]] = {False: [], True: []}
            for number, place in enumerate(case["attempts"]):
                slot = slot_of(place["grading"], place["round"])
                attempt = best.get(slot)
                filled[place["baseline"]].append(attempt)
                own = {
                    "id": f"{name}/{number}",
                    "iteration": iteration,
                    "run_id": name,
                    "slot": slot,
                }
                slots.append(place | own | {"attempt": attempt and attempt["id"]})
            wording = {key: case[key] for key in ("prompt", "expected_output", "assertions")}
            wordings.append(wording | {"id": digest(canonical(wording))[:24]})
            own = {
                "id": name,
                "iteration": iteration,
                "eval_id": f"{suite}/{case['id']}",
                "case_id": case["id"],
            }
            placed = {"position": position, "wording": wordings[-1]["id"]}
            runs.append(case | own | placed | score_run(filled[False], filled[True]))
        for table, rows in (("_runs", runs), ("_slots", slots), ("_wordings", wordings)):
            self._database.insert(table, rows)
        return runs

    def _best_attempts(self, slots: Iterable[str]) -> dict[str, Row]:
        """The first that was graded, so that running again cannot fish for a better one; failing that, the last."""
        best: dict[str, Row] = {}
        for row in self._database.rows(
            f"SELECT * FROM _attempts WHERE slot {AMONG} ORDER BY id", json.dumps(list(slots))
        ):
            if row["slot"] not in best or best[row["slot"]]["error"]:
                best[row["slot"]] = dict(row) | {"results": json.loads(row["results"])}
        return best

    def _number(self, suite: str) -> None:
        rows = self._database.rows(
            "SELECT id, kept_number, number FROM _iterations WHERE suite = ? ORDER BY first", suite
        )
        owners = {
            row["kept_number"]: row["id"]
            for row in reversed(rows)
            if row["kept_number"] is not None
        }
        following = count(max(owners, default=0) + 1)
        for name, kept, was in rows:
            number = kept if owners.get(kept) == name else next(following)
            if number != was:
                self._database.run("UPDATE _iterations SET number = ? WHERE id = ?", number, name)
