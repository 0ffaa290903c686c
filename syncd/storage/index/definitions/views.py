"""The public views of helpers and cases.

They read git's history or both indexes, so each query makes them anew.
"""

from syncd.storage.index.file_times import FILE_TIMES

_HELPER_FUNCTIONS = f"""
SELECT *, implementation_status AS status, {FILE_TIMES} FROM _helper_functions"""

_EVALS = """
SELECT eval_id, suite, case_id, category, prompt, expected_output, assertions, 0 AS removed
FROM _cases
UNION ALL
SELECT eval_id, suite, case_id, category, prompt, expected_output, assertions, 1
FROM _recorded_cases WHERE eval_id NOT IN (SELECT eval_id FROM _cases)"""

VIEWS = {
    "helper_functions": _HELPER_FUNCTIONS,
    "directive_helpers": f"SELECT *, {FILE_TIMES} FROM _directive_helpers",
    "evals": _EVALS,
}
