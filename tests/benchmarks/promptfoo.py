"""Compares the verdicts of imported suites with those of promptfoo itself.

    python -m tests.benchmarks.promptfoo PROGRAM [CONFIG...]

PROGRAM is an installed `promptfoo`. It runs with no network and a scratch HOME. Each CONFIG is
copied with its folder, and its providers are replaced by `echo`. With none, the tests' samples are
compared. A case is left out if it needs a judge, or has an assertion that was not imported.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from syncd.core.definitions.suites.finish import finish_suite
from syncd.core.formats.yaml.read import read_yaml
from tests.exchange.promptfoo.samples import CONFIG

OFFLINE = ("unshare", "--map-root-user", "--net")
# The judge is never reached: it only lets the other cases of its suite run.
SETTINGS = {"format": 1, "models": {"none": {"command": ["true"]}}, "judge": "none"}


def run(folder, *command):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder.parent),
        "SYNCD_TRUST": "all",
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
    }
    return subprocess.run(
        [*OFFLINE, *command],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )


def ask_promptfoo(program, folder):
    """Return each output with whether its test passed."""
    options = (
        "--grader",
        "echo",
        "--no-cache",
        "--no-write",
        "--no-table",
        "-o",
        "../results.json",
    )
    finished = run(folder, program, "eval", "-c", "compared.json", *options)
    file = folder.parent / "results.json"
    if not file.exists():
        raise SystemExit(f"promptfoo gave no results:\n{finished.stdout}{finished.stderr}")
    results = json.loads(file.read_text())["results"]["results"]
    return {(row["promptIdx"], row["testIdx"]): row for row in results}


def ask_syncd(folder):
    """Yield the place of each case among the prompts and tests, the case, and its status."""
    syncd = (str(Path(sys.executable).with_name("syncd")), "--json")
    run(folder, "git", "init", "-q")
    (folder / ".syncd.yaml").write_text(json.dumps(SETTINGS))
    imported = json.loads(run(folder, *syncd, "import", "promptfoo", "compared.json").stdout)
    files = [Path(file) for file in imported["written"] if file.startswith("evals/")]
    for file in files:
        [result] = json.loads(run(folder, *syncd, "eval", file.stem).stdout)["suites"]
        statuses = {entry["case"]: entry["status"] for entry in result["runs"]}
        suite = read_yaml((folder / file).read_text())[0]
        prompt = int(file.stem.partition("-")[2] or 1) - 1
        for test, case in enumerate(finish_suite(suite, suite["cases"])["cases"]):
            yield (prompt, test), case, statuses[case["id"]]


def is_comparable(case):
    text = json.dumps(case.get("assertions", []))
    return text != "[]" and '"judge"' not in text and "Not imported" not in text


def compare(program, config, source=None):
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "work")
        if source:
            shutil.copytree(source, folder)
        folder.mkdir(exist_ok=True)
        (folder / "compared.json").write_text(json.dumps(config | {"providers": ["echo"]}))
        theirs = ask_promptfoo(program, folder)
        counts["tests in promptfoo"] = len(theirs)
        for place, case, status in ask_syncd(folder):
            row = theirs[place]
            counts["same prompt"] += row["prompt"]["raw"] == case["prompt"]
            if not is_comparable(case):
                counts["left out"] += 1
            elif status == ("passed" if row["success"] else "failed"):
                counts[f"both {status}"] += 1
            else:
                counts["different"] += 1
                print(f"  {status} in syncd alone: {case}")
    return counts


def main(program, *files):
    results = []
    for file in map(Path, files):
        results.append(compare(program, read_yaml(file.read_text())[0], file.parent))
        print(file, dict(results[-1]), flush=True)
    if not files:
        results.append(compare(program, CONFIG))
        print("samples", dict(results[-1]))
    return any(counts["different"] for counts in results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
