"""Run the soak in full: python -m tests.faults.soak [--kills N] [--seed N] [PART...]"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import pygit2  # noqa: F401  With it, what runs in this process starts no git.

from tests.faults.forking import Forks
from tests.faults.soak.crowd import write_in_a_crowd
from tests.faults.soak.kills import kill_repeatedly
from tests.faults.soak.victims import VICTIMS

BACKENDS = ("git", "libgit2")
CROWD = "crowd"
GIT_CONFIG = """\
[user]\nname = Test\nemail = test@example.invalid
[init]\ndefaultBranch = main
[receive]\nautogc = false
[maintenance]\nautoDetach = false
[gc]\nautoDetach = false
"""


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join([*VICTIMS, CROWD])}")
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--writers", type=int, default=64)
    parser.add_argument("--clones", type=int, default=8)
    parser.add_argument("--records", type=int, default=5, help="for each writer")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def pin_environment(folder):
    """Keep the developer's settings out, and all that the soak makes inside `folder`."""
    (folder / ".gitconfig").write_text(GIT_CONFIG)
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    os.environ.clear()
    os.environ.update(HOME=str(folder), TMPDIR=str(folder), PATH=path, GIT_CONFIG_NOSYSTEM="1")
    os.environ.update(SYNCD_DEBUG="1", SYNCD_TRUST="all")
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[3])


def run_part(folder, part, backend, kills, options):
    chance = random.Random(f"{options.seed} {part} {backend}")
    forks = Forks(backend)
    try:
        if part == CROWD:
            sizes = (options.writers, options.clones, options.records)
            return write_in_a_crowd(folder, forks, *sizes, chance)
        return kill_repeatedly(VICTIMS[part](folder), forks, kills, chance)
    finally:
        forks.close()


def list_jobs(options):
    """Yield each part with a backend, and its share of the kills."""
    parts = options.parts or [*VICTIMS, CROWD]
    victims = [(part, backend) for part in parts if part != CROWD for backend in BACKENDS]
    for number, (part, backend) in enumerate(victims):
        yield part, backend, len(range(number, options.kills, len(victims)))
    if CROWD in parts:
        yield CROWD, BACKENDS[0], 0


def describe(counts):
    return ", ".join(f"{count:,} {kind}" for kind, count in sorted(counts.items()))


def main():
    options = parse_arguments()
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    pin_environment(folder)
    began = time.monotonic()
    landed = Counter()
    failures = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        jobs = {}
        for part, backend, kills in list_jobs(options):
            place = folder / f"{part}-{backend}".replace(" ", "-")
            jobs[pool.submit(run_part, place, part, backend, kills, options)] = (part, backend)
        for job in as_completed(jobs):
            part, backend = jobs[job]
            if job.exception():
                failures += 1
                print(f"{part} ({backend}): FAILED", flush=True)
                traceback.print_exception(job.exception())
                continue
            print(f"{part} ({backend}): {describe(job.result())}", flush=True)
            if part != CROWD:
                landed += job.result()

    print(f"{landed.total():,} kills: {describe(landed)}")
    print(f"seed {options.seed}, {time.monotonic() - began:.0f} s, {failures} parts failed")
    if failures:
        sys.exit(f"the repositories are in {folder}")
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
