"""A run takes a contract that names a path through that walk, and hands it in."""

import json

from tests.agents.driver.agents import list_outcomes, needs_file

RESULT = "syncd-run/job"
RED = {"id": "red", "directive": "d", "edits": ["tests/**"]}
GREEN = {"id": "green", "directive": "d", "edits": ["src/**"]}
NAME = 'name=$(basename "$PWD"); mkdir -p src tests; '


def contract(name, *depends_on):
    return {
        "id": name,
        "description": f"Make {name}.",
        "path": "tdd",
        "depends_on": list(depends_on),
        "acceptance_criteria": needs_file(f"src/{name}"),
    }


def define(scene, *contracts, steps=(RED, GREEN), **scripts):
    files = {"directives/d.yaml": "description: D\n", "paths/tdd.yaml": {"steps": list(steps)}}
    scene.define({"contracts": list(contracts)}, files)
    usual = {
        "red": NAME + "echo $name > tests/$name; report",
        "green": NAME + "echo $name > src/$name; report",
    }
    scene.script(**usual | scripts)


def list_made(repo):
    return repo.git("diff", "--name-only", "HEAD", RESULT).split()


def test_walks_of_a_run_cover_the_merged_work(scene):
    repo = scene.repo
    define(scene, contract("a"), contract("b"), contract("c", "a", "b"))
    config = json.loads(repo.git("show", "HEAD:.syncd.yaml"))
    repo.commit({".syncd.yaml": config | {"require": [{"files": ["src/**"], "paths": ["tdd"]}]}})
    repo.git("checkout", "-qb", "topic")
    scene.run("--jobs", "2")
    repo.git("merge", "-q", RESULT)
    assert repo.run("review").code == 0
    repo.commit({"src/c": "By hand\n"})
    assert repo.run("review").code == 1


def test_each_step_is_told_the_contract(scene):
    define(scene, contract("a"))
    run = scene.run()["run"]
    assert list_outcomes(run) == [("job/a/red", "success"), ("job/a/green", "success")]
    assert ["Make a." in prompt for prompt in scene.prompts()] == [True, True]


def test_what_no_step_made_is_not_handed_in(scene):
    green = NAME + "echo a > src/a; echo > stray; report; echo late > src/a"
    define(scene, contract("a"), green=green)
    scene.run()
    assert list_made(scene.repo) == ["src/a", "tests/a"]
    assert scene.repo.git("show", f"{RESULT}:src/a") == "a"


def test_rework_walks_again_with_the_gates_verdict(scene):
    define(scene, contract("a"), green=NAME + '[ "$try" = 1 ] || echo a > src/a; report')
    scene.run()
    assert "Why the contract failed its gate" in scene.prompts("red")[1]


def test_walk_that_waits_is_taken_up_by_the_next_run(scene):
    define(scene, contract("a"), steps=(RED, GREEN | {"waits_for": "approved"}))
    assert scene.stops()["ending"] == "waiting"
    [walk] = scene.repo.syncd("sql", "select project_id from walks")
    scene.repo.syncd("state", "set", "approved=true", "--project", walk["project_id"])
    assert list_outcomes(scene.run()["run"]) == [("job/a/green", "success")]
    assert list_made(scene.repo) == ["src/a", "tests/a"]


def test_escalated_walk_lets_other_contracts_go_on(scene):
    red = NAME + "[ $name = a ] || report"
    define(scene, contract("a"), contract("b"), steps=(RED | {"max_retries": 0}, GREEN), red=red)
    run = scene.stops()
    assert run["ending"] == "escalated"
    assert list_outcomes(run)[-1] == ("job/b/green", "success")


def test_stopped_chain_begins_no_further_step(scene):
    stop = f"SYNCD_RUN= syncd -C {scene.repo.path} stop --project job; "
    define(scene, contract("a"), red=stop + "report")
    run = scene.stops()
    assert (run["ending"], list_outcomes(run)) == ("stopped", [("job/a/red", "success")])


def test_run_that_ends_after_the_last_step_leaves_only_the_hand_in(scene):
    green = NAME + "echo a > src/a; echo > stray; report; spend 2"
    define(scene, contract("a"), steps=(GREEN,), green=green)
    assert scene.stops("--max-cost", "1")["ending"] == "max-cost"
    assert scene.run()["run"]["conversations"] == []
    assert list_made(scene.repo) == ["src/a"]


def test_step_cannot_hand_the_contract_in(scene):
    red = 'syncd done job/a --json > "$seen/reply"; report'
    define(scene, contract("a"), red=red)
    scene.run()
    assert scene.read_reply("reply")["error"]["code"] == "not-assigned"
