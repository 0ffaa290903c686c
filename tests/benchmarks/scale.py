"""The main job with 10,000 directives and 100,000 records, and with a tenth of that.

`python -m tests.benchmarks.scale --write` puts its table in docs/reference/performance.md.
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

from syncd.base.client.daemon import Client
from syncd.base.location import locate
from syncd.core.formats import schema as schemas
from tests.benchmarks.history import add_records
from tests.benchmarks.library import (
    DIRECTIVES_PER_PATH,
    STEPS_PER_PATH,
    directive,
    directive_name,
    library,
    path_name,
    scratch_repo,
)
from tests.benchmarks.timing import START, seconds_of
from tests.docs.pages import table
from tests.repos import PROJECT, eventually

DIRECTIVES = 10_000
ROUNDS = 21
BIN = Path(sys.executable).parent
SYNCD = BIN / "syncd"
_edits = itertools.count()


def row(what, large, small="", note="", target=""):
    print(what, large, small, note, target, sep="\t", flush=True)
    return what, large, small, note, target


def in_ms(seconds):
    return f"{seconds * 1000:,.0f} ms"


def in_starts(seconds, start_seconds):
    return f"{seconds / start_seconds:.1f} starts"


def in_turns(*works, rounds=ROUNDS):
    """The median of each. They take turns, so that a slow spell of the machine slows all alike."""
    taken = [[work() for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def command(repo, *arguments):
    return lambda: seconds_of([SYNCD, *arguments], repo.path)


def hook(repo, event, **fields):
    """One run of the guard, as Claude Code's hook."""
    payload = json.dumps({"session_id": "timed", "cwd": str(repo.path), **fields}).encode()
    return lambda: seconds_of([SYNCD, "guard", "claude", event], repo.path, payload)


def before_shell(repo):
    return hook(repo, "PreToolUse", tool_name="Bash", tool_input={"command": "make test"})


def before_edit(repo):
    return hook(repo, "PreToolUse", tool_name="Write", tool_input={"file_path": "src/cart.py"})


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
    mark = next(_edits)
    text = f"{directive(3, DIRECTIVES)}metadata: {mark}\n"
    repo.write({f"directives/000/{directive_name(3)}.yaml": text})
    repo.git("add", f"directives/000/{directive_name(3)}.yaml")
    return mark


def time_done(repo):
    steps = itertools.cycle(range(STEPS_PER_PATH))

    def done():
        step = next(steps)
        if step == 0:
            repo.syncd("start", "--set", "job=0", "--project", "timed")
        return command(repo, "done", directive_name(step), "--project", "timed")()

    return done


