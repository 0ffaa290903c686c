"""Times an eval of 1,000 cases, beside other tools on the same work, with no network.

    python -m tests.benchmarks.evals [ROUNDS] [--promptfoo PROGRAM] [--inspect]

PROGRAM is an installed `promptfoo`. `--inspect` installs Inspect AI, which takes 40 s a round.
"""

import argparse
import json
import os
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import httpx

from tests.agents.harness.network import Network
from tests.benchmarks.echo import echo_model
from tests.benchmarks.library import scratch_repo
from tests.benchmarks.timing import median_seconds
from tests.repos import PROJECT, SYNCD

CASES, CONCURRENCY, ROUNDS = 1000, 10, 3
INSTRUCTIONS = "Repeat what you are told."
REGEX = r"ships in \d+ days"
# One case in ten says the first and one in five the second, to catch a grader that passes all.
ABSENT, EDITED = "refund", "Sorry"
PASSING = {ABSENT: CASES - CASES // 10, EDITED: CASES - CASES // 5}

INSPECT = PROJECT / ".venv" / "inspect"
INSPECT_PACKAGES = ("inspect-ai==0.3.298", "openai==3.76.1")


class Taken(NamedTuple):
    seconds: float
    cpu: float
    server_cpu: float


def prompt(number):
    ending = {0: "Sorry, a refund is due.", 5: "Sorry for the wait."}.get(
        number % 10, "Thank you for your order."
    )
    return f"Order {number:04} ships in {number % 9 + 1} days. {ending}"


def suite(absent):
    cases = (
        f"  - id: case_{number:04}\n    prompt: {prompt(number)}\n    assertions:\n"
        f"      - contains: Order {number:04}\n      - regex: {REGEX}\n"
        f"      - not: {{contains: {absent}}}\n"
        for number in range(CASES)
    )
    return {"evals/echo.yaml": "directives: [repeat]\ncases:\n" + "".join(cases)}


def project(url):
    model = {"api": "openai", "base_url": url, "model": "echo", "concurrency": CONCURRENCY}
    return suite(ABSENT) | {
        ".syncd.yaml": {"format": 1, "models": {"echo": model}},
        "directives/repeat.yaml": {"description": "Repeats.", "instructions": INSTRUCTIONS},
    }


def timed(command, folder, variables, url, calls):
    """Time a whole command and its children. It must call the model exactly `calls` times."""

    def readings():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, httpx.get(url, trust_env=False).json()

    # Python would compile every module on every start.
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
    }
    environment |= {"no_proxy": "127.0.0.1"} | variables
    cpu_before, server_before = readings()
    began = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    seconds = time.perf_counter() - began
    cpu, server = readings()
    assert (done.returncode, server["calls"] - server_before["calls"]) == (0, calls), done
    return Taken(seconds, cpu - cpu_before, server["cpu"] - server_before["cpu"])


def megabytes(folder):
    return sum(file.stat().st_blocks for file in Path(folder).rglob("*")) * 512 / 1e6


def with_syncd(url, times, sizes):
    with scratch_repo(project(url)) as repo:

        def evaluate(name, calls, absent):
            times[name].append(
                timed([*SYNCD, "eval"], repo.path, {"SYNCD_TRUST": "all"}, url, calls)
            )
            runs = repo.syncd("eval")["suites"][0]["runs"]
            assert (len(runs), sum(run["status"] == "passed" for run in runs)) == (
                CASES,
                PASSING[absent],
            )

        objects = repo.path / ".git/objects"
        before = megabytes(objects)
        evaluate("syncd", CASES, ABSENT)
        sizes["syncd, records and transcripts"].append(megabytes(objects) - before)
        sizes["syncd, indexes"].append(megabytes(repo.path / ".git/syncd"))
        packed = repo.clone("packed", "--mirror")
        sizes["syncd, once git has packed them"].append(megabytes(packed.path / "objects") - before)
        evaluate("syncd, nothing stale", 0, ABSENT)
        repo.write(suite(EDITED))
        evaluate("syncd, an assertion edited", 0, EDITED)
        assert repo.try_git("fsck", "--strict", "--no-dangling")[:2] == (0, "")


def promptfoo_config(url):
    tests = [
        {
            "vars": {"prompt": prompt(number)},
            "assert": [
                {"type": "contains", "value": f"Order {number:04}"},
                {"type": "regex", "value": REGEX},
                {"type": "not-contains", "value": ABSENT},
            ],
        }
        for number in range(CASES)
    ]
    messages = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": "{{prompt}}"},
    ]
    provider = {"id": "openai:chat:echo", "config": {"apiBaseUrl": url, "apiKey": "none"}}
    return {"prompts": [json.dumps(messages)], "providers": [provider], "tests": tests}


