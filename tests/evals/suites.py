"""Suites for tests, and what to read back from them."""

import sys


def case(name, *assertions, **more):
    return {
        "id": name,
        "prompt": f"say {name}",
        "assertions": list(assertions) or [{"contains": name}],
        **more,
    }


def suite(*cases, **more):
    """Return the file of the suite `s`, for `Repo.write`."""
    document = {"directives": ["d"], "subject": {"model": "subject"}, "cases": list(cases), **more}
    return {"evals/s.yaml": document}


def directive(instructions):
    return {"directives/d.yaml": {"description": "Under test", "instructions": instructions}}


def python(code, *arguments):
    return [sys.executable, "-c", code, *arguments]


def evaluate(repo, *options, code=0):
    return repo.syncd("eval", "s", *options, code=code)["suites"][0]


def statuses(result):
    return {run["case"]: run["status"] for run in result["runs"]}


def verdicts(result):
    """Return the first run's verdict on each assertion."""
    return [verdict["passed"] for verdict in result["runs"][0]["assertion_results"]]


def stale(repo, *options):
    """Return what a dry run would do with each stale case, and why."""
    result = evaluate(repo, "--dry-run", *options)
    return {planned["case"]: (planned["action"], planned["why"]) for planned in result["stale"]}


# The path `p`, for suites whose subject is a path.
PATH_FILES = {
    "directives/make.yaml": "description: Make\nreports_state: {more: boolean}\n",
    "directives/ship.yaml": "description: Ship\nproduces_state: {shipped: true}\n",
    "paths/p.yaml": """
        applies_when: ready
        steps:
          - {directive: make, branches: [{when: more, next: make}], max_retries: 1}
          - {directive: ship, waits_for: approved}
    """,
}
