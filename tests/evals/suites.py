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
    """As the file of the suite `s`, for `Repo.write`."""
    return {
        "evals/s.yaml": {
            "directives": ["d"],
            "subject": {"model": "subject"},
            "cases": list(cases),
            **more,
        }
    }


def directive(instructions):
    return {"directives/d.yaml": {"description": "Under test", "instructions": instructions}}


def python(code, *arguments):
    return [sys.executable, "-c", code, *arguments]


def evaluate(repo, *options, code=0):
    return repo.syncd("eval", "s", *options, code=code)["suites"][0]


def statuses(result):
    return {run["case"]: run["status"] for run in result["runs"]}


def verdicts(result):
    return [one["passed"] for one in result["runs"][0]["assertion_results"]]


def stale(repo, *options):
    return {
        one["case"]: (one["action"], one["why"])
        for one in evaluate(repo, "--dry-run", *options)["stale"]
    }
