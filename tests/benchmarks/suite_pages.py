"""A suite's pages with 500 cases and 100 iterations, and judging 40 of its outputs in Chromium.

`python -m tests.benchmarks.suite_pages FOLDER` measures a repository that `fill` has made.
"""

import json
import os
import shutil
import statistics
import sys
import time
from contextlib import closing

from playwright.sync_api import sync_playwright

from syncd.base.canonical import canonical, digest, hash_values
from syncd.base.location import locate
from syncd.operations.retry import open_checkout
from syncd.storage.records.eval_records import AttemptRecord, IterationRecord
from tests.benchmarks.library import scratch_repo
from tests.benchmarks.pages import start_ui
from tests.benchmarks.scale import command, in_ms
from tests.evals.suites import case, directive, suite
from tests.models import ModelServer
from tests.repos import Repo

CASES, ITERATIONS, JUDGED = 500, 100, 40
VIEWS = (
    "?",
    "/iterations?",
    "/compare?",
    "/output?case=c7&",
    "/output?case=c7&iteration=50&",
    "/judge?",
)


def fill(repo):
    """The first and the last iteration really run. Those between are copies of the first."""
    os.environ["SYNCD_TRUST"] = "all"
    cases = [case(f"c{n}", f"It says c{n}", category=f"k{n % 10}") for n in range(CASES)]
    with closing(ModelServer()) as server:
        repo.commit({".syncd.yaml": server.config()} | directive("Be brief.") | suite(*cases))
        repo.syncd("eval", "s")
        copy_iteration(repo, ITERATIONS - 2)
        repo.commit(directive("Be kind."))
        repo.syncd("eval", "s")
    repo.git("repack", "-adq")


def copy_iteration(repo, copies):
    def read(kind):
        bodies = repo.column(f"select body from records where type = '{kind}'")
        return [json.loads(body) for body in bodies]

    first = IterationRecord.from_json(read("iteration")[0])
    attempts = [AttemptRecord.from_json(body) for body in read("attempt")]
    with closing(open_checkout(locate(str(repo.path)))) as checkout:
        original = checkout.records().blob(first.snapshot)
        with checkout.journal() as journal:
            for number in range(copies):
                snapshot = json.loads(original)
                for entry in snapshot["cases"]:
                    for slot in entry["attempts"]:
                        slot["grading"] = hash_values(number, slot["grading"])
                blob = canonical(snapshot)
                name = digest(blob)
                hashes = {"iteration": name, "content": name, "snapshot": name}
                records = [first.replace(**journal.draft("iteration"), **hashes)]
                for attempt in attempts:
                    grading = hash_values(number, attempt.grading)
                    own = {"grading": grading, "generation": grading, "output": grading[:16]}
                    records.append(attempt.replace(**journal.draft("attempt"), **own))
                journal.append("Copy an iteration", records, [blob])


def time_fresh_index(repo):
    """`next` must see each record's type, and leaves the results to the first that asks."""
    for file in repo.path.glob(".git/syncd/index/records*"):
        file.unlink()
    for arguments in (["next"], ["sql", "select count(*) from runs"]):
        seconds = command(repo, *arguments)()
        print(f"`{arguments[0]}` on a fresh index: {in_ms(seconds)}")


def measure(repo):
    time_fresh_index(repo)
    with start_ui(repo) as ui:
        for view in VIEWS:
            ui.get(f"{ui.origin}/suites/s{view}{ui.query}")
        time_judging(f"{ui.origin}/suites/s/judge?{ui.query}")
    print("labels recorded:", repo.syncd("calibrate")["labels"])


def time_judging(url):
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(url)

        def label(keys):
            done = int(tab.text_content("#progress").split()[0]) + len(keys)
            began = time.perf_counter()
            tab.keyboard.type(keys)
            tab.evaluate(_WAIT_FOR_PROGRESS, f"{done} of")
            return time.perf_counter() - began

        taken = [label("pf"[number % 2]) for number in range(JUDGED)]
        print(f"{JUDGED} outputs, one key at a time: {sum(taken):.1f} s")
        print(f"from a key to the next output: median {statistics.median(taken) * 1000:.0f} ms")
        print(f"{JUDGED} more, with all keys at once: {label('p' * JUDGED):.1f} s")


_WAIT_FOR_PROGRESS = """start => new Promise(resolve => {
    const read = () => document.getElementById("progress").textContent;
    const check = () => read().startsWith(start) && resolve();
    document.addEventListener("syncd:updated", check);
    check();
})"""


def main():
    if sys.argv[1:]:
        measure(Repo(sys.argv[1]))
        return
    with scratch_repo(directive("Be brief.")) as repo:
        fill(repo)
        measure(repo)


if __name__ == "__main__":
    main()
