"""200 kills, half with each backend. `-rP` shows how many came while a lock was held."""

import random

import pytest

from syncd.storage.records.layout import RECORDS
from syncd.walks.log import ProjectLog
from tests.faults.forking import Kill
from tests.faults.soundness import assert_fsck_is_clean, assert_sound, commit_suite, count_commits


def run_with_kills(forks, repo, count, prepare):
    """Yield how each run ended, until so many were killed. `prepare` returns its arguments."""
    chance = random.Random(count)
    killed = 0
    while_writing = 0
    forks.run(repo, *prepare(0))
    lengths = forks.run(repo, *prepare(1)).writes
    for number in range(2, 20 * count):
        [write] = chance.choices(range(len(lengths)), lengths)
        kill = Kill(write, chance.uniform(0, lengths[write]), is_whole_group=number % 2 == 1)
        ended = forks.run(repo, *prepare(number), kill=kill)
        assert ended.code in (0, None), ended
        killed += ended.was_killed
        while_writing += ended.was_writing
        if not ended.was_writing:
            lengths[write] *= 0.7  # The machine was busier when this was measured.
        yield number, ended
        if killed >= count and while_writing:
            break
    print(f"{killed} kills after a lock was taken, {while_writing} while it was held")
    assert killed >= count
    assert while_writing


def test_killed_writers_lose_nothing_that_was_acknowledged(repo, forks):
    def prepare(number):
        return "state", "set", f"killed.n{number}=true"

    acknowledged = []
    for number, ended in run_with_kills(forks, repo, 60, prepare):
        if ended.code == 0:
            acknowledged.append(f"killed.n{number}")
        state = repo.syncd("state", "set", f"next.n{number}=true")["state"]
        acknowledged.append(f"next.n{number}")
        assert set(acknowledged) <= state.keys()
    assert_sound(repo, acknowledged)


def test_a_killed_pre_push_hook_leaves_the_next_sync_working(repo, remote, forks, needs):
    # A real remote's processes are not in the hook's group.
    repo.git("config", "remote.origin.receivepack", f"{needs('setsid')} git-receive-pack")
    other, acknowledged = remote.clone("other"), []

    def prepare(number):
        other.syncd("state", "set", f"n{number}=true")
        other.syncd("sync")
        repo.syncd("state", "set", f"n{number}=true")
        acknowledged.append(f"n{number}")
        return "hooks", "run", "pre-push", "origin"

    for _, ended in run_with_kills(forks, repo, 10, prepare):
        assert "not synced" not in ended.err
    expected = 2 * len(acknowledged) + 1
    assert repo.syncd("sync")["records"] == expected
    assert other.syncd("sync")["records"] == expected
    assert_sound(repo, acknowledged)
    assert_fsck_is_clean(remote)


def test_a_killed_post_commit_hook_leaves_an_eval_that_can_be_finished(repo, forks):
    def prepare(number):
        commit = commit_suite(repo, f"Say {number}")
        return "hooks", "run", "post-commit", "--commit", commit

    for _ in run_with_kills(forks, repo, 11, prepare):
        [result] = repo.syncd("eval", "s")["suites"]
        assert [run["status"] for run in result["runs"]] == ["passed", "passed"]
    assert repo.column("select distinct complete from iterations") == [1]
    assert_sound(repo)


def test_a_killed_pre_commit_hook_leaves_the_next_check_working(repo, forks):
    def prepare(number):
        repo.write({"directives/b.yaml": f"description: B{number}\n"})
        repo.git("add", "-A")
        return "hooks", "run", "pre-commit"

    for _ in run_with_kills(forks, repo, 5, prepare):
        assert repo.syncd("check", "--staged")["errors"] == 0
    assert_sound(repo)


def test_a_daemon_killed_while_it_compiles_costs_no_answer(repo, forks):
    def prepare(number):
        repo.commit({"directives/b.yaml": f"description: B{number}\n"})
        return "daemon", "run"

    for number, _ in run_with_kills(forks, repo, 14, prepare):
        directives = repo.syncd("list", "directives")
        assert [directive["description"] for directive in directives] == ["A", f"B{number}"]
    assert repo.syncd("daemon", "start")["running"]
    assert repo.syncd("daemon", "stop")
    assert_sound(repo)


@pytest.mark.parametrize("is_ahead", ["here", "there"])
def test_a_lock_that_a_killed_fetch_left_is_cleared(repo, remote, is_ahead):
    repo.syncd("sync")
    writer = repo if is_ahead == "here" else remote.clone("other")
    writer.syncd("state", "set", "x=1")
    (repo.path / ".git/refs/remotes/origin/syncd-records.lock").touch()
    writer.syncd("sync")
    assert repo.syncd("sync")["records"] == 2
    assert repo.git("rev-parse", "origin/syncd-records") == remote.git("rev-parse", "syncd-records")


def test_a_record_that_a_killed_writers_git_lands_late_does_not_fork_the_project(repo, monkeypatch):
    repo.syncd("state", "set", "late=true")
    late, add_state = [repo.git("rev-parse", RECORDS.ref)], ProjectLog.add_state
    repo.git("update-ref", RECORDS.ref, RECORDS.ref + "~")

    def add_after_it_lands(log, state):
        if late:
            repo.git("update-ref", RECORDS.ref, late.pop())
        add_state(log, state)

    monkeypatch.setattr(ProjectLog, "add_state", add_after_it_lands)
    assert repo.syncd("state", "set", "mine=true")["state"] == {"late": True, "mine": True}
    assert count_commits(repo) == 3
    assert_sound(repo, ["late", "mine"])
