"""How often a verdict on a noisy suite is right, by simulation.

Only the outputs are made up. Scoring, the choice of repeats and the verdict are syncd's own code.
With --write, the table goes into the docs.
"""

import csv
import random
import re
import sys
from collections import Counter, defaultdict
from statistics import fmean
from typing import NamedTuple

from syncd.core.engine.scores.compare import compare_runs, has_regression
from syncd.core.engine.scores.confirm import Batch, Repeats
from syncd.core.engine.scores.pairs import PairedRuns
from syncd.core.engine.scores.rates import score_attempt, score_run
from syncd.core.engine.scores.repeat_budget import choose_repeats
from tests.repos import PROJECT, public_data

CASES = 20
MAX_CALLS = 200
TRIALS = 2000
PAGE = PROJECT / "docs" / "reference" / "verdicts.md"
ITERATION = {"suite": "s", "deterministic": False}


class Noise(NamedTuple):
    """The chances of passing that a suite's cases are drawn from, and the calls of an attempt."""

    chances: list[float]
    calls: int = 1


class Rates(NamedTuple):
    worse: float
    alarm: float  # Worse, or a regression that a review asks attention for.
    calls: float


MADE_UP_NOISE = {
    "Each case passes 95% of the time": Noise([0.95]),
    "Each case passes 80% of the time": Noise([0.8]),
    "Each case is a coin toss": Noise([0.5]),
}


def read_tau_bench():
    """Return each task's share of passes, over four trials of one real agent."""
    rewards = defaultdict(list)
    with (public_data("tau-bench") / "rewards.csv").open() as file:
        for row in csv.DictReader(file):
            rewards[row["task"]].append(float(row["reward"]))
    return [fmean(trials) for trials in rewards.values()]


def change_nothing(chances):
    return chances, chances


def break_two_cases(chances):
    return [1, 1, *chances[2:]], [0, 0, *chances[2:]]


def halve_two_cases(chances):
    return [1, 1, *chances[2:]], [0.5, 0.5, *chances[2:]]


def lose_a_third_of_all_passes(chances):
    return chances, [chance * 2 / 3 for chance in chances]


EDITS = {
    "Harmless": change_nothing,
    "2 cases go from always to never": break_two_cases,
    "2 cases go from always to half": halve_two_cases,
    "Every case loses a third of its passes": lose_a_third_of_all_passes,
}


def make_attempt(passed):
    status = "pass" if passed else "fail"
    verdict = {"assertion": "a", "text": "a", "status": status, "evidence": ""}
    record = {"results": [verdict], "error": None, "duration_ms": 1, "tokens": 1}
    return record | score_attempt(record, {})


def make_run(case, attempts):
    run = score_run(attempts, [])
    identity = {"case": case, "definition": case, "question": case}
    return run | identity | {"assertion_results": run["results"]}


ATTEMPTS = {passed: make_attempt(passed) for passed in (False, True)}
RESULTS = {passed: {"a": attempt["results"][0]} for passed, attempt in ATTEMPTS.items()}
RUNS = [
    {passed: make_run(str(case), [attempt]) for passed, attempt in ATTEMPTS.items()}
    for case in range(CASES)
]


def draw_runs(rng, chances):
    return [RUNS[case][rng.random() < chance] for case, chance in enumerate(chances)]


def draw_repeats(rng, chance, repeats):
    return [RESULTS[rng.random() < chance] for _ in range(repeats)]


def try_branch(rng, noise, edit, confirm):
    """Return the comparison of one branch with its base, and the calls that it took."""
    old_chances, new_chances = edit(rng.choices(noise.chances, k=CASES))
    old = draw_runs(rng, old_chances)
    new = draw_runs(rng, new_chances)
    cost = 2 * noise.calls
    calls = CASES * cost
    batches = []
    if confirm:
        pairs = PairedRuns(old, new).pairs
        choice = choose_repeats(pairs, (), {pair.case: cost for pair in pairs}, MAX_CALLS)
        cases = [
            Repeats(
                pair.case,
                draw_repeats(rng, old_chances[int(pair.case)], choice.repeats),
                draw_repeats(rng, new_chances[int(pair.case)], choice.repeats),
            )
            for pair in choice.pairs
        ]
        batches = [Batch(cases, choice.among)] if cases else []
        calls += len(cases) * choice.repeats * cost
    return compare_runs(ITERATION, old, ITERATION, new, batches), calls


def simulate(noise, edit, *, confirm, trials=TRIALS):
    rng = random.Random(0)
    totals = Counter()
    for _ in range(trials):
        comparison, calls = try_branch(rng, noise, edit, confirm)
        is_worse = comparison["verdict"] == "worse"
        totals.update(worse=is_worse, alarm=is_worse or has_regression(comparison), calls=calls)
    return Rates(*(totals[field] / trials for field in Rates._fields))


def render_table():
    tau_bench = read_tau_bench()
    noises = MADE_UP_NOISE | {
        "τ-bench": Noise(tau_bench),
        "τ-bench, with a judge": Noise(tau_bench, calls=2),
    }
    yield "| Edit | Noise | `worse` | Alarm | `worse` with `--confirm` | Alarm with it | Calls |"
    yield "| --- | --- | ---: | ---: | ---: | ---: | ---: |"
    for edit_name, edit in EDITS.items():
        for noise_name, noise in noises.items():
            plain = simulate(noise, edit, confirm=False)
            confirmed = simulate(noise, edit, confirm=True)
            shares = (plain.worse, plain.alarm, confirmed.worse, confirmed.alarm)
            cells = [edit_name, noise_name, *(f"{share:.1%}" for share in shares)]
            yield f"| {' | '.join(cells)} | {confirmed.calls:.0f} |"


def main():
    table = "\n".join(render_table()) + "\n"
    print(table, end="")
    if "--write" in sys.argv:
        page = PAGE.read_text(encoding="utf-8")
        old_table = re.compile(r"^\| Edit \| Noise .*\n(?:\|.*\n)*", re.MULTILINE)
        PAGE.write_text(old_table.sub(table, page), encoding="utf-8")


if __name__ == "__main__":
    main()
