"""What looking at the work tree costs `done`, in a repository of 50,000 files."""

import itertools
import sys
import time
from pathlib import Path

from tests.benchmarks.library import scratch_repo
from tests.benchmarks.scale import in_ms, in_turns
from tests.benchmarks.timing import seconds_of

FILES = 50_000
SYNCD = Path(sys.executable).parent / "syncd"
LOOP = "{max_visits: 1000, steps: [{directive: work, next_on_failure: work, max_retries: 1000%s}]}"


def time_done(repo, path):
    """Return a timer of one step that edits one file."""
    seconds_of([SYNCD, "start", path, "--project", path], repo.path)
    edits = itertools.count()

    def done():
        repo.write({"src/0/0.txt": f"{path} {next(edits)}\n"})
        command = [SYNCD, "done", "work", "--outcome", "failure", "--project", path]
        return seconds_of(command, repo.path)

    return done


def main():
    files = {f"src/{number // 100}/{number}.txt": f"{number}\n" for number in range(FILES)}
    files |= {
        ".syncd.yaml": "format: 1\n",
        "directives/work.yaml": "description: Work.\n",
        "paths/free.yaml": LOOP % "",
        "paths/scoped.yaml": LOOP % ", edits: [src/]",
    }
    with scratch_repo(files) as repo:
        time.sleep(1)  # git reads each file that is as new as its index.
        repo.git("status")
        status, free, scoped = in_turns(
            lambda: seconds_of(["git", "status"], repo.path),
            time_done(repo, "free"),
            time_done(repo, "scoped"),
        )
    print("`git status`", in_ms(status), sep="\t")
    print("`done` with no scope", in_ms(free), sep="\t")
    print(
        "`done` with a scope", in_ms(scoped), f"{(scoped - free) / status:+.1f} statuses", sep="\t"
    )


if __name__ == "__main__":
    main()
