"""The main job with 10,000 directives and 100,000 records, and with a tenth of that.

`python -m tests.benchmarks.scale --write` puts its table in docs/performance.md.
"""

import contextlib
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

import syncd
from syncd.base.client.daemon import Client
from syncd.base.location import locate
from syncd.core.formats import schema as schemas
from tests.benchmarks.history import add_records
from tests.benchmarks.library import (
    STEPS_PER_PATH,
    directive,
    directive_name,
    library,
    scratch_repo,
)
from tests.benchmarks.timing import START, seconds_of
from tests.docs.pages import table
from tests.repos import PROJECT, eventually

DIRECTIVES, APPENDS, ROUNDS, IDLE_SECONDS = 10_000, 10_000, 21, 30
BIN = Path(sys.executable).parent
SYNCD = BIN / "syncd"
_edits = itertools.count()


def row(what, found, target, is_met):
    print(made := (what, found, target + ", **missed**" * (not is_met)), flush=True)
    return made


def in_turns(*works, rounds=ROUNDS):
    """The median of each. They take turns, so that a slow spell of the machine slows all alike."""
    taken = [[work() for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def command(repo, *arguments):
    return lambda: seconds_of([SYNCD, *arguments], repo.path)


def start():
    return seconds_of(START)


def without(index, repo, work):
    def cold():
        for file in repo.path.glob(f".git/syncd/index/{index}*"):
            file.unlink()
        return work()

    return cold


def edit(repo):
    """A directive that a path uses, so that the path must be proved again."""
    text = f"{directive(3, DIRECTIVES)}metadata: {(mark := next(_edits))}\n"
    repo.write({f"directives/000/{directive_name(3)}.yaml": text})
    repo.git("add", f"directives/000/{directive_name(3)}.yaml")
    return mark


def finishing(repo):
    steps = itertools.cycle(range(STEPS_PER_PATH))

    def done():
        if (step := next(steps)) == 0:
            repo.syncd("start", "--set", "job=0", "--project", "timed")
        return command(repo, "done", directive_name(step), "--project", "timed")()

    return done


def megabytes_of(repo, *arguments):
    """The most that the command and its children hold together."""
    most = 0
    with psutil.Popen(
        [SYNCD, *arguments], cwd=repo.path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                most = max(
                    most,
                    sum(
                        one.memory_info().rss
                        for one in (process, *process.children(recursive=True))
                    ),
                )
            time.sleep(0.02)
    return most / 1e6


def cold_builds(large, small):
    schema = large.path / ".git/schema.json"
    schema.write_text(json.dumps(schemas.schema("directive")))
    files = sorted(
        str(file.relative_to(large.path)) for file in large.path.glob("directives/*/*.yaml")
    )

    def theirs():
        return seconds_of([BIN / "check-jsonschema", "--schemafile", schema, *files], large.path)

    ours, tenth, other = in_turns(
        *(without("memo", one, command(one, "check")) for one in (large, small)), theirs, rounds=3
    )
    found = f"{ours:.1f} s, {other / ours:.1f} times faster than check-jsonschema's {other:.0f} s"
    yield row("Cold `check`", found, "8 times", other / ours >= 8)
    yield growth("cold `check`", ours, tenth, 12)
    listing = (without("[dm]", one, command(one, "list", "paths")) for one in (large, small))
    yield growth("building the definitions index", *in_turns(*listing, rounds=3), 12)
    seconds, tenth = in_turns(
        *(without("records", one, command(one, "state")) for one in (large, small)), rounds=3
    )
    peak = without("records", large, lambda: megabytes_of(large, "state"))()
    found = f"{seconds:.1f} s, {peak:.0f} MB with git's"
    yield row("Rebuilding the records index", found, "10 s, 300 MB", seconds <= 10 and peak <= 300)
    yield growth("rebuilding the records index", seconds, tenth, 12)


def growth(what, large, small, most):
    found = f"{large / small:.2f} times: {small:.2f} s to {large:.2f} s"
    return row(f"From a tenth: {what}", found, f"{most} times", large / small <= most)


def in_starts(what, seconds, one, most):
    return row(
        what,
        f"{seconds / one:.1f} starts, {seconds * 1000:.0f} ms",
        f"{most} starts",
        seconds / one <= most,
    )


def commands(large, small):
    def staged():
        edit(large)
        return command(large, "check", "--staged")()

    yield in_starts("`check --staged` after one edit", *in_turns(staged, start), 35)
    large.git("commit", "-qm", "Edit")
    for repo in (large, small):
        repo.syncd("start", "--set", "job=1")
    seconds, tenth, one = in_turns(command(large, "next"), command(small, "next"), start)
    yield in_starts("`next`, no daemon", seconds, one, 15)
    yield growth("`next`, no daemon", seconds, tenth, 1.5)
    seconds, tenth, one = in_turns(finishing(large), finishing(small), start)
    yield in_starts("`done`, flushed to disk", seconds, one, 20)
    yield growth("`done`", seconds, tenth, 1.5)


def with_daemons(large, small):
    """Each daemon builds its indexes itself, which is the most memory that it ever takes."""
    for repo in (large, small):
        shutil.rmtree(repo.path / ".git/syncd/index")
        repo.syncd("daemon", "start")
        eventually(
            lambda repo=repo: any(repo.syncd("daemon", "status").get("worktrees", {}).values()), 300
        )
    seconds, tenth, one = in_turns(command(large, "next"), command(small, "next"), start)
    yield in_starts("`next`, with the daemon", seconds, one, 6)
    yield growth("`next`, with the daemon", seconds, tenth, 1.5)
    client = Client(locate(str(large.path)))

    def commit_to_answer():
        mark = edit(large)
        large.git("commit", "-qm", "Edit")
        began = time.perf_counter()
        assert (
            client.ask("show", {"name": directive_name(3)})["result"]["definition"]["metadata"]
            == mark
        )
        return time.perf_counter() - began

    (seconds,) = in_turns(commit_to_answer)
    client.close()
    yield row(
        "From `git commit` returning to the new answer",
        f"{seconds * 1000:.0f} ms",
        "50 ms",
        seconds <= 0.05,
    )
    daemon = psutil.Process(large.syncd("daemon", "status")["pid"])
    time.sleep(5)
    before = sum(daemon.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    used, held = sum(daemon.cpu_times()[:2]) - before, daemon.memory_info().rss / 1e6
    found = f"{used:.2f} s of CPU in {IDLE_SECONDS} s, {held:.0f} MB"
    yield row("The idle daemon", found, "None measurable, 150 MB", used < 0.015 and held < 150)


def packing():
    with scratch_repo(library(50)) as repo, syncd.open(repo.path) as opened:
        repo.git("config", "--unset", "gc.auto")
        for number in range(APPENDS):
            if step := number % (STEPS_PER_PATH + 1):
                opened.done(directive_name(step - 1))
            else:
                opened.start(set={"job": 0})
        eventually(lambda: not (repo.path / ".git/syncd/packing").exists(), 300)
        size = (
            sum(file.stat().st_blocks * 512 for file in repo.path.glob(".git/objects/**/*"))
            / APPENDS
            / 1000
        )
        yield row(
            f"On disk after {APPENDS:,} single appends",
            f"{size:.2f} KB a record",
            "About 2 KB",
            size <= 2.2,
        )


def main():
    with (
        scratch_repo(library(DIRECTIVES)) as large,
        scratch_repo(library(DIRECTIVES // 10)) as small,
    ):
        add_records(large, DIRECTIVES * 10)
        add_records(small, DIRECTIVES)
        os.sync()
        rows = [one for part in (cold_builds, commands, with_daemons) for one in part(large, small)]
    rows = sorted([*rows, *packing()], key=lambda one: one[0].startswith("From a tenth"))
    text = f"{table(('What', 'Measured', 'Target'), rows)}\n\nA start was {in_turns(start)[0] * 1000:.0f} ms."
    print(text)
    if "--write" in sys.argv:
        page = PROJECT / "docs/performance.md"
        marked = re.compile(
            r"(?<=<!-- measured -->\n\n).*?(?=\n\n<!-- end measured -->)", re.DOTALL
        )
        page.write_text(marked.sub(lambda _: text, page.read_text()))


if __name__ == "__main__":
    main()
