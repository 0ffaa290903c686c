"""git's own housekeeping, at the worst moments."""

import threading

import pytest

from syncd.storage.git.libgit import Libgit
from syncd.storage.git.store import Store
from tests.faults.soundness import assert_sound


@pytest.mark.parametrize("chore", ["gc -q --prune=now", "repack -adq", "pack-refs --all --prune"])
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


def test_a_gc_that_looked_before_the_ref_moved_and_deletes_afterwards_loses_nothing(
    repo, monkeypatch
):
    swap, doomed = Libgit.swap, []

    def swap_once_it_has_looked(*given):
        (repo.path / ".git/gc.pid").touch()
        doomed.extend(line.split()[0] for line in repo.git("prune", "--dry-run").splitlines())
        return swap(*given)

    with monkeypatch.context() as patch:
        patch.setattr(Libgit, "swap", swap_once_it_has_looked)
        repo.syncd("state", "set", "kept=true")
    for name in doomed:
        (repo.path / ".git/objects" / name[:2] / name[2:]).unlink()
    assert doomed
    assert_sound(repo, ["kept"])
