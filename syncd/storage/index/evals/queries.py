"""Questions about iterations, runs, attempts and feedback."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, cast

from syncd.base.replies.evals import Comment, Iteration, Run
from syncd.storage.index.database import AMONG, Database
from syncd.storage.index.evals.tables import SHORT_ID

Record = dict[str, Any]

_FIGURES = (
    *(
        "suite",
        "number",
        "notes",
        "subject",
        "judge",
        "time",
        "author",
        "branch",
        "cases",
        "finished",
        "errors",
    ),
    *(
        "cases_passed",
        "assertions_passed",
        "assertions_total",
        "pass_rate",
        "case_pass_rate",
        "baseline_pass_rate",
    ),
    "avg_tokens",
)


class Logbook:
    def __init__(self, database: Database) -> None:
        self._database = database

    def suites(self) -> list[str]:
        return [
            row[0]
            for row in self._database.rows("SELECT DISTINCT suite FROM _iterations ORDER BY suite")
        ]

    def iterations(self, suite: str) -> list[Iteration]:
        return self._iterations("suite = ? ORDER BY number", suite)

    def iteration(self, name: str) -> Iteration | None:
        return next(iter(self._iterations("id = ?", name)), None)

    def current(self, content: str) -> Iteration | None:
        """The latest iteration of this content. There are several only after --force."""
        return next(
            iter(self._iterations("content = ? ORDER BY number DESC LIMIT 1", content)), None
        )

    def lineage(self, iteration: Iteration, replaced: str | None = None) -> Iterator[Iteration]:
        """It, and then what each was made from. Where that is not known, the one before by number stands in."""
        rest = {one["id"]: one for one in reversed(self.iterations(iteration["suite"]))}
        found: Iteration | None = iteration
        while found:
            yield found
            rest.pop(found["id"], None)
            number = found["number"]
            earlier = (one for one in rest.values() if one["number"] < number)
            found = rest.get(self._parent(found, replaced)) or next(earlier, None)
            replaced = None

    def _parent(self, iteration: Iteration, replaced: str | None) -> str:
        """Content that has come back was made from what it `replaced`, whatever its record says."""
        return (
            replaced
            or self._database.value("SELECT parent FROM _iterations WHERE id = ?", iteration["id"])
            or ""
        )

    def before(self, iteration: Iteration, replaced: str | None = None) -> Iteration | None:
        """The complete one that it was made from. Failing that the last by number, which may be another branch's."""
        parent = self._parent(iteration, replaced)
        clause = "suite = ? AND (number < ? OR id = ?3) AND finished = cases ORDER BY id IS ?3 DESC, number DESC LIMIT 1"
        return next(
            iter(self._iterations(clause, iteration["suite"], iteration["number"], parent)), None
        )

    def last_edit_of(self, suite: str, commit: str | None) -> Iteration | None:
        """The latest iteration of a work tree that differed from this commit."""
        clause = "suite = ? AND version = ? ORDER BY number DESC LIMIT 1"
        return next(iter(self._iterations(clause, suite, f"{commit}-dirty")), None)

    def snapshot_name(self, iteration: str) -> str:
        return str(self._database.value("SELECT snapshot FROM _iterations WHERE id = ?", iteration))

    def forced_snapshots(self, unforced: str) -> list[str]:
        """Those that differ from this snapshot only in that outputs were forced."""
        sql = "SELECT DISTINCT snapshot FROM _iteration_records WHERE unforced_snapshot = ?"
        return [row[0] for row in self._database.rows(sql, unforced)]

    def records_of(self, start: str) -> dict[str, str]:
        """The id of each record of an iteration whose own id starts so, with that id."""
        sql = "SELECT id, iteration FROM _iteration_records WHERE substr(iteration, 1, length(?1)) = ?1"
        return dict(self._database.rows(sql, start))

    def runs(self, iteration: str) -> list[Run]:
        """One for every case, also those that have not run."""
        sql = """SELECT r.*, w.prompt FROM _runs r JOIN _wordings w ON w.id = r.wording
            WHERE iteration = ? ORDER BY position"""
        return [_run(row) for row in self._database.rows(sql, iteration)]

    def passing(self, suite: str, run: Run) -> list[int]:
        """The numbers of the iterations in which the same test passes."""
        sql = """SELECT DISTINCT number FROM _runs r JOIN _iterations i ON i.id = r.iteration
            WHERE i.suite = ? AND coalesce(r.definition = ?, r.case_id = ?) AND status = 'passed' ORDER BY number"""
        return [row[0] for row in self._database.rows(sql, suite, run["definition"], run["case"])]

    def first_of(self, content: str) -> Iteration | None:
        """The first complete iteration of this content."""
        return next(
            iter(
                self._iterations(
                    "content = ? AND finished = cases ORDER BY number LIMIT 1", content
                )
            ),
            None,
        )

    def rounds(self, iteration: str) -> dict[str, str]:
        """The round that each grading hash has in this iteration."""
        rows = self._database.rows("SELECT slot FROM _slots WHERE iteration = ?", iteration)
        return dict(row[0].rsplit("/", 1) for row in rows)

    def latest_rounds(self, generations: Iterable[str]) -> dict[str, str]:
        """For each generation hash, the round whose first output is the newest."""
        sql = f"""SELECT generation, round FROM _attempts WHERE generation {AMONG} AND output IS NOT NULL
            GROUP BY generation, round ORDER BY min(id)"""
        return dict(self._database.rows(sql, json.dumps(list(generations))))

    def graded(self, slots: Iterable[str]) -> set[str]:
        sql = f"SELECT slot FROM _attempts WHERE slot {AMONG} AND status != 'error'"
        return {row[0] for row in self._database.rows(sql, json.dumps(list(slots)))}

    def attempts_at(self, generations: Iterable[str]) -> list[Record]:
        """Oldest first, as they were recorded."""
        clause = f"_attempts JOIN records USING (id) WHERE generation {AMONG} ORDER BY id"
        return self._database.bodies(clause, json.dumps(list(generations)))

    def attempts_of(self, run: str) -> list[Record]:
        """As they were recorded, each with its `baseline` and `repeat` in this run."""
        sql = """SELECT body, baseline, repeat FROM _slots s JOIN records r ON r.id = s.attempt
            WHERE run_id = ? ORDER BY baseline, repeat"""
        rows = self._database.rows(sql, run)
        return [json.loads(row[0]) | {"baseline": bool(row[1]), "repeat": row[2]} for row in rows]

    def feedback(self, suite: str) -> list[tuple[str, str, Comment]]:
        """Oldest first, each after the iteration and the case that it is on."""
        sql = """SELECT f.id, f.run_id, r.author, r.time, f.comment, f.text, f.passed, u.iteration, u.case_id
            FROM _feedback f JOIN records r USING (id) JOIN _runs u ON u.id = f.run_id
            JOIN _iterations i ON i.id = u.iteration WHERE i.suite = ? ORDER BY f.id"""
        return [
            (
                row["iteration"],
                row["case_id"],
                Comment(
                    id=row["id"],
                    run=row["run_id"],
                    author=row["author"],
                    time=row["time"],
                    comment=row["comment"],
                    assertion=row["text"],
                    verdict=None if row["passed"] is None else "pass" if row["passed"] else "fail",
                ),
            )
            for row in self._database.rows(sql, suite)
        ]

    def labels(self) -> list[Record]:
        """Feedback that gives a verdict, oldest first."""
        return self._database.bodies(
            "_feedback JOIN records USING (id) WHERE output IS NOT NULL ORDER BY id"
        )

    def gradings_of(self, output: str) -> list[Record]:
        return self._database.bodies(
            "_attempts JOIN records USING (id) WHERE output = ? ORDER BY id", output
        )

    def _iterations(self, clause: str, *parameters: object) -> list[Iteration]:
        return [
            _iteration(row)
            for row in self._database.rows(f"SELECT * FROM _iterations WHERE {clause}", *parameters)
        ]


def _iteration(row: Any) -> Iteration:
    derived = {
        "id": row["id"],
        "short_id": row["id"][:SHORT_ID],
        "skill_version": row["version"],
        "complete": row["finished"] == row["cases"],
        "deterministic": bool(row["deterministic"]),
        "imported": row["kept_number"] is not None,
    }
    return cast(Iteration, derived | {key: row[key] for key in _FIGURES})


def _run(row: Any) -> Run:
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
        "assertions_total": row["assertions_total"],
        "assertion_results": json.loads(row["results"]),
        "duration_ms": row["duration_ms"],
        "token_count": row["tokens"],
        "transcript_ref": row["transcript"],
        "error": row["error"],
    }
