"""Times the proof on long paths: `python -m tests.benchmarks.proof`."""

import random
import subprocess
import sys
from collections import Counter

from syncd.core.check.paths import check_path
from tests.benchmarks.timing import median_seconds

STEPS, KEYS = 200, 60


def long_path(loop, forks=False, mistake=False):
    """Step n reports key n mod 60 and a `retry` flag, and requires the key of step n - 1."""
    directives, steps = {}, []
    for number in range(STEPS):
        name, key = f"s{number}", f"k{number % KEYS}"
        directives[name] = {"reports_state": {key: "boolean"}}
        if number:
            directives[name]["requires_state"] = f"exists(k{(number - 1) % KEYS})"
        step = {
            "directive": name,
            "branches": [{"when": f"not {key}", "next": name}],
            "next_on_failure": loop(number),
        }
        if forks:
            directives[name].pop("requires_state", None)
            step["branches"].append(
                {"when": f"input{number % KEYS}", "next": f"s{min(number + 2, STEPS - 1)}"}
            )
            step["branches"] = step["branches"][: 1 if number == STEPS - 1 else 2]
        steps.append(step)
    if mistake:
        directives[f"s{STEPS - 1}"]["requires_state"] = "never_set"
    return {
        "applies_when": {f"input{n}": {"exists": True} for n in range(KEYS * forks)},
        "steps": steps,
    }, directives


def tangled_path(seed, is_steerable):
    """Every step may jump anywhere.

    If steerable, its own report can rule the jump out. Otherwise other keys force it.
    """
    chance = random.Random(seed)

    def key():
        return f"k{chance.randrange(KEYS)}"

    directives, steps = {}, []
    for number in range(STEPS):
        directives[f"s{number}"] = {
            "produces_state": {key(): chance.random() < 0.5},
            "reports_state": {key(): "boolean"},
        }
        own = next(iter(directives[f"s{number}"]["reports_state"])) if is_steerable else key()
        branch = {"when": f"{own} and not {key()}", "next": f"s{chance.randrange(STEPS)}"}
        steps.append(
            {
                "directive": f"s{number}",
                "branches": [branch],
                "next_on_failure": f"s{chance.randint(0, number)}",
            }
        )
    return {"steps": steps}, directives


def main():
    def back(number):
        return f"s{max(number - 1, 0)}"

    cases = {
        "a failure retries the step": long_path(lambda number: f"s{number}"),
        "a failure goes back one step": long_path(back),
        "a failure goes back to the start": long_path(lambda number: "s0"),
        "back one step, and forks on 60 more keys": long_path(back, forks=True),
        "back one step, with a mistake at the end": long_path(back, mistake=True),
        "forks and a mistake": long_path(back, forks=True, mistake=True),
        **{
            f"jumps that a report can rule out, seed {seed}": tangled_path(seed, True)
            for seed in range(10)
        },
        **{
            f"jumps that other keys force, seed {seed}": tangled_path(seed, False)
            for seed in range(10)
        },
    }
    start = median_seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True), 21)
    print(f"{STEPS} steps, {KEYS} keys. One start of Python: {start * 1000:.0f} ms")
    for name, case in cases.items():
        found = Counter(problem.code for problem in check_path("p", *case))
        seconds = median_seconds(lambda case=case: check_path("p", *case), 3)
        print(
            f"{name:44}{seconds:7.3f} s {seconds / start:6.1f} starts  "
            f"{dict(found) or 'no findings'}"
        )


if __name__ == "__main__":
    main()
