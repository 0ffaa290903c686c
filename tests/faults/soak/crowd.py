"""Many writers at once, over several clones that sync while they write."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.faults.soak.checks import assert_nothing_lost, make_mark
from tests.faults.soak.victims import BRANCH, CONFIG, create_remote
from tests.faults.soundness import LIBRARY
from tests.repos import Repo

# Refusals that say to try again. They acknowledge nothing.
_BUSY = ("push-rejected", "remote-timeout", "records-busy", "clone-busy")


def write_in_a_crowd(folder, forks, writers, clones, records, chance):
    """Have each writer make so many records. Return the counts of records, syncs and refusals."""
    first = Repo.create(folder / "first")
    first.commit(CONFIG | LIBRARY)
    remote = create_remote(first)
    repos = [remote.clone(f"clone-{number}") for number in range(clones)]
    all_ready = threading.Barrier(writers)
    sync_after = [chance.randrange(records) for _ in range(writers)]
    acknowledged = [[] for _ in repos]
    refusals = []

    def run(repo, *arguments):
        ended = forks.run(repo, *arguments)
        if ended.code != 0:
            assert ended.code and json.loads(ended.out)["error"]["code"] in _BUSY, ended
            refusals.append(ended)
        return ended.code == 0

    def write(writer):
        clone = writer % clones
        all_ready.wait()
        for number in range(records):
            mark = make_mark(writer, number)
            # A clone's writers share a project, so each record builds on another writer's.
            setting = f"w{writer}.n{number}={mark}"
            if run(repos[clone], "state", "set", setting, "--project", f"p{clone}"):
                acknowledged[clone].append(mark)
            if number == sync_after[writer]:
                run(repos[clone], "sync")

    with ThreadPoolExecutor(writers) as pool:
        list(pool.map(write, range(writers)))
    for repo in repos * 2:
        repo.syncd("sync")
    _assert_all_agree(remote, repos, acknowledged)
    return {"acknowledged": sum(map(len, acknowledged)), "told to try again": len(refusals)}


def _assert_all_agree(remote, repos, acknowledged):
    everything = [mark for marks in acknowledged for mark in marks]
    assert_nothing_lost(remote, everything, BRANCH)
    for repo in repos:
        assert_nothing_lost(repo, everything)
        assert repo.syncd("status")["conflicts"] == []
        for clone, marks in enumerate(acknowledged):
            state = repo.syncd("state", "--project", f"p{clone}")["state"]
            assert set(state.values()) == set(marks), "lost updates"
