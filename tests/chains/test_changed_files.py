"""Which commits and files count as the work of a contract that names no deliverables."""

import pytest

from tests.chains.building import chain, checked, contract, deliver, judged_files, verify

NO_TODO = {"not": {"contains": "TODO"}}


def claim_in_worktree(repo, check, *options):
    """Define `c/a` with this check, and claim it in a new worktree, on the branch `other`."""
    repo.commit(chain(checked("a", check)))
    other = repo.worktree("other")
    other.syncd("claim", "c/a", *options)
    return other


@pytest.mark.parametrize("merges_first", [True, False])
def test_a_dependencys_work_is_not_the_contracts_own(repo, merges_first):
    repo.commit(chain(checked("a", {"contains": "word"}), checked("b", {"contains": "word"}, "a")))
    other = repo.worktree("other")
    deliver(repo, "c/a", {"a": "word"})
    other.syncd("claim", "c/b")
    if merges_first:
        other.git("merge", "-q", "main")
        assert other.refused("done", "c/b")["code"] == "no-deliverables"
    other.commit({"b": "nothing"})
    other.git("merge", "-q", "--no-edit", "main")
    assert other.syncd("done", "c/b", code=1)["contract"]["failures"] == 1
    assert deliver(other, "c/b", {"b": "word"})["status"] == "completed"


def test_finished_work_can_be_taken_over_by_merging_it(repo, wait):
    repo.commit(chain(checked("a", {"contains": "word"}), max_retries=0))
    first = repo.worktree("first")
    first.syncd("claim", "c/a", "--lease", "1m")
    first.commit({"a": "word"})
    wait(61)
    assert "nothing to release" in first.refused("claim", "c/a", "--release")["hint"]
    repo.git("merge", "-q", "first")
    repo.syncd("claim", "c/a")
    assert repo.syncd("done", "c/a")["status"] == "completed"
    assert verify(repo) == ["passed"]


@pytest.mark.parametrize("update", [("merge", "--no-edit"), ("rebase",)])
def test_what_a_branch_takes_in_from_main_is_not_the_contracts_own(repo, update):
    other = claim_in_worktree(repo, {"equals": "Clean"})
    other.commit({"a": "Clean\n"})
    repo.commit({"theirs": "TODO\n"})
    other.git(*update, "main")
    assert other.syncd("done", "c/a")["status"] == "completed"


def test_work_that_main_has_already_still_counts(repo):
    other = claim_in_worktree(repo, {"equals": "Clean"})
    other.commit({"a": "Clean\n"})
    repo.git("merge", "other")
    assert other.syncd("done", "c/a")["status"] == "completed"


@pytest.mark.parametrize(
    ("landing", "update"),
    [
        (("merge",), ("merge", "--no-edit")),
        (("merge", "--no-ff", "--no-edit"), ("rebase",)),
        (("merge", "--squash"), ("reset", "--hard")),
    ],
)
def test_the_part_of_the_work_that_main_has_already_is_judged_with_the_rest(repo, landing, update):
    other = claim_in_worktree(repo, NO_TODO)
    other.commit({"first": "TODO\n"})
    repo.git(*landing, "other")
    repo.commit({"theirs": "Theirs\n"})
    other.git(*update, "main")
    other.commit({"second": "Clean\n"})
    ran = other.run("done", "c/a")
    assert ran.code == 1
    assert ran.err.strip().endswith("only the default branch changed: theirs")


@pytest.mark.parametrize("depends_on", [(), ("dep",)])
@pytest.mark.parametrize("file", ["new", "theirs"])
def test_what_a_merge_commit_adds_is_judged(repo, depends_on, file):
    repo.commit(chain(contract("dep"), checked("a", NO_TODO, *depends_on)))
    other = repo.worktree("other")
    deliver(repo, "c/dep", {"dep": "Made\n", "theirs": "Theirs\n"})
    other.syncd("claim", "c/a")
    other.git("merge", "--no-ff", "--no-commit", "main")
    other.commit({file: "TODO\n"})
    other.commit({"a": "Clean\n"})
    assert other.syncd("done", "c/a", code=1)["contract"]["failures"] == 1


def test_a_file_in_which_two_dependencies_merge_cleanly_is_not_the_contracts_own(repo):
    todo = {"contains": "TODO"}
    middle = "line\n" * 20
    contracts = [checked("x", todo), checked("y", todo), checked("a", NO_TODO, "x", "y")]
    repo.commit({"f": middle} | chain(*contracts))
    other = repo.worktree("other")
    deliver(repo, "c/x", {"f": "TODO\n" + middle})
    deliver(other, "c/y", {"f": middle + "TODO\n"})
    other.syncd("claim", "c/a")
    other.git("merge", "--no-edit", "main")
    other.commit({"a": "Clean\n"})
    assert other.syncd("done", "c/a")["status"] == "completed"


