"""Commands on one path of 500 steps, and on one of 5,000. Near linear is ten times, or less."""

import resource
import shutil
import sys

from tests.benchmarks.library import scratch_repo
from tests.benchmarks.timing import seconds_of
from tests.docs.pages import table

SIZES = (500, 5_000)
COMMANDS = (
    ("check",),
    ("review", "HEAD~"),
    ("graph", "long"),
    ("rename", "work", "labour"),
)


def write_path(count, optional=None):
    """Every tenth step may go back to the one before it."""
    lines = ["description: A long path.", "steps:"]
    for number in range(count):
        keys = f"id: s{number}, directive: work"
        if number % 10 == 9:
            keys += f", next_on_failure: s{number - 1}"
        if number == optional:
            keys += ", required: false"
        lines.append(f"  - {{{keys}}}")
    return "\n".join(lines) + "\n"


def measure_cpu(repo, arguments):
    """With no index, so that each command proves the path itself."""
    shutil.rmtree(repo.path / ".git/syncd/index", ignore_errors=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds_of([sys.executable, "-m", "syncd", *arguments], repo.path)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure_commands(count):
    files = {
        ".syncd.yaml": "format: 1\n",
        "directives/work.yaml": "description: Work.\n",
        "paths/long.yaml": write_path(count),
    }
    with scratch_repo(files) as repo:
        repo.commit({"paths/long.yaml": write_path(count, optional=count // 2)})
        return [measure_cpu(repo, arguments) for arguments in COMMANDS]


def main():
    rows = [
        (f"`{arguments[0]}`", f"{short * 1000:,.0f}", f"{long * 1000:,.0f}", f"{long / short:.1f}")
        for arguments, short, long in zip(COMMANDS, *map(measure_commands, SIZES), strict=True)
    ]
    print(table(("Command", "500 steps, ms of CPU", "5,000 steps", "Times"), rows))


if __name__ == "__main__":
    main()
