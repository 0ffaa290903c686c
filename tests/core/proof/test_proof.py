import json
from collections import Counter

import pytest

from syncd.core.definitions.paths.build import build_path
from syncd.core.proof.prover import prove
from tests.core.proof import brute_force
from tests.core.proof.random_paths import random_path

BLOCKS = ("unmet-requirement", "broken-invariant")


def proved(path, directives, **options):
    return prove(build_path("p", path, directives), **options)


def as_findings(problems):
    def name(problem):
        if problem.code in ("never-applies", "no-exit"):
            return (problem.code,)
        return (problem.code, problem.step, *problem.pointer[3:4])

    return {name(problem): problem.trace and len(problem.trace) - 1 for problem in problems}


@pytest.mark.parametrize("first", range(0, 1200, 300))
def test_the_proof_equals_a_search_of_every_state(first):
    seen = Counter()
    for seed in range(first, first + 300):
        path, directives = random_path(seed)
        expected = brute_force.findings(path, directives)
        problems = proved(path, directives)
        found = as_findings(problems)
        if ("no-exit",) in found.keys() & expected.keys():
            assert problems[0].step in expected["no-exit",], (seed, path, directives)
            found["no-exit",] = expected["no-exit",]
        assert found == expected, (seed, path, directives)
        seen.update([finding[0] for finding in expected] or ["nothing"])
    assert len(seen) == 8, f"the generator must produce every kind of finding: {seen}"


def pairs(values):
    return [f"{key}={json.dumps(value)}" for key, value in values.items()]


def options(values):
    return [word for pair in pairs(values) for word in ("--set", pair)]


@pytest.mark.parametrize("first", [0, 150])
def test_every_trace_replayed_as_a_real_walk_blocks_where_it_says(repo, first):
    for seed in range(first, first + 150):
        path, directives = random_path(seed)
        repo.write(
            {f"directives/{name}-{seed}.yaml": directive for name, directive in directives.items()}
        )
        steps = [step | {"directive": f"{step['id']}-{seed}"} for step in path["steps"]]
        repo.write({f"paths/p{seed}.yaml": path | {"steps": steps}})
    repo.commit()
    blocks = [found for found in repo.diagnostics() if found["code"] in BLOCKS]
    for number, found in enumerate(blocks):
        project = ("--project", f"replay-{number}")
        repo.syncd("start", found["file"][6:-5], *options(found["start_state"]), *project)
        for event in found["trace"]:
            if event["event"] == "wait":
                assert repo.syncd("next", *project)["status"] == "waiting"
                repo.change_state(event["set"], event["unset"], project[1])
            elif event["event"] not in ("unmet", "arrive"):
                repo.syncd(
                    "done",
                    event["step"],
                    "--outcome",
                    event["event"],
                    *options(event["set"]),
                    *project,
                )
        reply = repo.syncd("next", *project)
        assert (reply["status"], reply["step"]) == ("blocked", found["step"]), found
        assert ("invariant" in reply["why"]) == (found["code"] == "broken-invariant")
    assert {event["event"] for found in blocks for event in found["trace"]} >= {
        "success",
        "failure",
        "wait",
    }


def test_an_error_shows_a_start_state_a_trace_and_a_hint(repo):
    repo.write(
        {
            "directives/write_fix.yaml": "description: Fix\ninvalidates_state: [tests.green]\n",
            "directives/run_tests.yaml": "description: Test\nproduces_state: {tests.green: true}\n",
            "directives/open_pull_request.yaml": "description: Open\nrequires_state: tests.green\n",
            "paths/fix_bug.yaml": """
                applies_when: {bug.count: {gt: 0}}
                steps:
                  - write_fix
                  - {directive: run_tests, required: false}
                  - open_pull_request
                  - {id: again, directive: open_pull_request}
            """,
        }
    )
    assert repo.run("check")[:2] == (
        1,
        "paths/fix_bug.yaml:5:5: error[unmet-requirement]: "
        "open_pull_request can be reached without tests.green == true\n"
        "  |\n"
        "5 |   - open_pull_request\n"
        "  |     ^^^^^^^^^^^^^^^^^\n"
        "  = start: bug.count=1\n"
        "  = trace: write_fix succeeds -> run_tests fails -> open_pull_request\n"
        "  = help: run_tests is optional, so a failure or a skip moves on; make it required\n\n",
    )


