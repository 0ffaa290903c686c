"""A review follows a change through the paths that call a path."""

import pytest

from tests.chains.building import criterion
from tests.evals.suites import evaluate
from tests.review.branches import commit_to_base, review

NAMES = ("plan", "red", "green", "ship", "help")
DIRECTIVES = {f"directives/{name}.yaml": {"description": name} for name in NAMES}
LOOP = {"steps": ["red", {"directive": "green", "next_on_failure": "red"}]}
CALL = {"path": "loop"}
CASE = {"id": "c", "assertions": [{"visits": ["work.loop.red", "work.ship"]}]}
NESTED = {
    "paths/loop.yaml": LOOP,
    "paths/work.yaml": {"steps": ["plan", CALL, "ship"]},
    "paths/top.yaml": {"steps": [{"path": "work"}]},
    "evals/s.yaml": {"subject": {"path": "top"}, "cases": [CASE]},
}


@pytest.fixture
def repo(repo):
    repo.git("checkout", "-qb", "topic")
    commit_to_base(repo, DIRECTIVES | NESTED)
    return repo


def work(*steps, **keys):
    return {"paths/work.yaml": {"steps": list(steps), **keys}}


def loop(**keys):
    return {"paths/loop.yaml": LOOP | keys}


def list_weakened(repo):
    reviewed = review(repo)
    assert "broken" not in [change["change"] for change in reviewed["changes"]]
    return [(item["name"], item["text"]) for item in reviewed["weakened"]]


def list_details(repo):
    changes = review(repo)["changes"]
    return {change["name"]: [item["text"] for item in change["details"]] for change in changes}


@pytest.mark.parametrize(
    "files", [loop(max_retries=1), {"directives/red.yaml": {"description": "Other"}}]
)
def test_a_change_affects_the_callers_at_any_depth(repo, files):
    repo.commit(files)
    (change,) = review(repo)["changes"]
    assert {"path:work", "path:top", "suite:s"} <= set(change["affects"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"steps": [{"directive": "red", "required": False}, LOOP["steps"][1]]}),
        ({"applies_when": "not halted"}, {}),
        ({"invariant": "not halted"}, {}),
        ({"steps": [{"directive": "red", "edits": ["tests/"]}]}, {"steps": ["red"]}),
    ],
)
def test_a_weakened_callee_is_told_once(repo, before, after):
    commit_to_base(repo, loop(**before))
    repo.commit(loop(**after))
    assert [name for name, _ in list_weakened(repo)] == ["loop"]


def test_a_caller_that_changes_too_does_not_repeat_its_callee(repo):
    repo.commit(loop(max_retries=9) | work("plan", CALL, "ship", description="New"))
    assert list_details(repo) == {
        "loop": ["max_retries is now 9, not 3"],
        "work": ["description added"],
    }


def test_a_removed_call_is_one_weakening(repo):
    repo.commit(work("plan", "ship"))
    assert list_weakened(repo) == [("work", "step loop, which called loop, is removed")]


def test_a_new_call_is_one_change(repo):
    repo.commit(work("plan", CALL, "ship", CALL | {"id": "again"}))
    assert list_details(repo) == {"work": ["step again is new, after ship, and calls loop"]}


def test_a_failure_route_past_a_call_weakens(repo):
    repo.commit(work("plan", CALL | {"next_on_failure": "ship"}, "ship"))
    assert ("work", "a walk can now complete without loop.red succeeding") in list_weakened(repo)


def test_a_failure_route_that_comes_back_weakens_nothing(repo):
    repo.commit(work("plan", CALL | {"next_on_failure": "plan"}, "ship"))
    assert list_weakened(repo) == []


def test_a_branch_of_a_call_past_a_step_weakens(repo):
    repo.commit(work("plan", CALL | {"branches": [{"when": "late", "next": "end"}]}, "ship"))
    assert [text for _, text in list_weakened(repo)] == [
        "a walk can now complete without ship succeeding"
    ]


def test_a_swapped_callee_that_asks_less_weakens(repo):
    lighter = {"paths/light.yaml": {"steps": ["green"]}}
    repo.commit(lighter | work("plan", {"id": "loop", "path": "light"}, "ship"))
    assert list_weakened(repo) == [("work", "step loop.red is removed")]


CRITERIA = [criterion("c", {"command": ["sh", "c.sh"]})]
GATED = {"directive": "red", "edits": ["tests/"], "acceptance_criteria": CRITERIA}
INLINE = work("plan", GATED, LOOP["steps"][1], "ship", max_retries=1)


