"""Works out runs and iterations from the logbook's records.

The result depends on the set of records alone, and not on the order in which they came. Records
stay plain JSON here, since they have been validated and come by the thousand.
"""

import json
from collections.abc import Iterable
from itertools import count
from typing import Any

from syncd.base.canonical import canonical, digest
from syncd.core.engine.scores.rates import (
    Row,
    fill_in_costs,
    score_attempt,
    score_iteration,
    score_run,
    total_verdicts,
)
from syncd.storage.git.store import Store
from syncd.storage.index.database import AMONG, Database, as_json
from syncd.storage.index.evals.tables import run_id, slot_id
from syncd.storage.index.snapshot_blobs import find_snapshot_blob

# What a label can change in a run.
_LABELLED_RUN_COLUMNS = (
    "status",
    "passed",
    "pass_rate",
    "baseline_pass_rate",
    "assertions_passed",
    "results",
    "verdicts",
    "transcript",
)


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
        """Note what a record touches. Return its table, and the row to insert there."""
        if record["type"] == "iteration":
            self._iterations.add(record["iteration"])
            against = record.get("confirmation", {}).get("against")
            return "_iteration_records", record | {"confirmed_against": against}
        if record["type"] == "feedback":
            row = _build_feedback_row(record)
            self._outputs.add(row["output"] or "")
            return "_feedback", row
        slot = slot_id(record["grading"], record["round"])
        self._slots.add(slot)
        self._outputs.add(record["output"] or "")
        return "_attempts", record | score_attempt(record, {}) | {"slot": slot}

    def settle(self) -> None:
        """Work out all that was touched. Call it once the new records' rows are inserted."""
        if not (self.snapshots or self._iterations or self._outputs):
            return
        self._drop_withdrawn_attempts()
        labelled_slots: set[str] = set()
        for output in self._select("output", "_feedback", "output", self._outputs):
            labelled_slots |= self._apply_labels(output)

        iterations = set(self._iterations)
        iterations |= self._select("iteration", "_slots", "slot", self._slots)
        iterations |= self._select("iteration", "_iteration_records", "snapshot", self.snapshots)
        suites_before = self._select("suite", "_iterations", "id", iterations)
        for iteration in iterations:
            self._rebuild_iteration(iteration)
        suites_after = self._select("suite", "_iterations", "id", iterations)
        for suite in suites_before | suites_after:
            self._number_iterations(suite)

        # Labels come one after another, and an output may be carried through many iterations.
        for run in self._select("run_id", "_slots", "slot", labelled_slots):
            self._rescore_run(run)
        for iteration in self._select("iteration", "_slots", "slot", labelled_slots):
            self._rescore_iteration(iteration)

    def _select(self, column: str, table: str, key: str, values: Iterable[str]) -> set[str]:
        """Return `column` of the rows whose `key` is among `values`."""
        sql = f"SELECT {column} FROM {table} WHERE {key} {AMONG}"
        return set(self._database.column(sql, json.dumps(list(values))))

    def _find_records(self, table: str, column: str, value: str) -> list[Row]:
        clause = f"{table} t JOIN records USING (id) WHERE t.{column} = ? ORDER BY id"
        return self._database.bodies(clause, value)

    def _drop_withdrawn_attempts(self) -> None:
        sql = f"""DELETE FROM _attempts
            WHERE slot {AMONG} AND rules IS NULL AND withdraws IS NULL
              AND id IN (SELECT w.withdraws FROM _attempts w WHERE w.slot = _attempts.slot)"""
        self._database.run(sql, json.dumps(list(self._slots)))

    def _apply_labels(self, output: str) -> set[str]:
        """Score the attempts on an output with people's latest verdicts. Return their slots."""
        slots = set()
        labels = {
            feedback["label"]["assertion"]: feedback | feedback["label"]
            for feedback in self._find_records("_feedback", "output", output)
        }
        for attempt in self._find_records("_attempts", "output", output):
            score = score_attempt(attempt, labels)
            self._database.run(
                "UPDATE _attempts SET status = ?, passed = ?, results = ? WHERE id = ?",
                score["status"],
                score["passed"],
                as_json(score["results"]),
                attempt["id"],
            )
            slots.add(slot_id(attempt["grading"], attempt["round"]))
        return slots

    def _rescore_run(self, run: str) -> None:
        sql = "SELECT slot, baseline FROM _slots WHERE run_id = ? ORDER BY length(id), id"
        slots = self._database.rows(sql, run)
        attempts = self._choose_attempts(slot for slot, _ in slots)
        score = score_run(
            [attempts.get(slot) for slot, baseline in slots if not baseline],
            [attempts.get(slot) for slot, baseline in slots if baseline],
        )
        score |= {key: as_json(score[key]) for key in ("results", "verdicts")}
        self._update("_runs", run, {column: score[column] for column in _LABELLED_RUN_COLUMNS})

    def _rescore_iteration(self, iteration: str) -> None:
        sql = """SELECT passed, pass_rate, baseline_pass_rate, assertions_passed FROM _runs
            WHERE iteration = ? ORDER BY position"""
        runs = [dict(row) for row in self._database.rows(sql, iteration)]
        self._update("_iterations", iteration, total_verdicts(runs))

    def _update(self, table: str, row_id: str, values: Row) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self._database.run(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), row_id)

    def _rebuild_iteration(self, iteration: str) -> None:
        self._database.run("DELETE FROM _iterations WHERE id = ?", iteration)
        self._database.run("DELETE FROM _runs WHERE iteration = ?", iteration)
        self._database.run("DELETE FROM _slots WHERE iteration = ?", iteration)
        records = self._find_records("_iteration_records", "iteration", iteration)
        # After a redaction, mended definitions may make the same iteration with another snapshot.
        for first in records:
            blob = find_snapshot_blob(self._database, first["snapshot"])
            if blob:
                break
        else:
            return
        snapshot = json.loads(self._store.read(blob))
        if snapshot.get("type") != "suite":
            return
        row = _build_iteration_row(first, records, snapshot)
        runs = self._insert_runs(first["suite"], iteration, snapshot["cases"], row["prices"])
        self._database.insert("_iterations", [row | score_iteration(runs)])

    def _insert_runs(self, suite: str, iteration: str, cases: list[Row], prices: Row) -> list[Row]:
        attempts = self._choose_attempts(
            slot_id(place["grading"], place["round"])
            for case in cases
            for place in case["attempts"]
        )
        for attempt in attempts.values():
            fill_in_costs(attempt, prices)
        runs = []
        slots = []
        wordings = []
        for position, case in enumerate(cases):
            run = run_id(suite, case["id"], iteration)
            case_slots = _build_slot_rows(case, run, iteration, attempts)
            wording = _build_wording_row(case)
            columns = {
                "id": run,
                "iteration": iteration,
                "eval_id": f"{suite}/{case['id']}",
                "case_id": case["id"],
                "position": position,
                "wording": wording["id"],
            }
            score = score_run(
                [attempts.get(slot["slot"]) for slot in case_slots if not slot["baseline"]],
                [attempts.get(slot["slot"]) for slot in case_slots if slot["baseline"]],
            )
            runs.append(case | columns | score)
            slots += case_slots
            wordings.append(wording)
        self._database.insert("_runs", runs)
        self._database.insert("_slots", slots)
        self._database.insert("_wordings", wordings)
        return runs

    def _choose_attempts(self, slots: Iterable[str]) -> dict[str, Row]:
        """Choose the attempt that counts in each slot: the first that was graded, else the last.

        That way, running again cannot fish for a better result.
        """
        chosen: dict[str, Row] = {}
        sql = f"SELECT * FROM _attempts WHERE slot {AMONG} ORDER BY id"
        for row in self._database.rows(sql, json.dumps(list(slots))):
            slot = row["slot"]
            if slot not in chosen or chosen[slot]["error"]:
                chosen[slot] = dict(row) | {"results": json.loads(row["results"])}
        return chosen

    def _number_iterations(self, suite: str) -> None:
        """Number a suite's iterations by age, after the numbers that imported ones keep."""
        sql = "SELECT id, kept_number, number FROM _iterations WHERE suite = ? ORDER BY first"
        rows = self._database.rows(sql, suite)
        owners: dict[int, str] = {}
        for iteration, kept_number, _ in rows:
            if kept_number is not None:
                owners.setdefault(kept_number, iteration)
        free_numbers = count(max(owners, default=0) + 1)
        for iteration, kept_number, old_number in rows:
            number = kept_number if owners.get(kept_number) == iteration else next(free_numbers)
            if number != old_number:
                update = "UPDATE _iterations SET number = ? WHERE id = ?"
                self._database.run(update, number, iteration)


