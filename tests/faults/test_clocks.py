"""A clock that jumps. Only this process's idea of the time is changed."""

import time

import pytest

from syncd.storage.records import clock
from tests.chains.building import chain, contract
from tests.faults.soundness import SUITE, assert_sound, commit_suite

YEAR = 365 * 86_400
JUMPS = [0, -3600, 10 * YEAR, -30 * YEAR, 0]


@pytest.fixture
def jump(monkeypatch):
    """Set the clock so many seconds from the true time, as if for a new process."""
    true_ns = time.time_ns

    def to(seconds):
        monkeypatch.setattr(time, "time_ns", lambda: true_ns() + seconds * 10**9)
        monkeypatch.setattr(time, "time", lambda: time.time_ns() / 10**9)
        monkeypatch.setattr(clock, "_latest", 0)

    return to


def test_records_keep_the_order_in_which_they_were_made(repo, jump):
    for number, seconds in enumerate(JUMPS):
        jump(seconds)
        assert repo.syncd("state", "set", f"n={number}")["state"] == {"n": number}
    sql = "select json_extract(body, '$.state.n') from records where type = 'state' order by"
    assert repo.column(f"{sql} id") == [0, 1, 2, 3, 4]
    assert repo.column(f"{sql} time") == [3, 1, 0, 4, 2]
    assert_sound(repo, ["n"])


def test_iterations_keep_their_numbers(repo, jump):
    for number, seconds in enumerate(JUMPS, 1):
        jump(seconds)
        commit_suite(repo, f"Say {number}")
        [result] = repo.syncd("eval", "s", "--note", number)["suites"]
        assert result["iteration"]["number"] == number
    assert repo.column("select notes from iterations order by iteration_id") == list("12345")


def test_the_last_label_counts(repo, jump):
    repo.commit(SUITE)
    run = repo.syncd("eval", "s")["suites"][0]["runs"][0]["run_id"]
    for seconds, verdict in ((YEAR, "pass"), (-YEAR, "fail")):
        jump(seconds)
        repo.syncd("feedback", run, "Seen", "--assertion", "1", "--verdict", verdict)
    assert repo.column("select status from runs where run_id = ?", run) == ["failed"]


def test_a_lease_follows_the_clock_and_never_has_two_holders(repo, jump):
    repo.commit(chain(contract("k")) | {"k": "Made"})
    other = repo.worktree("other")
    repo.syncd("claim", "c/k")
    jump(-YEAR)
    assert other.refused("claim", "c/k")["code"] == "already-claimed"
    jump(YEAR)
    other.syncd("claim", "c/k")
    jump(0)
    assert repo.refused("claim", "c/k")["code"] == "already-claimed"
    other.syncd("claim", "c/k", "--release")
    assert repo.syncd("claim", "c/k")["step"] == "k"
    assert_sound(repo)
