"""`next`, `done` and `guard` with 1,000,000 records, against 10,000 and the same definitions.

`python -m tests.benchmarks.million FOLDER` keeps the two repositories there, for the next run.
"""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import scale
from tests.benchmarks.history import import_walks
from tests.benchmarks.library import library
from tests.repos import Repo

MANY, FEW = 1_000_000, 10_000
DIRECTIVES = 1_000
WALKS_PER_COMMIT = 100  # With one, most of the time would go to writing the same folders again.


def open_or_generate(folder, count):
    path = folder / str(count)
    finished = path / ".git/generated"
    if finished.exists():
        return Repo(path)
    repo = Repo.create(path)
    repo.git("config", "user.name", "Bench")
    repo.git("config", "user.email", "bench@example.invalid")
    repo.git("config", "gc.auto", "0")
    repo.commit(library(DIRECTIVES))
    repo.git("repack", "-adq")
    import_walks(repo, count, WALKS_PER_COMMIT)
    finished.touch()
    return repo


def measure_rebuild(repo):
    for file in repo.path.glob(".git/syncd/index/records*"):
        file.unlink()
    began = time.perf_counter()
    megabytes = scale.measure_megabytes(repo, "state")
    seconds = time.perf_counter() - began
    on_disk = sum(file.stat().st_size for file in repo.path.glob(".git/syncd/index/records*"))
    print(f"Rebuilding the index: {seconds:.0f} s, {megabytes:.0f} MB with git's.", end=" ")
    print(f"It takes {on_disk / 1e6:,.0f} MB on disk.", flush=True)


def compare(large, small):
    for repo in (large, small):
        repo.run("stop")  # An earlier run left these walks open.
        repo.run("stop", "--project", "timed")
        repo.syncd("start", "--set", "job=1")
    for what, timer in (
        ("next", lambda repo: scale.command(repo, "next")),
        ("guard on an edit", scale.before_edit),
        ("guard on a stop", lambda repo: scale.hook(repo, "Stop")),
        ("done", scale.time_done),
    ):
        many, few = scale.in_turns(timer(large), timer(small))
        print(what, scale.in_ms(many), scale.in_ms(few), f"{many / few:.2f} times", sep="\t")


def main():
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    with contextlib.ExitStack() as cleanup:
        if sys.argv[1:]:
            folder = Path(sys.argv[1]).resolve()
        else:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="syncd-bench-")))
        large = open_or_generate(folder, MANY)
        small = open_or_generate(folder, FEW)
        measure_rebuild(large)
        os.sync()
        compare(large, small)


if __name__ == "__main__":
    main()
