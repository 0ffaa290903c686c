"""A chain keeps the definitions that it started with, until it is refreshed."""

import pytest

from tests.chains.building import chain, contract, criterion, deliver, statuses


@pytest.fixture
def redefined(repo):
    """`a` and `b` passed and `e` escalated. Then HEAD reworded `a`, and made the others harder."""
    repo.commit(chain(contract("a"), contract("b"), contract("e"), max_retries=0))
    deliver(repo, "c/a")
    deliver(repo, "c/b")
    assert deliver(repo, "c/e", {}, code=1)["status"] == "escalated"
    harder = [criterion("more", {"file_exists": "more"})]
    contracts = [
        contract("a", description="Reworded"),
        contract("b", acceptance_criteria=harder),
        contract("e", acceptance_criteria=harder),
        contract("new"),
    ]
    repo.commit(chain(*contracts))
    return repo


def test_a_change_at_head_only_marks_the_chain_as_outdated(redefined):
    assert redefined.syncd("next", "--project", "c")["outdated"] is True
    assert statuses(redefined)["b"] == "passed"


def test_refresh_reopens_only_the_passes_whose_criteria_changed(redefined):
    assert redefined.syncd("start", "c", "--refresh")["ready"] == ["b", "new"]
    expected = {"a": "passed", "b": "pending", "e": "escalated", "new": "pending"}
    assert statuses(redefined) == expected


@pytest.mark.parametrize("has_own_work", [True, False])
def test_a_worktree_that_is_behind_takes_the_chain_back_only_with_a_reason(repo, has_own_work):
    repo.commit(chain(contract("a")))
    repo.syncd("start", "c")
    behind = repo.worktree("behind")
    if has_own_work:
        behind.commit({"own": "Work"})
    repo.commit(chain(contract("a"), contract("b")))
    repo.syncd("start", "c", "--refresh")
    deliver(repo, "c/b")
    assert behind.refused("start", "c", "--refresh")["code"] == "behind"
    assert statuses(repo) == {"a": "pending", "b": "passed"}
    assert "b had been worked on" in behind.run("start", "c", "--refresh", "--reason", "Undo").err


def test_a_chain_whose_file_is_gone_says_how_to_end_it(repo):
    repo.commit(chain(contract("a")))
    repo.syncd("start", "c")
    repo.commit({"paths/c.yaml": None})
    assert "`syncd start c --refresh`" in repo.run("next", "--project", "c").out
    assert "`syncd stop --project c`" in repo.refused("start", "c", "--refresh")["hint"]
    assert repo.syncd("stop", "--project", "c")["status"] == "stopped"
