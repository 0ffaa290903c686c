"""Questions about iterations, runs, attempts and feedback."""

import json
from collections.abc import Iterable, Iterator
from sqlite3 import Row
from typing import Any, Literal, NamedTuple

from syncd.base.replies.evals import Attempt, Comment, Iteration, Run
from syncd.core.engine.scores.match_cases import Fingerprint
from syncd.storage.index.database import AMONG, Database
from syncd.storage.index.evals.backlog import RecordsDatabase
from syncd.storage.index.evals.tables import SHORT_ID, slot_id
from syncd.storage.records.eval_records import AttemptRecord, Confirmation, FeedbackRecord


class CaseComment(NamedTuple):
    """A comment, with the iteration and the case that it is on."""

    iteration: str
    case: str
    comment: Comment


class Logbook:
    """The recorded results of every suite. An `iteration_id` is an iteration's full hash.

    No query sees a withdrawn attempt, as the index drops it when the withdrawal is recorded.
    """

    def __init__(self, database: RecordsDatabase, hidden_attempts: Iterable[str] = ()) -> None:
        self._index = database
        self._hidden_attempts = json.dumps(list(hidden_attempts))

    @property
    def _database(self) -> Database:
        return self._index.with_results()

    def without(self, attempt_ids: Iterable[str]) -> "Logbook":
        """Return the logbook as a plan would find it if these attempts were withdrawn."""
        return Logbook(self._index, attempt_ids)

    def suites(self) -> list[str]:
        return self._database.column("SELECT DISTINCT suite FROM _iterations ORDER BY suite")

    def iterations(self, suite: str) -> list[Iteration]:
        sql = "SELECT * FROM _iterations WHERE suite = ? ORDER BY number"
        return [_build_iteration(row) for row in self._database.rows(sql, suite)]

    def find_iteration(self, iteration_id: str) -> Iteration | None:
        return self._select_iteration("id = ?", iteration_id)

    def find_latest(self, content: str) -> Iteration | None:
        """Return the latest iteration of this content. There are several only after --force."""
        return self._select_iteration("content = ? ORDER BY number DESC", content)

    def find_current(self, content: str) -> Iteration | None:
        """Return the results of this content: its latest iteration that got as far as any other."""
        return self._select_iteration("content = ? ORDER BY finished DESC, number DESC", content)

    def find_first_complete(self, content: str) -> Iteration | None:
        return self._select_iteration("content = ? AND finished = cases ORDER BY number", content)

    def find_last_edit(self, suite: str, commit: str | None) -> Iteration | None:
        """Return the results of the last work tree that differed from this commit."""
        sql = "SELECT content FROM _iterations WHERE suite = ? AND version = ? ORDER BY number DESC"
        content = self._database.value(sql, suite, f"{commit}-dirty")
        return self.find_current(content) if content else None

    def find_previous(self, iteration: Iteration, replaced: str | None = None) -> Iteration | None:
        """Return the complete iteration that this one was made from.

        Failing that, return the one before it by number, which may be another branch's.
        """
        clause = """suite = ?1 AND (number < ?2 OR id = ?3) AND finished = cases
            ORDER BY id IS ?3 DESC, number DESC"""
        parent = self._find_parent_id(iteration, replaced)
        return self._select_iteration(clause, iteration["suite"], iteration["number"], parent)

    def lineage(self, iteration: Iteration, replaced: str | None = None) -> Iterator[Iteration]:
        """Yield the iteration, then what it was made from, and so on back.

        Where that is not known, the one before by number stands in.
        """
        unvisited = {other["id"]: other for other in reversed(self.iterations(iteration["suite"]))}
        current: Iteration | None = iteration
        while current:
            yield current
            unvisited.pop(current["id"], None)
            parent = unvisited.get(self._find_parent_id(current, replaced))
            number = current["number"]
            older = (other for other in unvisited.values() if other["number"] < number)
            current = parent or next(older, None)
            replaced = None

    def snapshot_name(self, iteration_id: str) -> str:
        sql = "SELECT snapshot FROM _iterations WHERE id = ?"
        return str(self._database.value(sql, iteration_id))

    def prices(self, iteration_id: str) -> dict[str, dict[str, float]]:
        sql = "SELECT prices FROM _iterations WHERE id = ?"
        return dict(json.loads(self._database.value(sql, iteration_id) or "{}"))

    def forced_snapshots(self, unforced: str) -> list[str]:
        """Return the snapshots that differ from this one only in that outputs were forced."""
        sql = "SELECT DISTINCT snapshot FROM _iteration_records WHERE unforced_snapshot = ?"
        return self._database.column(sql, unforced)

    def find_iteration_records(self, prefix: str) -> dict[str, str]:
        """Map the id of each record of an iteration whose id has this prefix to the iteration's."""
        sql = """SELECT id, iteration FROM _iteration_records
            WHERE substr(iteration, 1, length(?1)) = ?1"""
        return dict(self._database.rows(sql, prefix))

    def runs(self, iteration_id: str) -> list[Run]:
        """Return a run for every case, also for those that have not run."""
        sql = """SELECT r.*, w.prompt FROM _runs r JOIN _wordings w ON w.id = r.wording
            WHERE iteration = ? ORDER BY position"""
        return [_build_run(row) for row in self._database.rows(sql, iteration_id)]

    def fingerprints(self, iteration_id: str) -> dict[str, Fingerprint]:
        sql = """SELECT case_id, definition, question FROM _runs
            WHERE iteration = ? ORDER BY position"""
        rows = self._database.rows(sql, iteration_id)
        return {case: Fingerprint(definition, question) for case, definition, question in rows}

    def attempts(self, run_id: str) -> list[Attempt]:
        """Return the attempts that count for a run, with those of the baseline last."""
        sql = """SELECT s.baseline, s.repeat, s.cost, s.judge_cost, a.status, a.results, a.error,
              a.duration_ms, a.tokens, a.judge_tokens, a.transcript
            FROM _slots s JOIN _attempts a ON a.id = s.attempt
            WHERE s.run_id = ? ORDER BY s.baseline, s.repeat"""
        return [_build_attempt(row) for row in self._database.rows(sql, run_id)]

    def find_passing_numbers(self, suite: str, run: Run) -> list[int]:
        """Return the numbers of the iterations in which the same test passes."""
        sql = """SELECT DISTINCT number FROM _runs r JOIN _iterations i ON i.id = r.iteration
            WHERE i.suite = ? AND coalesce(r.definition = ?, r.case_id = ?) AND status = 'passed'
            ORDER BY number"""
        return self._database.column(sql, suite, run["definition"], run["case"])

    def rounds(self, iteration_id: str) -> dict[str, str]:
        """Return the round that each grading hash has in an iteration."""
        slots = self._database.column("SELECT slot FROM _slots WHERE iteration = ?", iteration_id)
        return dict(slot.rsplit("/", 1) for slot in slots)

    def latest_rounds(self, generations: Iterable[str]) -> dict[str, str]:
        """Return, for each generation hash, the round whose first output is the newest."""
        sql = f"""SELECT generation, round FROM _attempts
            WHERE generation {AMONG} AND output IS NOT NULL
            GROUP BY generation, round ORDER BY min(id)"""
        return dict(self._database.rows(sql, json.dumps(list(generations))))

    def find_graded_slots(self, slots: Iterable[str]) -> set[str]:
        """Return those of the slots that have an attempt with no error."""
        sql = f"""SELECT slot FROM _attempts
            WHERE slot {AMONG} AND status != 'error' AND id NOT {AMONG}"""
        return set(self._database.column(sql, json.dumps(list(slots)), self._hidden_attempts))

    def find_confirmations(self, before_id: str, after_id: str) -> list[Confirmation]:
        """Return the batches of repeats for the contents of two iterations, oldest first.

        A case belongs to the first batch that has it.
        """
        clause = """_iteration_records t JOIN records USING (id)
            JOIN _iterations i ON i.id = t.iteration
            WHERE confirmed_against = (SELECT content FROM _iterations WHERE id = ?)
              AND i.content = (SELECT content FROM _iterations WHERE id = ?)
            ORDER BY t.id"""
        confirmations = []
        taken: set[str] = set()
        for body in self._database.bodies(clause, before_id, after_id):
            confirmation = Confirmation.from_json(body["confirmation"])
            cases = [entry for entry in confirmation.cases if entry.case not in taken]
            taken.update(entry.case for entry in cases)
            confirmations.append(confirmation.replace(cases=cases))
        return confirmations

    def find_graded_results(self, gradings: Iterable[str]) -> list[dict[str, dict[str, Any]]]:
        """Return the results, by assertion, of the first attempt with no error for each hash."""
        # SQLite takes the bare column from the row that has the min().
        sql = f"""SELECT results, min(id) FROM _attempts
            WHERE slot {AMONG} AND status != 'error' AND id NOT {AMONG}
            GROUP BY slot ORDER BY slot"""
        slots = [slot_id(grading, "") for grading in gradings]
        return [
            {result["assertion"]: result for result in json.loads(results)}
            for results in self._database.column(sql, json.dumps(slots), self._hidden_attempts)
        ]

    def find_attempts(self, generations: Iterable[str]) -> list[AttemptRecord]:
        """Return the attempts with any of these generation hashes, oldest first."""
        return self._select_attempts(f"generation {AMONG}", json.dumps(list(generations)))

    def find_attempts_by_first_rules(self, generations: Iterable[str]) -> list[AttemptRecord]:
        """Return those with an output that do not say which rules read it."""
        condition = f"generation {AMONG} AND rules IS NULL AND output IS NOT NULL"
        return self._select_attempts(condition, json.dumps(list(generations)))

    def find_commits_by_first_rules(self, generations: Iterable[str]) -> list[str]:
        """Return the commits, or those under the edits, at which such attempts were made."""
        sql = f"""SELECT DISTINCT replace(version, '-dirty', '') FROM _iterations
            WHERE version IS NOT NULL AND id IN (
                SELECT json_extract(body, '$.iteration') FROM _attempts JOIN records USING (id)
                WHERE generation {AMONG} AND rules IS NULL)"""
        return self._database.column(sql, json.dumps(list(generations)))

    def find_output_attempts(self, output_id: str) -> list[AttemptRecord]:
        """Return the attempts that graded an output, oldest first."""
        return self._select_attempts("output = ?", output_id)

    def find_repeats(self, run_id: str) -> dict[int, AttemptRecord]:
        """Return a run's attempts by the number of their repeat, without those of the baseline."""
        sql = """SELECT repeat, body FROM _slots s JOIN records r ON r.id = s.attempt
            WHERE run_id = ? AND NOT baseline ORDER BY repeat"""
        rows = self._database.rows(sql, run_id)
        return {repeat: AttemptRecord.from_json(json.loads(body)) for repeat, body in rows}

    def find_run_attempt(self, run_id: str, output_id: str) -> AttemptRecord | None:
        """Return the attempt on an output that counts for a run, or for its baseline."""
        clause = """_slots s JOIN _attempts a ON a.id = s.attempt JOIN records r ON r.id = a.id
            WHERE s.run_id = ? AND a.output = ?"""
        bodies = self._database.bodies(clause, run_id, output_id)
        return AttemptRecord.from_json(bodies[0]) if bodies else None

    def has_case(self, suite: str, case: str) -> bool:
        """Return whether any iteration has a case with this id."""
        sql = "SELECT 1 FROM _runs WHERE eval_id = ? LIMIT 1"
        return bool(self._database.value(sql, f"{suite}/{case}"))

    def feedback(self, suite: str) -> list[CaseComment]:
        """Return the comments on a suite's runs, oldest first."""
        sql = """SELECT f.id, f.run_id, r.author, r.time, f.comment, f.text, f.passed,
              u.iteration, u.case_id
            FROM _feedback f
            JOIN records r USING (id)
            JOIN _runs u ON u.id = f.run_id
            JOIN _iterations i ON i.id = u.iteration
            WHERE i.suite = ? ORDER BY f.id"""
        return [
            CaseComment(row["iteration"], row["case_id"], _build_comment(row))
            for row in self._database.rows(sql, suite)
        ]

    def find_labelled_feedback(self) -> list[FeedbackRecord]:
        """Return the feedback that gives a verdict, oldest first."""
        clause = "_feedback JOIN records USING (id) WHERE output IS NOT NULL ORDER BY id"
        return [FeedbackRecord.from_json(body) for body in self._database.bodies(clause)]

    def _find_parent_id(self, iteration: Iteration, replaced: str | None) -> str:
        # Content that has come back was made from what it replaced, whatever its record says.
        if replaced:
            return replaced
        sql = "SELECT parent FROM _iterations WHERE id = ?"
        return self._database.value(sql, iteration["id"]) or ""

    def _select_iteration(self, clause: str, *parameters: object) -> Iteration | None:
        rows = self._database.rows(f"SELECT * FROM _iterations WHERE {clause} LIMIT 1", *parameters)
        return _build_iteration(rows[0]) if rows else None

    def _select_attempts(self, condition: str, parameter: str) -> list[AttemptRecord]:
        clause = f"_attempts JOIN records USING (id) WHERE {condition} AND id NOT {AMONG}"
        bodies = self._database.bodies(f"{clause} ORDER BY id", parameter, self._hidden_attempts)
        return [AttemptRecord.from_json(body) for body in bodies]