def with_promptfoo(program, url, times, sizes):
    """It keeps its results, as syncd does. Its cache and display are off, to save it time."""
    with tempfile.TemporaryDirectory(prefix="syncd-bench-") as folder:
        Path(folder, "config.json").write_text(json.dumps(promptfoo_config(url)))
        command = [program, "eval", "-c", "config.json", "--max-concurrency", str(CONCURRENCY)]
        command += ["--no-cache", "--no-table", "--no-progress-bar"]
        variables = {
            "HOME": folder,
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
            "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
        }
        times["promptfoo"].append(timed(command, folder, variables, url, CASES))
        kept = Path(folder, ".promptfoo")
        sizes["promptfoo, its database and logs"].append(megabytes(kept))
        with closing(sqlite3.connect(kept / "promptfoo.db")) as database:
            counts = database.execute("SELECT count(*), sum(success) FROM eval_results").fetchone()
        assert counts == (CASES, PASSING[ABSENT]), counts


def with_inspect(url, times, sizes):
    with tempfile.TemporaryDirectory(prefix="syncd-bench-") as folder:
        shutil.copy(Path(__file__).with_name("inspect_task.py"), folder)
        samples = (
            {
                "id": n + 1,
                "input": prompt(n),
                "target": f"Order {n:04}",
                "metadata": {"regex": REGEX, "absent": ABSENT},
            }
            for n in range(CASES)
        )
        Path(folder, "cases.jsonl").write_text(
            "".join(json.dumps(sample) + "\n" for sample in samples)
        )
        command = [INSPECT / "bin/inspect", "eval", "inspect_task.py", "--display", "none"]
        command += ["-T", "cases=cases.jsonl", "-T", f"instructions={INSTRUCTIONS}"]
        command += [
            "--model",
            "openai-api/echo/echo",
            "--model-base-url",
            url,
            "--max-connections",
            str(CONCURRENCY),
        ]
        variables = {"ECHO_API_KEY": "none", "XDG_DATA_HOME": folder, "XDG_CACHE_HOME": folder}
        times["Inspect"].append(timed(command, folder, variables, url, CASES))
        sizes["Inspect, its log"].append(megabytes(Path(folder, "logs")))
        [log] = Path(folder, "logs").iterdir()
        dump = [INSPECT / "bin/inspect", "log", "dump", "--header-only", log]
        results = json.loads(subprocess.check_output(dump, env=os.environ | variables))["results"]
        passed = [
            round(score["metrics"]["accuracy"]["value"] * CASES) for score in results["scores"]
        ]
        assert (results["completed_samples"], passed) == (CASES, [CASES, CASES, PASSING[ABSENT]]), (
            results
        )


def install_inspect():
    if not (INSPECT / "bin/pip").exists():
        subprocess.run([sys.executable, "-m", "venv", INSPECT], check=True)
    subprocess.run([INSPECT / "bin/pip", "install", "--quiet", *INSPECT_PACKAGES], check=True)


def report(times, sizes, start):
    for name, rounds in times.items():
        seconds, cpu, server = map(statistics.median, zip(*rounds, strict=True))
        spread = f"{min(rounds).seconds:.2f} to {max(rounds).seconds:.2f}"
        print(
            f"{name:28}{seconds:6.2f} s ({spread}) {seconds / start:5.0f} starts  "
            f"CPU {cpu:.2f}, server {server:.2f}"
        )
    for name, rounds in sizes.items():
        print(f"{name:34}{statistics.median(rounds):5.1f} MB")
    for rival in sorted(times.keys() & {"promptfoo", "Inspect"}):
        pairs = list(zip(times[rival], times["syncd"], strict=True))
        faster = [f"{theirs.seconds / ours.seconds:.1f}" for theirs, ours in pairs]
        leaner = [f"{theirs.cpu / ours.cpu:.1f}" for theirs, ours in pairs]
        print(f"Times faster than {rival}, by round:", *faster)
        print(f"Times less CPU than {rival}, by round:", *leaner)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


def measure(options):
    start = median_seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True), 21)
    print(f"{CASES:,} cases, {CONCURRENCY} at once. One start of Python: {start * 1000:.0f} ms")
    times, sizes = defaultdict(list), defaultdict(list)
    with echo_model() as url:
        # They take turns, so that a busy spell slows them all.
        for _ in range(options.rounds):
            with_syncd(url, times, sizes)
            if options.promptfoo:
                with_promptfoo(options.promptfoo, url, times, sizes)
            if options.inspect:
                with_inspect(url, times, sizes)
    report(times, sizes, start)


def run_offline():
    """Run this benchmark again, with only loopback, a scratch HOME and an empty environment."""
    with closing(Network()) as network, tempfile.TemporaryDirectory(prefix="syncd-bench-") as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": tempfile.gettempdir()}
        again = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--is-offline"]
        subprocess.run([*network.prefix, *again], env=environment, check=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("rounds", nargs="?", type=int, default=ROUNDS)
    parser.add_argument("--promptfoo", metavar="PROGRAM", type=os.path.abspath)
    parser.add_argument("--inspect", action="store_true")
    parser.add_argument("--is-offline", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.is_offline:
        measure(options)
        return
    if options.inspect:
        install_inspect()
    if options.promptfoo or options.inspect:
        run_offline()
    else:
        measure(options)


if __name__ == "__main__":
    main()