def measure_megabytes(repo, *arguments):
    """The most that the command and its children hold together."""
    most = 0
    with psutil.Popen(
        [SYNCD, *arguments], cwd=repo.path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
    return most / 1e6


def cold_builds(large, small):
    schema = large.path / ".git/schema.json"
    schema.write_text(json.dumps(schemas.load_schema("directive")))
    files = sorted(
        str(file.relative_to(large.path)) for file in large.path.glob("directives/*/*.yaml")
    )

    def theirs():
        return seconds_of([BIN / "check-jsonschema", "--schemafile", schema, *files], large.path)

    def time_cold(index, *arguments):
        return [without(index, repo, command(repo, *arguments)) for repo in (large, small)]

    ours, tenth = in_turns(*time_cold("memo", "check"), rounds=3)
    note = f"{theirs() / ours:.1f} times faster than check-jsonschema"
    yield row("`check`, with no cache", in_ms(ours), in_ms(tenth), note, "20 times")

    seconds, tenth = in_turns(*time_cold("[dm]", "list", "paths"), rounds=1)
    yield row("Building the definitions index", in_ms(seconds), in_ms(tenth))

    seconds, tenth = in_turns(*time_cold("records", "state"), rounds=1)
    peak = without("records", large, lambda: measure_megabytes(large, "state"))()
    note = f"{peak:.0f} MB, with git's"
    yield row("Building the records index", in_ms(seconds), in_ms(tenth), note)


def compare_sizes(what, time_on, repos, target=""):
    seconds, tenth, start_seconds = in_turns(*map(time_on, repos), start)
    return row(what, in_ms(seconds), in_ms(tenth), in_starts(seconds, start_seconds), target)


def ask_next(repo):
    return command(repo, "next")


def before_stop(repo):
    return hook(repo, "Stop")


def compare_hot_paths(how, repos, target):
    yield compare_sizes(f"`next`, {how}", ask_next, repos, target)
    yield compare_sizes(f"`guard` on a shell command, {how}", before_shell, repos, target)
    yield compare_sizes(f"`guard` on an edit, {how}", before_edit, repos, target)


def commands(large, small):
    def check_an_edit():
        edit(large)
        return command(large, "check", "--staged")()

    seconds, start_seconds = in_turns(check_an_edit, start)
    note = in_starts(seconds, start_seconds)
    yield row("`check --staged` after one edit", in_ms(seconds), note=note, target="12 starts")
    large.git("commit", "-qm", "Edit")
    for repo in (large, small):
        repo.syncd("start", "--set", "job=1")
    yield from compare_hot_paths("no daemon", (large, small), "6 starts")
    yield compare_sizes("`guard` on a stop, no daemon", before_stop, (large, small))
    yield compare_sizes("`done`, flushed to disk", time_done, (large, small), "10 starts")
    for repo in (large, small):
        hold_to_a_path(repo)
    what = "`guard` on an edit under `require` and `edits`, no daemon"
    yield compare_sizes(what, before_edit, (large, small), "6 starts")


def hold_to_a_path(repo):
    """Have a rule ask for the path that is walked, give its step a scope, and work on a branch."""
    first = DIRECTIVES_PER_PATH
    file = f"directives/000/{directive_name(first)}.yaml"
    config = (repo.path / ".syncd.yaml").read_text()
    repo.commit(
        {
            ".syncd.yaml": f"{config}require: [{{files: [src/**], paths: [{path_name(1)}]}}]\n",
            file: f"{directive(first, DIRECTIVES // 10)}edits: ['*', '!tests/']\n",
        }
    )
    repo.git("switch", "-qc", "work")
    repo.commit({"notes.txt": "On a branch.\n"})
    repo.syncd("stop", "--reason", "Its definitions changed.")
    repo.syncd("start", "--set", "job=1")


def start_daemon(repo):
    """It builds its indexes itself, which is the most memory that it ever takes."""
    shutil.rmtree(repo.path / ".git/syncd/index")
    repo.syncd("daemon", "start")
    eventually(lambda: any(repo.syncd("daemon", "status").get("worktrees", {}).values()), 300)


def with_daemons(large, small):
    for repo in (large, small):
        start_daemon(repo)
    yield from compare_hot_paths("with the daemon", (large, small), "2.5 starts")
    client = Client(locate(str(large.path)))

    def commit_to_answer():
        mark = edit(large)
        large.git("commit", "-qm", "Edit")
        began = time.perf_counter()
        shown = client.ask("show", {"name": directive_name(3)})["result"]
        assert shown["definition"]["metadata"] == mark
        return time.perf_counter() - began

    (seconds,) = in_turns(commit_to_answer)
    client.close()
    yield row("From `git commit` returning to the new answer", in_ms(seconds))


def main():
    with (
        scratch_repo(library(DIRECTIVES)) as large,
        scratch_repo(library(DIRECTIVES // 10)) as small,
    ):
        add_records(large, DIRECTIVES * 10)
        add_records(small, DIRECTIVES)
        os.sync()
        rows = [*cold_builds(large, small), *commands(large, small), *with_daemons(large, small)]
    (start_seconds,) = in_turns(start)
    heading = ("What", "Full size", "A tenth", "Note", "Target")
    text = f"{table(heading, rows)}\n\nA start took {in_ms(start_seconds)}."
    print(text)
    if "--write" in sys.argv:
        page = PROJECT / "docs/reference/performance.md"
        marked = re.compile(
            r"(?<=<!-- measured -->\n\n).*?(?=\n\n<!-- end measured -->)", re.DOTALL
        )
        page.write_text(marked.sub(lambda _: text, page.read_text()))


if __name__ == "__main__":
    main()