def _build_iteration(row: Row) -> Iteration:
    return {
        "id": row["id"],
        "short_id": row["id"][:SHORT_ID],
        "skill_version": row["version"],
        "complete": row["finished"] == row["cases"],
        "deterministic": bool(row["deterministic"]),
        "imported": row["kept_number"] is not None,
        "suite": row["suite"],
        "number": row["number"],
        "notes": row["notes"],
        "subject": row["subject"],
        "judge": row["judge"],
        "time": row["time"],
        "author": row["author"],
        "branch": row["branch"],
        "cases": row["cases"],
        "finished": row["finished"],
        "errors": row["errors"],
        "cases_passed": row["cases_passed"],
        "assertions_passed": row["assertions_passed"],
        "assertions_total": row["assertions_total"],
        "pass_rate": row["pass_rate"],
        "case_pass_rate": row["case_pass_rate"],
        "baseline_pass_rate": row["baseline_pass_rate"],
        "avg_tokens": row["avg_tokens"],
        "tokens": row["tokens"],
        "cost": row["cost"],
        "judge_tokens": row["judge_tokens"],
        "judge_cost": row["judge_cost"],
        "duration_ms": row["duration_ms"],
    }


def _build_attempt(row: Row) -> Attempt:
    results = json.loads(row["results"])
    for result in results:
        result["pass_rate"] = None if result["passed"] is None else float(result["passed"])
    return {
        "baseline": bool(row["baseline"]),
        "repeat": row["repeat"],
        "status": row["status"],
        "assertion_results": results,
        "duration_ms": row["duration_ms"],
        "token_count": row["tokens"],
        "cost": row["cost"],
        "judge_tokens": row["judge_tokens"],
        "judge_cost": row["judge_cost"],
        "transcript_ref": row["transcript"],
        "error": row["error"],
    }


def _build_comment(row: Row) -> Comment:
    verdict: Literal["pass", "fail"] | None = None
    if row["passed"] is not None:
        verdict = "pass" if row["passed"] else "fail"
    return {
        "id": row["id"],
        "run": row["run_id"],
        "author": row["author"],
        "time": row["time"],
        "comment": row["comment"],
        "assertion": row["text"],
        "verdict": verdict,
    }


def _build_run(row: Row) -> Run:
    return {
        "run_id": row["id"],
        "case": row["case_id"],
        "category": row["category"],
        "prompt": row["prompt"],
        "definition": row["definition"],
        "question": row["question"],
        "status": row["status"],
        "pass_rate": row["pass_rate"],
        "baseline_pass_rate": row["baseline_pass_rate"],
        "repeats": row["repeats"],
        "assertions_total": row["assertions_total"],
        "assertion_results": json.loads(row["results"]),
        "duration_ms": row["duration_ms"],
        "token_count": row["tokens"],
        "cost": row["cost"],
        "judge_tokens": row["judge_tokens"],
        "judge_cost": row["judge_cost"],
        "transcript_ref": row["transcript"],
        "error": row["error"],
    }