def move_steps(**keys):
    inner = {"paths/inner.yaml": {"steps": [GATED, LOOP["steps"][1]], "max_retries": 1} | keys}
    return inner | work("plan", {"path": "inner"}, "ship", max_retries=1)


@pytest.mark.parametrize(("before", "after"), [(INLINE, move_steps()), (move_steps(), INLINE)])
def test_moving_steps_unchanged_weakens_nothing(repo, before, after):
    commit_to_base(repo, before)
    repo.commit(after)
    assert list_weakened(repo) == []


def test_steps_that_move_to_laxer_limits_are_weakened(repo):
    commit_to_base(repo, INLINE)
    repo.commit(move_steps(max_retries=3))
    assert ("work", "step inner.red: max_retries is now 3, not 1") in list_weakened(repo)


@pytest.mark.parametrize("key", ["applies_when", "invariant"])
def test_steps_that_leave_their_paths_condition_behind_are_weakened(repo, key):
    commit_to_base(repo, move_steps(**{key: "not halted"}))
    repo.commit(INLINE)
    assert [name for name, _ in list_weakened(repo)] == ["work"]


def test_a_limit_that_a_loop_now_starts_afresh_is_weakened(repo):
    limited = {"directive": "red", "max_visits": 2}
    commit_to_base(repo, work(limited, {"directive": "ship", "next_on_failure": "red"}))
    inner = {"paths/inner.yaml": {"steps": [limited]}}
    repo.commit(inner | work({"path": "inner"}, {"directive": "ship", "next_on_failure": "inner"}))
    ((_, text),) = list_weakened(repo)
    assert "max_visits of inner.red" in text


def test_a_branch_that_moves_to_the_call_weakens_nothing(repo):
    branches = [{"when": "late", "next": "end"}]
    commit_to_base(repo, work("plan", {"directive": "red", "branches": branches}, "ship"))
    inner = {"paths/inner.yaml": {"steps": ["red"]}}
    repo.commit(inner | work("plan", {"path": "inner", "branches": branches}, "ship"))
    assert list_details(repo)["work"] == [
        "step red is now inner.red",
        "step inner is new, and calls inner",
    ]


def test_steps_that_move_into_a_path_that_was_called_already_weaken_nothing(repo):
    repo.commit(loop(steps=["plan", *LOOP["steps"]]) | work(CALL, "ship"))
    assert list_weakened(repo) == []


def test_a_renamed_callee_is_a_rename_alone(repo):
    case = {"id": "c", "assertions": [{"visits": ["work.cycle.red", "work.ship"]}]}
    suite = {"evals/s.yaml": {"subject": {"path": "top"}, "cases": [case]}}
    moved = {"paths/loop.yaml": None, "paths/cycle.yaml": LOOP}
    repo.commit(moved | suite | work("plan", {"path": "cycle"}, "ship"))
    assert list_details(repo) == {"cycle": ["it was called loop"]}


def test_a_renamed_inner_directive_is_a_rename_alone(repo):
    case = {"id": "c", "assertions": [{"visits": ["work.loop.fail", "work.ship"]}]}
    suite = {"evals/s.yaml": {"subject": {"path": "top"}, "cases": [case]}}
    moved = {"directives/red.yaml": None, "directives/fail.yaml": {"description": "red"}}
    steps = ["fail", {"directive": "green", "next_on_failure": "fail"}]
    repo.commit(moved | suite | loop(steps=steps))
    assert list_details(repo) == {"fail": ["it was called red"]}


def test_a_callee_that_ends_its_callers_wait_weakens(repo):
    commit_to_base(repo, work("plan", CALL, {"directive": "ship", "waits_for": "approved"}))
    approving = {"directives/help.yaml": {"description": "H", "produces_state": {"approved": True}}}
    repo.commit(approving | loop(steps=[*LOOP["steps"], "help"]))
    assert list_weakened(repo) == [("help", "it now supplies approved, which a step needs")]


def test_a_changed_script_of_an_inner_gate_is_told_once(repo):
    commit_to_base(repo, loop(steps=[GATED]) | {"c.sh": "false\n"})
    repo.commit({"c.sh": "true\n"})
    assert [name for name, _ in list_weakened(repo)] == ["loop"]


def test_a_callers_suite_tests_the_callees_routes(repo):
    repo.commit(loop(max_retries=1))
    assert review(repo)["untested"] == []


def test_a_callers_suite_goes_stale_with_its_callee(repo):
    evaluate(repo)
    repo.commit(loop(max_retries=1))
    assert review(repo)["stale"] == ["s"]


