"""A new name applies where the old one was a reference, and nowhere else."""

import pytest

from tests.chains.building import criterion
from tests.review.branches import commit_to_base, review


@pytest.fixture
def repo(repo):
    repo.git("checkout", "-qb", "topic")
    return repo


def define(name, step=None):
    """A directive, and a path and a suite in which `build` also names other things."""
    step = step or name
    first = {
        "id": step,
        "directive": name,
        "next_on_failure": step,
        "waits_for": {"build": "build"},
        "deliverables": ["build"],
        "acceptance_criteria": [criterion("build", {"file_exists": "build"})],
    }
    case = {"id": "build", "reports": {step: [{}]}, "assertions": [{"not": {"visits": [step]}}]}
    return {
        f"directives/{name}.yaml": {"description": "build", "parent": "d"},
        "directives/after.yaml": {"description": name, "parent": name},
        "paths/p.yaml": {"steps": [first, "d"]},
        "evals/s.yaml": {"subject": {"path": "p"}, "cases": [case]},
    }


def list_changes(repo):
    return sorted((change["name"], change["change"]) for change in review(repo)["changes"])


@pytest.mark.parametrize("step", ["make", "build"])
def test_a_rename_leaves_namesakes_alone(repo, step):
    commit_to_base(repo, define("build"))
    repo.commit({"directives/build.yaml": None} | define("make", step))
    assert list_changes(repo) == [("after", "changed"), ("make", "renamed")]


def test_a_rename_hides_no_change_to_a_namesake(repo):
    commit_to_base(repo, define("build"))
    renamed = define("make")
    renamed["paths/p.yaml"]["steps"][0]["acceptance_criteria"][0]["check"]["file_exists"] = "make"
    repo.commit({"directives/build.yaml": None} | renamed)
    assert [weakening["name"] for weakening in review(repo)["weakened"]] == ["p"]


def test_a_path_is_renamed_along_with_its_directive(repo):
    commit_to_base(repo, {"directives/a.yaml": "description: A\n", "paths/a.yaml": "steps: [a]\n"})
    repo.git("mv", "directives/a.yaml", "directives/b.yaml")
    repo.commit({"paths/a.yaml": None, "paths/c.yaml": "steps: [b]\n"})
    assert list_changes(repo) == [("b", "renamed"), ("c", "renamed")]


def test_a_path_that_is_loosened_under_a_new_name_is_a_weakening(repo):
    commit_to_base(repo, {"paths/p.yaml": "steps: [d]\n"})
    repo.commit({"paths/p.yaml": None, "paths/q.yaml": "steps: [d]\nmax_retries: 99\n"})
    assert [weakening["name"] for weakening in review(repo)["weakened"]] == ["p"]
