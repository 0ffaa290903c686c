"""`claim` and `next` on a chain of 1,000 contracts, against one of 10. Half of each has passed."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import syncd

ROUNDS = 15


def make(top, size):
    """Five lanes of contracts, each with a requirement and a criterion."""
    names = [f"k{number}" for number in range(size)]
    specification = {
        "description": "A specification",
        "requirements": [{"id": name, "title": f"Do {name}"} for name in names],
        "acceptance_criteria": [
            {
                "id": name,
                "requirement_ids": [name],
                "description": f"{name} is done",
                "check": {"file_exists": "paths"},
            }
            for name in names
        ],
    }
    contracts = [
        {
            "id": name,
            "requirement_ids": [name],
            "depends_on": names[max(at - 5, 0) : max(at - 4, 0)],
        }
        for at, name in enumerate(names)
    ]
    files = {
        ".syncd.yaml": {"format": 1},
        "directives/spec.yaml": specification,
        "paths/c.yaml": {"specification": "spec", "contracts": contracts},
    }
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(json.dumps(content))
    for command in (
        "init -q",
        "add -A",
        "-c user.name=Bench -c user.email=bench@example.invalid commit -qm Add",
    ):
        subprocess.run(["git", *command.split()], cwd=top, check=True)
    repo = syncd.open(top)
    for _ in range(size // 2):
        repo.done(f"c/{repo.claim('c')['step']}")
    return repo


def timed(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def measure(repo, times):
    def command(*arguments):
        subprocess.run(
            [sys.executable, "-P", "-m", "syncd", *arguments],
            cwd=repo.path,
            check=True,
            capture_output=True,
        )

    for name, work in {
        "claim, the command": lambda: command("claim", "c"),
        "next, the command": lambda: command("next", "--project", "c"),
        "claim, from Python": lambda: repo.claim("c"),
        "next, from Python": lambda: repo.next(project="c"),
    }.items():
        if name.startswith("claim") and repo.next(project="c")["step"]:
            repo.claim("c", release=True)
        times.setdefault(name, []).append(timed(work))


def main():
    with tempfile.TemporaryDirectory() as folder:
        repos = {size: make(Path(folder, str(size)), size) for size in (10, 1000)}
        times = {size: {} for size in repos}
        for _ in range(ROUNDS):
            for size, repo in repos.items():
                measure(repo, times[size])
        for name in times[10]:
            small, large = (statistics.median(times[size][name]) for size in repos)
            print(
                f"{name}: {small:.1f} ms with 10 contracts, "
                f"{large:.1f} ms with 1,000: {large / small:.2f} times"
            )


if __name__ == "__main__":
    main()