def test_a_reworded_callee_leaves_its_callers_suite_fresh(repo):
    evaluate(repo)
    repo.commit(loop(description="Other words"))
    assert review(repo)["stale"] == []


def walk(repo, path, *steps):
    repo.syncd("start", path)
    repo.write({"src/a.py": "a = 1\n"})
    for step in steps:
        repo.syncd("done", step)
    repo.commit()


def require(repo, path):
    rule = {"files": ["src/**"], "paths": [path]}
    commit_to_base(repo, {".syncd.yaml": {"format": 1, "require": [rule]}})


WORK_STEPS = ("plan", "loop.red", "loop.green", "ship")


def test_a_walk_through_a_call_covers_its_files(repo):
    require(repo, "work")
    walk(repo, "work", *WORK_STEPS)
    assert review(repo)["unwalked"] == review(repo)["stray_pins"] == []


def test_a_walk_of_a_caller_does_not_satisfy_a_rule_for_its_callee(repo):
    require(repo, "loop")
    walk(repo, "work", *WORK_STEPS)
    assert [item["file"] for item in review(repo, code=1)["unwalked"]] == ["src/a.py"]


@pytest.fixture
def walked_a_weaker_callee(repo):
    commit_to_base(repo, loop(invariant="not halted"))
    require(repo, "work")
    repo.commit(loop())
    walk(repo, "work", *WORK_STEPS)
    repo.commit(loop(invariant="not halted"))
    return review(repo, code=1)


def test_a_walk_of_a_weaker_callee_covers_nothing(walked_a_weaker_callee):
    assert "weaker than the base's" in walked_a_weaker_callee["walks"][0]["fault"]


def test_a_walk_of_a_weaker_callee_is_a_stray_pin(walked_a_weaker_callee):
    assert len(walked_a_weaker_callee["stray_pins"][0]["weakened"]) == 1


def test_a_rebase_onto_a_changed_callee_makes_no_stray_pin(repo):
    repo.commit(work("plan", CALL, "ship", description="Mine"))
    walk(repo, "work", *WORK_STEPS)
    repo.git("checkout", "-q", "main")
    repo.commit(loop(max_retries=5))
    repo.git("rebase", "-q", "main", "topic")
    assert review(repo)["stray_pins"] == []


def test_a_rechecked_criterion_of_an_inner_step_is_planned(repo):
    rechecked = GATED | {"acceptance_criteria": [CRITERIA[0] | {"recheck": True}], "edits": ["*"]}
    commit_to_base(repo, loop(steps=[rechecked, "green"]) | {"c.sh": "true\n"})
    require(repo, "work")
    repo.syncd("trust", "--yes")
    walk(repo, "work", *WORK_STEPS)
    assert [recheck["step"] for recheck in review(repo)["rechecks"]] == ["loop.red"]


def chain(path):
    return {"paths/team.yaml": {"contracts": [{"id": "part", "path": path}]}}


def test_a_callees_change_affects_a_chain_that_walks_its_caller(repo):
    commit_to_base(repo, chain("work"))
    repo.commit(loop(max_retries=1))
    (change,) = review(repo)["changes"]
    assert "path:team" in change["affects"]


def test_a_renamed_path_is_no_change_to_a_chain_that_walks_it(repo):
    commit_to_base(repo, chain("solo") | {"paths/solo.yaml": {"steps": ["help"]}})
    repo.commit(chain("alone") | {"paths/solo.yaml": None, "paths/alone.yaml": {"steps": ["help"]}})
    assert list_details(repo) == {"alone": ["it was called solo"]}


def test_a_chain_that_was_pinned_to_a_weaker_callee_is_a_stray_pin(repo):
    commit_to_base(repo, chain("work"))
    repo.commit(loop(max_retries=9))
    repo.syncd("claim", "team/part")
    repo.commit(loop())
    pin = next(pin for pin in review(repo)["stray_pins"] if pin["path"] == "team")
    assert (pin["differs"], len(pin["weakened"])) == (["path:loop"], 2)


def weighted(*weights):
    criteria = [criterion(f"c{n}", weight=weight) for n, weight in enumerate(weights)]
    return loop(steps=[GATED | {"acceptance_criteria": criteria}])


def test_an_outweighed_criterion_of_an_inner_gate_is_told_once(repo):
    commit_to_base(repo, weighted(1, 1))
    repo.commit(weighted(1, 99))
    assert list_weakened(repo) == [("loop", "step red: its gate can now pass without c0")]
