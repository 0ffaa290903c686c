"""Work that is judged away from where it began."""

import pytest

from tests.chains.building import chain, checked, contract, criterion, deliver, judged_files

PAST, NOW = "2001-01-01T00:00:00Z", ""
CLEAN = [criterion("has", {"contains": "word"}), criterion("clean", {"not": {"contains": "TODO"}})]


def squashed(repo, remote, monkeypatch, files, code, dates=(PAST, NOW)):
    """A clone that has the contract's try only as a squash, and lacks the commit that it began at."""
    monkeypatch.setenv("GIT_COMMITTER_DATE", dates[0])
    repo.commit({"old": "TODO, from long ago\n"} | chain(contract("a", acceptance_criteria=CLEAN)))
    work = repo.worktree("work")
    work.commit({"notes": "Unshared\n"})
    deliver(work, "c/a", files, code=code)
    repo.git("merge", "--squash", "work")
    monkeypatch.setenv("GIT_COMMITTER_DATE", dates[1])
    repo.commit()
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    repo.git("push", "origin", "main")
    repo.syncd("sync")
    return remote.clone("fresh")


@pytest.mark.parametrize(
    "dates", [(PAST, NOW), (PAST, PAST), (NOW, NOW)], ids=["true", "slow clock", "at once"]
)
def test_verifying_in_a_fresh_clone_reads_work_that_was_squashed(repo, remote, monkeypatch, dates):
    fresh = squashed(repo, remote, monkeypatch, {"a": "word\n"}, 0, dates)
    assert (
        "this clone lacks the commit that c/a began at"
        in fresh.run("coverage", "c", "--verify").err
    )
    assert [row["verified"] for row in fresh.syncd("coverage", "c", "--verify")["rows"]] == [
        "passed",
        "passed",
    ]
    fresh.commit({"a": "word\nTODO\n"})
    assert [
        row["verified"] for row in fresh.syncd("coverage", "c", "--verify", code=1)["rows"]
    ] == ["passed", "failed"]


def test_lines_from_before_the_claim_are_not_verified_as_its_work(repo, remote, monkeypatch):
    fresh = squashed(repo, remote, monkeypatch, {"old": "TODO, from long ago\nword\n"}, 0)
    assert [row["verified"] for row in fresh.syncd("coverage", "c", "--verify")["rows"]] == [
        "passed",
        "passed",
    ]


@pytest.mark.parametrize("branches", [True, False])
def test_rework_in_a_fresh_clone_is_judged_with_the_try_that_was_squashed(
    repo, remote, monkeypatch, branches
):
    fresh = squashed(repo, remote, monkeypatch, {"a": "TODO\n"}, 1)
    if branches:
        fresh.git("switch", "-c", "rework")
    assert "not in this clone" in fresh.run("claim", "c/a").out
    assert judged_files(fresh, deliver(fresh, "c/a", {"b": "word\n"}, code=1)) == ["a", "b"]
    fresh.commit({"a": "Mended\n"})
    reply = deliver(fresh, "c/a", {"c": "More\n"})
    assert (reply["status"], judged_files(fresh, reply)) == ("completed", ["a", "b", "c"])


def test_rework_in_a_worktree_made_since_the_last_try_leaves_mains_work_out(repo):
    repo.commit(chain(checked("a", {"contains": "word"})))
    deliver(repo.worktree("first"), "c/a", {"a": "Not yet\n"}, code=1)
    repo.commit({"theirs": "word\n"})
    assert judged_files(
        repo, deliver(repo.worktree("second"), "c/a", {"a": "Nor now\n"}, code=1)
    ) == ["a"]
