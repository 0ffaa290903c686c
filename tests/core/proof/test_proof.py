import json
from collections import Counter
from pathlib import Path

import pytest

from syncd.core.definitions.paths.build import build_path
from syncd.core.proof.prover import prove
from tests.core.proof import brute_force
from tests.core.proof.random_paths import random_path

BLOCKS = ("unmet-requirement", "broken-invariant")
NO_EXIT = ("no-exit",)
NOT_PROVED = ("not-proved", None)


def prove_document(path, directives, **options):
    return prove(build_path("p", path, directives), **options)


def as_findings(problems):
    """Put problems in the form that `brute_force.find_all` returns."""
    findings = {}
    for problem in problems:
        if problem.code in ("never-applies", "no-exit"):
            finding = (problem.code,)
        else:
            branch_index = problem.pointer[3:4]
            finding = (problem.code, problem.step, *branch_index)
        findings[finding] = len(problem.trace) - 1 if problem.trace else None
    return findings


@pytest.mark.parametrize("first", range(0, 1200, 300))
def test_the_proof_equals_a_search_of_every_state(first):
    seen = Counter()
    for seed in range(first, first + 300):
        path, directives = random_path(seed)
        expected = brute_force.find_all(path, directives)
        problems = prove_document(path, directives)
        found = as_findings(problems)
        if NO_EXIT in found.keys() & expected.keys():
            assert problems[0].step in expected[NO_EXIT], (seed, path, directives)
            found[NO_EXIT] = expected[NO_EXIT]
        assert found == expected, (seed, path, directives)
        seen.update([finding[0] for finding in expected] or ["nothing"])
    assert len(seen) == 8, f"the generator must produce every kind of finding: {seen}"


def set_options(values):
    return [
        word for key, value in values.items() for word in ("--set", f"{key}={json.dumps(value)}")
    ]


def write_random_path(repo, seed):
    path, directives = random_path(seed)
    for name, directive in directives.items():
        repo.write({f"directives/{name}-{seed}.yaml": directive})
    steps = [step | {"directive": f"{step['id']}-{seed}"} for step in path["steps"]]
    repo.write({f"paths/p{seed}.yaml": path | {"steps": steps}})


def replay(repo, diagnostic, project):
    """Walk a diagnostic's trace, and return where the walk then is."""
    in_project = ("--project", project)
    path = Path(diagnostic["file"]).stem
    repo.syncd("start", path, *set_options(diagnostic["start_state"]), *in_project)
    for event in diagnostic["trace"]:
        if event["event"] == "wait":
            assert repo.syncd("next", *in_project)["status"] == "waiting"
            repo.change_state(event["set"], event["unset"], project)
        elif event["event"] not in ("unmet", "arrive"):
            outcome = ("--outcome", event["event"])
            repo.syncd("done", event["step"], *outcome, *set_options(event["set"]), *in_project)
    return repo.syncd("next", *in_project)


@pytest.mark.parametrize("first", [0, 150])
def test_every_trace_replayed_as_a_real_walk_blocks_where_it_says(repo, first):
    for seed in range(first, first + 150):
        write_random_path(repo, seed)
    repo.commit()
    blocks = [diagnostic for diagnostic in repo.diagnostics() if diagnostic["code"] in BLOCKS]
    for number, block in enumerate(blocks):
        reply = replay(repo, block, f"replay-{number}")
        assert reply["status"] == "blocked", block
        assert reply["step"] == block["step"], block
        assert ("invariant" in reply["why"]) == (block["code"] == "broken-invariant")
    replayed = {event["event"] for block in blocks for event in block["trace"]}
    assert replayed >= {"success", "failure", "wait"}


def test_an_error_shows_how_a_walk_gets_there(repo):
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
DIRECTIVE_FILES = {
    f"directives/{name}.yaml": fields | {"description": name} for name, fields in DIRECTIVES.items()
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
    repo.write(DIRECTIVE_FILES | {"paths/p.yaml": path})
    (only,) = repo.diagnostics()
    assert only["code"] == code
    assert hint in only["hint"]
    assert repo.run("check").code == {"error": 1, "warning": 0}[only["severity"]]


def test_past_its_budget_the_proof_warns_rather_than_guesses():
    outcomes = Counter()
    for seed in range(60):
        path, directives = random_path(seed)
        whole = as_findings(prove_document(path, directives))
        for nodes in (5, 20, 40, 80, 160):
            partial = as_findings(prove_document(path, directives, nodes=nodes))
            if NOT_PROVED in partial:
                outcomes["gave up"] += 1
                assert partial.keys() - {NOT_PROVED} <= whole.keys()
            else:
                outcomes["finished"] += 1
                assert partial.keys() == whole.keys()
    assert min(outcomes["gave up"], outcomes["finished"]) > 20


@pytest.fixture
def spoiled(hooked):
    """A path that was sound, and an uncommitted change to a directive that leaves it blocked."""
    hooked.commit(DIRECTIVE_FILES | {"paths/p.yaml": "steps: [make, need]\n"})
    assert hooked.diagnostics() == []
    hooked.write({"directives/make.yaml": "description: No longer makes anything\n"})
    return hooked


def test_the_hook_proves_the_paths_of_a_changed_directive_again(spoiled):
    assert "error[unmet-requirement]" in spoiled.try_git("commit", "-am", "Try").err


def test_a_path_that_fails_the_proof_is_still_served(spoiled):
    spoiled.commit()
    assert spoiled.column("select code from diagnostics") == ["unmet-requirement"]
    assert spoiled.syncd("start")["step"] == "make"
