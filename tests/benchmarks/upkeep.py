"""What syncd costs over time: an idle daemon, and the disk that a record takes."""

import time

import psutil

import syncd
from tests.benchmarks.history import add_records
from tests.benchmarks.library import STEPS_PER_PATH, directive_name, library, scratch_repo
from tests.benchmarks.scale import DIRECTIVES, in_ms, start_daemon
from tests.repos import eventually

APPENDS = 10_000
IDLE_SECONDS = 30


def measure_idle_daemon():
    """Return the CPU seconds that it uses, and the megabytes that it holds."""
    with scratch_repo(library(DIRECTIVES)) as repo:
        add_records(repo, DIRECTIVES * 10)
        start_daemon(repo)
        daemon = psutil.Process(repo.syncd("daemon", "status")["pid"])
        time.sleep(5)
        before = sum(daemon.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        return sum(daemon.cpu_times()[:2]) - before, daemon.memory_info().rss / 1e6


def measure_record_size():
    with scratch_repo(library(50)) as repo, syncd.open(repo.path) as opened:
        repo.git("config", "--unset", "gc.auto")
        for number in range(APPENDS):
            step = number % (STEPS_PER_PATH + 1)
            if step:
                opened.done(directive_name(step - 1))
            else:
                opened.start(set={"job": 0})
        eventually(lambda: not (repo.path / ".git/syncd/packing").exists(), 300)
        files = repo.path.glob(".git/objects/**/*")
        return sum(file.stat().st_blocks * 512 for file in files) / APPENDS / 1000


def main():
    seconds, megabytes = measure_idle_daemon()
    print(f"An idle daemon uses {in_ms(seconds)} of CPU in {IDLE_SECONDS} s.")
    print(f"It holds {megabytes:.0f} MB.")
    print(f"After {APPENDS:,} single appends, a record takes {measure_record_size():.2f} KB.")


if __name__ == "__main__":
    main()
