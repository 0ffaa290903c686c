"""Runs the real search and decision against a simulated subject, with no process or file."""

import random
import re
from typing import NamedTuple

from syncd.improve.allowance import Allowance, Expense
from syncd.improve.loop import Loop, Start
from syncd.improve.prompt import Example
from syncd.improve.protocols import Trial
from syncd.improve.search import Notes, SearchContext
from syncd.improve.split import SuiteCase, split_cases
from syncd.improve.verdict import Rules

ORIGINAL = {"d": "Do the task."}
RULE = "Follow the rule."


class Setting(NamedTuple):
    cases: int = 30
    # Whether a text always gives the same result on a case. Another text draws anew.
    is_deterministic: bool = False
    error_rate: float = 0  # Of a candidate's failures, which errors would hide.
    worst_of: int = 1  # The user starts from the unluckiest of so many evals.
    reruns: int = 1  # Each with 8 more candidates, until there is a proposal.


class World:
    """Each case has its own chance to pass. Only its own answer, or the rule, raises that."""

    def __init__(self, setting, seed):
        self.setting = setting
        self._random = random.Random(seed)
        self.chances = {f"c{n}": self._random.uniform(0.1, 0.8) for n in range(setting.cases)}
        self._runs = {}
        self._looks = {}

    def draw(self, text, case):
        chance = self.chances[case]
        if f"[answer to {case}]" in text:
            chance = 1
        elif RULE in text:
            chance += 0.8 * (1 - chance)
        if self._random.random() < chance:
            return build_run(case, 1)
        is_candidate = text != ORIGINAL["d"]
        if is_candidate and self._random.random() < self.setting.error_rate:
            return build_run(case, None)
        return build_run(case, 0)

    def check(self, texts):
        pass

    def estimate(self, trial):
        return Expense(len(trial.cases))

    def run(self, trial):
        if trial.look:
            self._looks[trial.look] = None
        for case in trial.cases:
            key = (trial.texts["d"], case, trial.look)
            if key not in self._runs:
                self._runs[key] = self.draw(trial.texts["d"], case)
        return self.read(trial)

    def read(self, trial):
        return [self._runs[trial.texts["d"], case, trial.look] for case in trial.cases]

    def read_example(self, run):
        return Example(run, run["case"], "", "", "wrong")

    def list_looks(self, cases):
        return list(self._looks)


class Proposer:
    """Adds a line to the instructions in its prompt."""

    def __init__(self, write_line):
        self._write_line = write_line
        self._calls = 0

    def estimate(self, prompt):
        return Expense(1)

    def ask(self, prompt):
        self._calls += 1
        text = prompt.split("````\n")[1]
        return f"```\n{text}{self._write_line(prompt)} ({self._calls})\n```"


def write_noise(prompt):
    return "Try hard."


def memorise(prompt):
    return " ".join(f"[answer to {case}]" for case in re.findall(r"<task>(.*?)</task>", prompt))


def find_rule(prompt):
    return RULE


def build_run(case, rate):
    """Return a run with one assertion. A rate of None is an error."""
    passed = None if rate is None else bool(rate)
    result = {"text": "a", "assertion": "a", "passed": passed, "pass_rate": rate, "evidence": ""}
    return {
        "case": case,
        "definition": case,
        "question": case,
        "status": {None: "error", True: "passed", False: "failed"}[passed],
        "error": "no answer" if rate is None else None,
        "pass_rate": rate,
        "repeats": 1,
        "assertions_total": 1,
        "assertion_results": [result],
    }


def is_proposed(write_line, setting, seed):
    world = World(setting, seed)
    cases = list(world.chances)
    evals = [world.run(Trial(ORIGINAL, cases))]
    evals += [[world.draw(ORIGINAL["d"], c) for c in cases] for _ in range(setting.worst_of - 1)]
    runs = min(evals, key=lambda runs: sum(run["pass_rate"] for run in runs))
    split = split_cases([SuiteCase(case, case, is_graded=True) for case in cases])
    start = Start("s", "", ORIGINAL, split, {run["case"]: run for run in runs}, {})
    context = SearchContext(
        rules=Rules({"cases": []}, setting.is_deterministic),
        trials=world,
        proposer=Proposer(write_line),
        allowance=Allowance(),
        notes=Notes(),
        save_notes=lambda: None,
        tell=lambda line: None,
    )
    return any(Loop(context, start).run(8 * run) for run in range(1, setting.reruns + 1))


def measure_rate(write_line, setting, searches):
    """Return the share of searches that end in a proposal."""
    return sum(is_proposed(write_line, setting, seed) for seed in range(searches)) / searches
