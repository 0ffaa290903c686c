"""What a review makes of the definitions that walks were pinned to, and of their gates."""

import pytest

from tests.chains.building import chain, contract, criterion, deliver
from tests.review.branches import commit_to_base, review

GATED = {"directive": "d", "acceptance_criteria": [criterion("ok", {"file_exists": "proof"})]}
STRICT = {"paths/p.yaml": {"steps": [GATED]}}
LAX = {"paths/p.yaml": {"steps": ["d"]}}


@pytest.fixture
def repo(repo):
    repo.git("checkout", "-qb", "topic")
    commit_to_base(repo, STRICT)
    return repo


def list_strays(repo):
    return [(pin["path"], pin["differs"]) for pin in review(repo)["stray_pins"]]


def commit_on_main(repo, files):
    repo.git("checkout", "-q", "main")
    repo.commit(files)
    repo.git("checkout", "-q", "topic")


def forget_lost_commits(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


def test_a_walk_of_definitions_that_were_taken_back_needs_attention(repo):
    repo.commit(LAX)
    repo.syncd("start", "p")
    repo.syncd("done", "d")
    repo.git("reset", "-q", "--hard", "main")
    reply = review(repo)
    [pin] = reply["stray_pins"]
    assert reply["verdict"] == "attention"
    assert [lost["text"] for lost in pin["weakened"]] == [
        'step d: criterion ok is removed: "It has ok"'
    ]


def test_a_pin_for_part_of_the_way_is_found(repo):
    repo.syncd("start", "p")
    repo.write(LAX)
    repo.syncd("start", "--refresh", "--worktree")
    repo.write(STRICT)
    repo.syncd("start", "--refresh")
    assert list_strays(repo) == [("p", ["path:p"])]


def test_a_chain_that_was_pinned_elsewhere_is_found_by_its_work(repo):
    commit_to_base(repo, chain(contract("a")))
    repo.git("checkout", "-qb", "elsewhere")
    repo.commit(chain({"id": "a"}))
    repo.syncd("start", "c")
    repo.git("checkout", "-q", "topic")
    deliver(repo, "c/a")
    assert list_strays(repo) == [("c", ["path:c"])]


def test_a_version_that_the_base_had_left_behind_is_no_excuse(repo):
    commit_to_base(repo, LAX)
    commit_to_base(repo, STRICT)
    repo.commit(LAX)
    repo.syncd("start", "p")
    repo.commit(STRICT)
    assert list_strays(repo) == [("p", ["path:p"])]


def test_a_mixture_that_is_weaker_than_both_sides_is_found(repo):
    repo.commit(LAX)
    repo.syncd("start", "p")
    moved = {"description": "D", "acceptance_criteria": GATED["acceptance_criteria"]}
    repo.commit({"directives/d.yaml": moved})
    assert list_strays(repo) == [("p", ["directive:d"])]


@pytest.mark.parametrize("has_old_commits", [True, False])
def test_a_walk_that_began_on_an_older_base_is_no_stray(repo, has_old_commits):
    repo.commit({"directives/d.yaml": "description: The branch's own\n"})
    repo.syncd("start", "p")
    commit_on_main(repo, {"paths/p.yaml": {"steps": [GATED], "max_retries": 0}})
    repo.git("rebase", "-q", "main")
    if not has_old_commits:
        forget_lost_commits(repo)
    assert list_strays(repo) == []


def test_another_spelling_is_no_stray(repo):
    repo.write({"paths/p.yaml": {"steps": [GATED | {"required": True}]}})
    repo.syncd("start", "p", "--worktree")
    assert list_strays(repo) == []


def test_setting_state_does_not_adopt_another_branchs_walk(repo):
    repo.git("checkout", "-qb", "elsewhere")
    repo.commit(LAX)
    repo.syncd("start", "p")
    repo.syncd("done", "d")
    repo.git("checkout", "-q", "topic")
    repo.syncd("state", "set", "k=1")
    assert review(repo)["walks"] == []


def walk(repo, *, passes, project="shop"):
    repo.syncd("start", "p", "--project", project, "--reason", "Again")
    repo.commit({"proof": "Here"} if passes else {"other": "Work"})
    repo.syncd("done", "d", "--project", project, code=0 if passes else 1)


def list_verdicts(repo):
    return [gate["passed"] for gate in review(repo)["gates"]]


@pytest.mark.parametrize(("project", "expected"), [("shop", [True]), ("blog", [False, True])])
def test_only_a_later_pass_in_its_project_makes_a_failure_good(repo, project, expected):
    walk(repo, passes=False)
    walk(repo, passes=True, project=project)
    assert list_verdicts(repo) == expected


def test_an_earlier_pass_does_not_make_a_failure_good(repo):
    walk(repo, passes=True)
    repo.commit({"proof": None})
    walk(repo, passes=False)
    assert list_verdicts(repo) == [True, False]