DIRECTIVES = {
    "plain": {},
    "make": {"produces_state": {"ok": True}},
    "spoil": {"produces_state": {"ok": False}},
    "drop": {"invalidates_state": ["ok"]},
    "ask": {"reports_state": {"ok": "boolean"}},
    "count": {"reports_state": {"n": "count"}},
    "need": {"requires_state": "ok"},
}


@pytest.mark.parametrize(
    ("path", "code", "hint"),
    [
        ({"steps": ["need"]}, "unmet-requirement", "no earlier step sets ok"),
        ({"steps": ["need", "make"]}, "unmet-requirement", "without passing make"),
        ({"steps": ["make", "drop", "need"]}, "unmet-requirement", "drop removes ok"),
        ({"steps": ["make", "spoil", "need"]}, "unmet-requirement", "spoil sets ok to false"),
        ({"steps": ["ask", "need"]}, "unmet-requirement", "ask may report ok=false"),
        (
            {"steps": [{"directive": "make", "next_on_failure": "need"}, "need"]},
            "unmet-requirement",
            "a failure of make",
        ),
        (
            {"steps": [{"directive": "need", "waits_for": "ok or b"}]},
            "unmet-requirement",
            "narrow its",
        ),
        ({"invariant": "ok", "steps": ["drop", "plain"]}, "broken-invariant", "drop removes ok"),
        ({"applies_when": "n > 1 and n < 1", "steps": ["plain"]}, "never-applies", "contradict"),
        (
            {"applies_when": "n == 1", "invariant": "n == true", "steps": ["plain"]},
            "never-applies",
            "loosen",
        ),
        (
            {"steps": [{"directive": "plain", "waits_for": "a and not a"}]},
            "no-exit",
            "waits_for of plain",
        ),
        (
            {
                "steps": [
                    "ask",
                    {"directive": "plain", "branches": [{"when": "ok", "next": "plain"}]},
                ]
            },
            "no-exit",
            "round plain",
        ),
        (
            {"steps": [{"directive": "plain", "next_on_success": "end"}, "make"]},
            "unreachable-step",
            "remove it",
        ),
        (
            {"steps": ["drop", {"directive": "need", "required": False}]},
            "never-runs",
            "earlier step",
        ),
        (
            {
                "steps": [
                    {"directive": "count", "branches": [{"when": "n > 0 and n < 1", "next": "end"}]}
                ]
            },
            "dead-branch",
            "never holds",
        ),
        (
            {"steps": [{"directive": "ask", "branches": [{"when": "okk", "next": "end"}]}]},
            "unknown-key",
            "`ok`",
        ),
    ],
)
def test_each_mistake_gives_one_finding_that_names_its_cause(repo, path, code, hint):
    repo.write(
        {f"directives/{name}.yaml": one | {"description": name} for name, one in DIRECTIVES.items()}
    )
    repo.write({"paths/p.yaml": path})
    (only,) = repo.diagnostics()
    assert (only["code"], hint in only["hint"]) == (code, True), only
    assert repo.run("check").code == (only["severity"] == "error")


def test_past_its_budget_the_proof_warns_and_never_guesses():
    outcomes = Counter()
    for seed in range(60):
        path, directives = random_path(seed)
        whole = as_findings(proved(path, directives))
        for nodes in (5, 20, 40, 80, 160):
            partial = as_findings(proved(path, directives, nodes=nodes))
            gave_up = partial.pop(("not-proved", None), False) is None
            outcomes[gave_up] += 1
            assert partial.keys() <= whole.keys() if gave_up else partial.keys() == whole.keys()
    assert min(outcomes[True], outcomes[False]) > 20


def test_a_change_to_a_directive_proves_its_paths_again_and_the_hook_refuses_it(hooked):
    files = {
        f"directives/{name}.yaml": one | {"description": name} for name, one in DIRECTIVES.items()
    }
    hooked.commit(files | {"paths/p.yaml": "steps: [make, need]\n"})
    assert hooked.diagnostics() == []
    hooked.write({"directives/make.yaml": "description: No longer makes anything\n"})
    assert "error[unmet-requirement]" in hooked.try_git("commit", "-am", "Try").err
    hooked.commit()
    assert hooked.column("select code from diagnostics") == ["unmet-requirement"]
    assert hooked.syncd("start")["step"] == "make"