def test_without_a_reflog_nothing_from_main_is_left_out(repo):
    repo.commit(chain(checked("a", NO_TODO)))
    repo.git("config", "core.logAllRefUpdates", "false")
    other = repo.worktree("other")
    other.syncd("claim", "c/a")
    other.commit({"first": "TODO\n"})
    repo.git("merge", "other")
    other.commit({"second": "Clean\n"})
    assert other.syncd("done", "c/a", code=1)["contract"]["failures"] == 1


@pytest.mark.parametrize("way", ["side branch", "renamed", "new worktree"])
def test_work_that_reached_main_by_a_detour_is_judged(repo, way):
    other = claim_in_worktree(repo, NO_TODO, "--agent", "me")
    if way == "side branch":
        repo.worktree("side").commit({"first": "TODO\n"})
        other.git("merge", "side")
    else:
        other.commit({"first": "TODO\n"})
    repo.git("merge", "other")
    if way == "renamed":
        repo.commit({"first": None, "moved": "TODO\n"})
        other.git("merge", "main")
    elif way == "new worktree":
        repo.git("worktree", "remove", str(other.path))
        repo.git("worktree", "add", str(other.path), "other")
    other.commit({"second": "Clean\n"})
    assert other.syncd("done", "c/a", "--agent", "me", code=1)["contract"]["failures"] == 1


@pytest.mark.parametrize("landing", [("--squash",), ("--no-ff", "--no-commit")])
@pytest.mark.parametrize("gives_up", [False, True])
def test_rework_in_another_worktree_is_judged_with_the_try_that_main_has(repo, landing, gives_up):
    repo.commit(chain(checked("a", NO_TODO)))
    first = repo.worktree("first")
    second = repo.worktree("second")
    deliver(first, "c/a", {"first": "TODO\n"}, code=1)
    if gives_up:
        first.syncd("claim", "c/a")
        first.run("done", "c/a", "--outcome", "failure")
    repo.git("merge", *landing, "first")
    repo.commit({"theirs": "Theirs\n"})
    second.git("merge", "main")
    reply = deliver(second, "c/a", {"second": "Clean\n"}, code=1)
    assert judged_files(repo, reply) == ["first", "second"]


@pytest.mark.parametrize(
    "moves",
    [
        ["switch -c new main"],
        ["checkout -B other main"],
        ["branch new main", "switch new"],
        ["switch -c new origin/main"],
        ["switch --detach main", "switch -c new"],
    ],
    ids=" then ".join,
)
def test_a_branch_begun_from_main_after_the_claim_leaves_mains_work_out(repo, remote, moves):
    other = claim_in_worktree(repo, NO_TODO)
    repo.commit({"theirs": "TODO\n"})
    repo.git("push", "origin", "main")
    for move in moves:
        other.git(*move.split())
    other.commit({"own": "Clean\n"})
    assert judged_files(repo, other.syncd("done", "c/a")) == ["own"]


@pytest.mark.parametrize(
    ("update", "judged"),
    [
        ("pull", ["own"]),
        ("pull --ff-only origin", ["own"]),
        ("pull origin side", ["own", "theirs"]),
    ],
)
def test_what_main_pulls_from_its_upstream_before_a_branch_begins_is_left_out(
    repo, remote, update, judged
):
    repo.commit(chain(checked("a", {"contains": "Clean"})))
    repo.git("push", "--set-upstream", "origin", "main")
    side = repo.worktree("side")
    side.commit({"theirs": "Theirs\n"})
    side.git("push", "origin", "side", "side:main")
    repo.syncd("claim", "c/a")
    repo.git(*update.split())
    repo.git("switch", "-c", "new")
    repo.commit({"own": "Clean\n"})
    assert judged_files(repo, repo.syncd("done", "c/a")) == judged


def test_leaving_main_for_a_branch_of_work_does_not_make_that_work_mains(repo):
    repo.commit(chain(checked("a", {"contains": "Clean"})))
    repo.syncd("claim", "c/a")
    side = repo.worktree("side")
    side.commit({"first": "TODO\n"})
    repo.git("worktree", "remove", str(side.path))
    repo.git("switch", "side")
    repo.git("branch", "--force", "main")
    repo.commit({"second": "Clean\n"})
    assert judged_files(repo, repo.syncd("done", "c/a")) == ["first", "second"]
