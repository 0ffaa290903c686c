"""Work that is judged away from where it began."""

import pytest

from tests.chains.building import chain, checked, criterion, deliver, gated, judged_files, verify

PAST = "2001-01-01T00:00:00Z"
NOW = ""
CLEAN = [criterion("has", {"contains": "word"}), criterion("clean", {"not": {"contains": "TODO"}})]


@pytest.fixture
def clone_after_squash(repo, remote, monkeypatch):
    """Make a clone that has a try at `c/a` only as a squash, and lacks the commit it began at."""

    def clone(files, code=0, worked_at=PAST, squashed_at=NOW):
        monkeypatch.setenv("GIT_COMMITTER_DATE", worked_at)
        repo.commit({"old": "TODO, from long ago\n"} | chain(gated(*CLEAN)))
        work = repo.worktree("work")
        work.commit({"notes": "Unshared\n"})
        deliver(work, "c/a", files, code=code)
        repo.git("merge", "--squash", "work")
        monkeypatch.setenv("GIT_COMMITTER_DATE", squashed_at)
        repo.commit()
        monkeypatch.delenv("GIT_COMMITTER_DATE")
        repo.git("push", "origin", "main")
        repo.syncd("sync")
        return remote.clone("fresh")

    return clone


@pytest.mark.parametrize(
    ("worked_at", "squashed_at"),
    [(PAST, NOW), (PAST, PAST), (NOW, NOW)],
    ids=["true", "slow clock", "at once"],
)
def test_verifying_reads_work_that_was_squashed(clone_after_squash, worked_at, squashed_at):
    fresh = clone_after_squash({"a": "word\n"}, worked_at=worked_at, squashed_at=squashed_at)
    warnings = fresh.run("coverage", "c", "--verify").err
    assert "this clone lacks the commit that c/a began at" in warnings
    assert verify(fresh) == ["passed", "passed"]
    fresh.commit({"a": "word\nTODO\n"})
    assert verify(fresh, code=1) == ["passed", "failed"]


def test_lines_from_before_the_claim_are_not_verified_as_its_work(clone_after_squash):
    fresh = clone_after_squash({"old": "TODO, from long ago\nword\n"})
    assert verify(fresh) == ["passed", "passed"]


@pytest.mark.parametrize("is_on_a_branch", [True, False])
def test_rework_is_judged_with_the_try_that_was_squashed(clone_after_squash, is_on_a_branch):
    fresh = clone_after_squash({"a": "TODO\n"}, code=1)
    if is_on_a_branch:
        fresh.git("switch", "-c", "rework")
    assert "not in this clone" in fresh.run("claim", "c/a").out
    assert judged_files(fresh, deliver(fresh, "c/a", {"b": "word\n"}, code=1)) == ["a", "b"]
    fresh.commit({"a": "Mended\n"})
    reply = deliver(fresh, "c/a", {"c": "More\n"})
    assert reply["status"] == "completed"
    assert judged_files(fresh, reply) == ["a", "b", "c"]


def test_rework_in_a_worktree_made_since_the_last_try_leaves_mains_work_out(repo):
    repo.commit(chain(checked("a", {"contains": "word"})))
    deliver(repo.worktree("first"), "c/a", {"a": "Not yet\n"}, code=1)
    repo.commit({"theirs": "word\n"})
    reply = deliver(repo.worktree("second"), "c/a", {"a": "Nor now\n"}, code=1)
    assert judged_files(repo, reply) == ["a"]
