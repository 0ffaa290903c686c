"""git's own housekeeping, at the worst moments."""

import contextlib
import threading

import pytest

from syncd.storage.git import repack, roll_up
from syncd.storage.git.libgit import Libgit
from syncd.storage.git.store import Store
from tests.faults.soundness import assert_sound

CHORES = ["prune", "gc -q --prune=now", "repack -adq", "pack-refs --all --prune"]


@pytest.mark.parametrize("chore", CHORES)
def test_writes_and_reads_go_on_while_it_runs_over_and_over(repo, forks, chore):
    stopping, runs = threading.Event(), []

    def keep_house():
        while not stopping.wait(0.01):
            runs.append(repo.try_git(*chore.split()).code)

    keeper = threading.Thread(target=keep_house)
    keeper.start()
    keys = [f"n{number}" for number in range(12)]
    try:
        for key in keys:
            assert key in forks.run(repo, "state", "set", f"{key}=true").reply["state"]
            assert key in forks.run(repo, "state").reply["state"]
    finally:
        stopping.set()
        keeper.join()
    assert 0 in runs
    assert_sound(repo, keys)


def test_a_prune_just_before_the_ref_moves_loses_nothing(repo, monkeypatch):
    move_ref = Store.move_ref

    def prune_then_move(*arguments):
        repo.git("gc", "-q", "--prune=now")
        return move_ref(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "move_ref", prune_then_move)
        repo.syncd("state", "set", "kept=true")
    assert_sound(repo, ["kept"])
    assert not list(repo.path.glob(".git/objects/pack/*.keep"))


@contextlib.contextmanager
def prune_slowly(repo, monkeypatch):
    """Look for what to prune just before a ref moves, and delete it after the block."""
    swap, doomed = Libgit.swap, []

    def swap_once_it_has_looked(*given):
        doomed.extend(line.split()[0] for line in repo.git("prune", "--dry-run").splitlines())
        return swap(*given)

    with monkeypatch.context() as patch:
        patch.setattr(Libgit, "swap", swap_once_it_has_looked)
        yield
    for name in doomed:
        (repo.path / ".git/objects" / name[:2] / name[2:]).unlink(missing_ok=True)


def test_a_prune_that_looked_before_the_ref_moved_loses_nothing(repo, monkeypatch):
    with prune_slowly(repo, monkeypatch):
        repo.syncd("state", "set", "kept=true")
    assert_sound(repo, ["kept"])


def test_a_prune_that_looked_before_a_merge_loses_nothing(repo, remote, monkeypatch):
    other = remote.clone("other")
    other.syncd("state", "set", "theirs=true", "--project", "theirs")
    other.syncd("sync")
    with prune_slowly(repo, monkeypatch):
        repo.syncd("sync")
    assert_sound(repo)


def test_a_prune_loses_nothing_where_packs_have_piled_up(repo, monkeypatch):
    monkeypatch.setattr(repack, "_PILE_OF_PACKS", 0)
    monkeypatch.setattr(roll_up, "_PACKS_AT_ONCE", 2)
    keys = [f"n{number}" for number in range(5)]
    for key in keys:
        with prune_slowly(repo, monkeypatch):
            repo.syncd("state", "set", f"{key}=true")
    assert_sound(repo, keys)


def test_fetched_records_are_never_loose(repo, remote):
    other = remote.clone("other")
    repo.syncd("sync")
    before = set(other.path.glob(".git/objects/??/*"))
    assert other.syncd("sync")["received"]
    assert set(other.path.glob(".git/objects/??/*")) == before
