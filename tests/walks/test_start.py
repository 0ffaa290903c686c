import pytest

from tests.walks.building import define

PATHS_BEST_FIRST = {
    "override": {"path_type": "user_override", "confidence": 0.1},
    "z_sure": {"confidence": 0.9},
    "a_unsure": {"confidence": 0.5},
    "b_unsure": {"confidence": 0.5},
    "upkeep": {"path_type": "maintenance"},
}


@pytest.fixture
def many_paths(repo):
    define(repo, {"path_type": "error_recovery", "steps": ["a"]}, "recover")
    shared = {"applies_when": "go", "steps": ["a"]}
    repo.commit({f"paths/{name}.yaml": path | shared for name, path in PATHS_BEST_FIRST.items()})
    return repo


def test_if_no_path_applies_the_refusal_says_what_each_needs(many_paths):
    assert "upkeep needs go == true" in many_paths.refused("start")["message"]


def test_the_best_path_is_picked_by_type_then_confidence_then_name(many_paths):
    many_paths.syncd("state", "set", "go=true")
    offered = [option["path"] for option in many_paths.syncd("next")["options"]]
    assert offered == list(PATHS_BEST_FIRST)
    assert many_paths.syncd("start")["path"] == "override"


@pytest.fixture
def walking_p(repo):
    define(repo, {"steps": ["a"]})
    define(repo, {"steps": ["b"]}, "q")
    repo.syncd("start", "p", "--set", "bug=7")
    return repo


def test_leaving_a_walk_takes_a_reason(walking_p):
    assert walking_p.refused("start", "q")["code"] == "walk-unfinished"


def test_leaving_a_walk_keeps_the_state(walking_p):
    assert walking_p.syncd("start", "q", "--reason", "Wrong path")["state"] == {"bug": 7}


def test_a_walk_that_is_left_records_the_reason(walking_p):
    walking_p.syncd("start", "q", "--reason", "Wrong path")
    whys = walking_p.column("select why from walks where path_id = 'p'")
    assert whys == ["stopped at a: Wrong path"]


def test_starting_from_the_work_tree_does_not_advise_that(bare_repo):
    bare_repo.syncd("init", "--starter")
    assert bare_repo.syncd("start", "fix_bug", "--worktree")["warnings"] == []