def _build_feedback_row(record: Row) -> Row:
    label = record.get("label", {})
    columns = {key: label.get(key) for key in ("output", "assertion", "text", "passed")}
    columns["run_id"] = run_id(record["suite"], record["case"], record["iteration"])
    return record | columns


def _build_iteration_row(first: Row, records: list[Row], snapshot: Row) -> Row:
    """Merge an iteration's records. Later ones may add the commit, or replace the note."""
    versions = [record["version"] for record in records]
    commits = [version for version in versions if version and not version.endswith("-dirty")]
    notes = [record["note"] for record in records if "note" in record]
    prices = [record["prices"] for record in records if "prices" in record]
    return {
        "id": first["iteration"],
        "first": first["id"],
        "suite": first["suite"],
        "content": first["content"],
        "snapshot": first["snapshot"],
        "author": first["author"],
        "branch": first["branch"],
        "time": first.get("ran_at", first["time"]),
        "kept_number": first.get("number"),
        "parent": first.get("parent"),
        "version": commits[0] if commits else versions[0],
        "notes": notes[-1] if notes else None,
        "prices": prices[-1] if prices else {},
        "deterministic": snapshot["deterministic"],
        "subject": snapshot["subject"],
        "judge": snapshot["judge"],
    }


def _build_slot_rows(case: Row, run: str, iteration: str, attempts: dict[str, Row]) -> list[Row]:
    rows = []
    for number, place in enumerate(case["attempts"]):
        slot = slot_id(place["grading"], place["round"])
        attempt = attempts.get(slot, {})
        row = {
            "id": f"{run}/{number}",
            "iteration": iteration,
            "run_id": run,
            "baseline": place["baseline"],
            "repeat": place["repeat"],
            "slot": slot,
            "attempt": attempt.get("id"),
            "cost": attempt.get("cost"),
            "judge_cost": attempt.get("judge_cost"),
        }
        rows.append(row)
    return rows


def _build_wording_row(case: Row) -> Row:
    wording = {key: case[key] for key in ("prompt", "expected_output", "assertions")}
    return wording | {"id": digest(canonical(wording))[:24]}
