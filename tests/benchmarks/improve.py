"""How often `syncd improve` makes a proposal, by proposer: the table in its reference.

python -m tests.benchmarks.improve [SEARCHES]
"""

import sys

from tests.improve.simulation import Setting, find_rule, measure_rate, memorise, write_noise

SETTINGS = {
    "9 cases": Setting(cases=9),
    "30 cases": Setting(),
    "90 cases": Setting(cases=90),
    "30, deterministic": Setting(is_deterministic=True),
    "30, from the unluckiest of 20 evals": Setting(worst_of=20),
    "30, with 70% of a candidate's failures ending in an error": Setting(error_rate=0.7),
    "30, run up to 4 times, each with 8 more candidates": Setting(reruns=4),
}


def main(searches=400):
    print("| Suite | Noise | Memorises | Finds the rule |\n| --- | ---: | ---: | ---: |")
    for name, setting in SETTINGS.items():
        rates = [
            measure_rate(line, setting, searches) for line in (write_noise, memorise, find_rule)
        ]
        print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
