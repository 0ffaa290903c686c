"""Measures a walk of one step whose only check is a command, among many untracked files.

Run it as `python -m tests.benchmarks.gates [FILES]`.
"""

import os
import subprocess
import sys
import time

from tests.benchmarks.library import scratch_repo
from tests.repos import SYNCD

FILES, LINES = 10_000, 200
CRITERION = {"id": "it", "description": "It runs.", "check": {"command": ["true"]}}
PROJECT = {
    ".syncd.yaml": {"format": 1},
    "directives/a.yaml": {"description": "A", "acceptance_criteria": [CRITERION]},
    "paths/p.yaml": "steps: [a]\n",
}


def write_files(repo, count):
    for number in range(count):
        file = repo.path / f"out/{number // 100}/{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"Line {line} of file {number}\n" for line in range(LINES)))


def measure(repo, label, *arguments):
    environment = os.environ | {"SYNCD_TRUST": "all"}
    began = time.perf_counter()
    child = subprocess.Popen(
        [*SYNCD, *arguments], cwd=repo.path, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0
    seconds = time.perf_counter() - began
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{label:40}{seconds:6.2f} s  CPU {cpu:5.2f}  {usage.ru_maxrss / 1024:4.0f} MB")


def main(count=FILES):
    print(f"{count:,} untracked files of {LINES} lines")
    with scratch_repo(PROJECT) as repo:
        measure(repo, "start, with none", "start", "p")
        write_files(repo, count)
        measure(repo, "done, when the step wrote them", "done", "a")
        time.sleep(3)  # A file counts as older than a walk only by a margin.
        measure(repo, "start, when they are there", "start", "p")
        measure(repo, "done, when they were there before", "done", "a")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
