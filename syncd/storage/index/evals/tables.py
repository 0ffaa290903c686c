"""The logbook's tables in the records index.

Records hold only ids. Iterations' numbers and runs are worked out from them, in aggregate.py,
when backlog.py is asked for them.
"""

from syncd.storage.index.database import Table

SHORT_ID = 8

TABLES = {
    # Lists of the attempts' and snapshots' files that records/skim.py has left unread.
    "_unread_files": Table("first files"),
    # The logbook's records and snapshots that the tables below do not reflect yet.
    "_record_backlog": Table("id"),
    "_snapshot_backlog": Table("name"),
    "_iteration_records": Table(
        "id iteration snapshot unforced_snapshot confirmed_against",
        ("iteration", "snapshot", "confirmed_against"),
    ),
    "_attempts": Table(
        "id generation round slot output iteration status passed:INTEGER total:INTEGER results "
        "error transcript duration_ms:INTEGER input_tokens:INTEGER output_tokens:INTEGER "
        "tokens:INTEGER cost:FLOAT is_judged:INTEGER judge_input_tokens:INTEGER "
        "judge_output_tokens:INTEGER judge_tokens:INTEGER judge_cost:FLOAT rules:INTEGER withdraws",
        ("generation", "slot", "output"),
    ),
    "_feedback": Table(
        "id run_id suite comment output assertion text passed:INTEGER",
        ("run_id", "output"),
    ),
    "_iterations": Table(
        "id suite number:INTEGER kept_number:INTEGER content parent snapshot first time author "
        "branch version notes deterministic:INTEGER subject judge cases:INTEGER finished:INTEGER "
        "errors:INTEGER pass_rate:FLOAT case_pass_rate:FLOAT baseline_pass_rate:FLOAT "
        "cases_passed:INTEGER assertions_passed:INTEGER assertions_total:INTEGER avg_tokens:FLOAT "
        "tokens:INTEGER cost:FLOAT judge_tokens:INTEGER judge_cost:FLOAT duration_ms:INTEGER "
        "prices",
        ("suite number", "content"),
    ),
    "_runs": Table(
        "id iteration position:INTEGER eval_id case_id category definition question wording "
        "status passed:INTEGER pass_rate:FLOAT baseline_pass_rate:FLOAT assertions_passed:INTEGER "
        "assertions_total:INTEGER results verdicts duration_ms:INTEGER tokens:INTEGER transcript "
        "error repeats:INTEGER cost:FLOAT judge_tokens:INTEGER judge_cost:FLOAT",
        ("iteration position", "eval_id"),
    ),
    # A case's text, stored once for all the iterations that have it.
    "_wordings": Table("id prompt expected_output assertions"),
    "_slots": Table(
        "id iteration run_id baseline:INTEGER repeat:INTEGER slot attempt cost:FLOAT "
        "judge_cost:FLOAT",
        ("iteration", "slot", "run_id"),
    ),
}

_ITERATIONS = f"""
SELECT number AS iteration_id, suite, substr(id, 1, {SHORT_ID}) AS short_id,
  version AS skill_version, pass_rate, case_pass_rate, baseline_pass_rate, avg_tokens, notes,
  cases, cases_passed, assertions_passed, assertions_total, errors, finished = cases AS complete,
  kept_number IS NOT NULL AS imported, deterministic, subject, judge, time, author, branch,
  tokens, cost, judge_tokens, judge_cost, duration_ms
FROM _iterations"""

_RUNS = """
SELECT r.id AS run_id, i.suite, r.eval_id, i.number AS iteration_id, r.category, r.status,
  r.passed, r.pass_rate, r.baseline_pass_rate, r.results AS assertion_results, r.verdicts,
  r.duration_ms, r.tokens AS token_count, r.transcript AS transcript_ref, r.error,
  r.cost, r.judge_tokens, r.judge_cost
FROM _runs r
JOIN _iterations i ON i.id = r.iteration
WHERE r.status != 'pending'"""

_ATTEMPTS = """
SELECT a.id AS attempt_id, s.run_id, i.suite, r.eval_id, i.number AS iteration_id,
  s.baseline, s.repeat, a.status,
  CASE WHEN a.status != 'error' THEN 1.0 * a.passed / a.total END AS pass_rate,
  a.results AS assertion_results, a.duration_ms, a.input_tokens, a.output_tokens,
  a.tokens AS token_count, a.judge_tokens, a.transcript AS transcript_ref, a.error,
  a.iteration != s.iteration AS carried_over, s.cost, s.judge_cost
FROM _slots s
JOIN _attempts a ON a.id = s.attempt
JOIN _runs r ON r.id = s.run_id
JOIN _iterations i ON i.id = s.iteration"""

_FEEDBACK = """
SELECT row_number() OVER (ORDER BY f.id) AS feedback_id, f.run_id, f.suite, r.author, f.comment,
  r.time AS timestamp, f.text AS assertion,
  CASE f.passed WHEN 1 THEN 'pass' WHEN 0 THEN 'fail' END AS verdict, f.id AS record_id
FROM _feedback f
JOIN records r USING (id)"""

# SQLite takes the bare columns of a query with one max() from the row that has it. A history with
# another subject, SUITE+NAME, has no cases of its own.
_RECORDED_CASES = """
SELECT r.eval_id, i.suite, r.case_id, r.category, w.prompt, w.expected_output, w.assertions,
  max(i.number) AS last
FROM _runs r
JOIN _iterations i ON i.id = r.iteration
JOIN _wordings w ON w.id = r.wording
WHERE instr(i.suite, '+') = 0
GROUP BY r.eval_id"""

VIEWS = {
    "iterations": _ITERATIONS,
    "runs": _RUNS,
    "attempts": _ATTEMPTS,
    "feedback": _FEEDBACK,
    "_recorded_cases": _RECORDED_CASES,
}


def run_id(suite: str, case: str, iteration: str) -> str:
    return f"{suite}/{case}@{iteration[:SHORT_ID]}"


def slot_id(grading: str, round_id: str) -> str:
    """Name the slot of an attempt, which fills every place with that slot in any iteration."""
    return f"{grading}/{round_id}"
