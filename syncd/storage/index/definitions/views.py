"""The public views of helpers and cases. They read git's history or both indexes, so each query makes them anew."""

TIMES = "file_time(file, 0) AS created_at, file_time(file, 1) AS updated_at"

VIEWS = {
    "helper_functions": f"SELECT *, implementation_status AS status, {TIMES} FROM _helper_functions",
    "directive_helpers": f"SELECT *, {TIMES} FROM _directive_helpers",
    "evals": "SELECT eval_id, suite, case_id, category, prompt, expected_output, assertions, 0 AS removed FROM _cases "
    "UNION ALL SELECT eval_id, suite, case_id, category, prompt, expected_output, assertions, 1 FROM _recorded_cases "
    "WHERE eval_id NOT IN (SELECT eval_id FROM _cases)",
}
