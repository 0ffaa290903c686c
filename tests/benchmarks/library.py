"""A large library of definitions in a real repository, the same on every run."""

import os
import random
import tempfile
from contextlib import contextmanager
from unittest import mock

from tests.repos import Repo

STEPS_PER_PATH = 10
DIRECTIVES_PER_PATH = 50

_WORDS = (
    *(
        "branch",
        "build",
        "change",
        "check",
        "commit",
        "deploy",
        "error",
        "file",
        "fix",
        "issue",
        "log",
        "merge",
    ),
    *(
        "module",
        "plan",
        "release",
        "report",
        "review",
        "schema",
        "server",
        "task",
        "test",
        "update",
        "user",
        "verify",
    ),
)
_GIT_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def directive_name(number):
    return f"directive_{number:05}"


def path_name(number):
    return f"path_{number:04}"


def directive(number, count):
    """About 1.4 KB, with instructions, a state contract and an interaction."""
    chance = random.Random(number)

    def sentence(length):
        return " ".join(chance.choices(_WORDS, k=length)).capitalize() + "."

    place = number % STEPS_PER_PATH
    lines = [
        f"description: {sentence(10)}",
        "instructions: |",
        *(f"  {item}. {sentence(14)}" for item in range(1, 11)),
        f"keywords: [{', '.join(chance.sample(_WORDS, 3))}]",
        f"roadblocks: [{{issue: {sentence(5)}, resolution: {sentence(8)}}}]",
        f"interactions: [{{directive: {directive_name((number + 1) % count)}, "
        f"when: step{place}.done}}]",
        *([f"requires_state: {{step{place - 1}.done: true}}"] if place else []),
        f"produces_state: {{step{place}.done: true}}",
        "reports_state: {again: {type: boolean, default: false}}",
    ]
    return "\n".join(lines) + "\n"


def path(number):
    names = [
        directive_name(number * DIRECTIVES_PER_PATH + place) for place in range(STEPS_PER_PATH)
    ]
    steps = "".join(
        f"  - {{directive: {name}, branches: [{{when: again, next: {names[0]}}}]}}\n"
        for name in names
    )
    return f"description: Path {number}.\napplies_when: {{job: {number}}}\nsteps:\n{steps}"


def library(count):
    """Make `count` directives, and a path for every fifty. Path n applies when `job` is n."""
    files = {".syncd.yaml": "format: 1\n"}
    files |= {
        f"directives/{n // 100:03}/{directive_name(n)}.yaml": directive(n, count)
        for n in range(count)
    }
    return files | {
        f"paths/{path_name(n)}.yaml": path(n) for n in range(count // DIRECTIVES_PER_PATH)
    }


@contextmanager
def scratch_repo(files):
    """With the files committed and packed, as in a clone. Any daemon is stopped afterwards."""
    with (
        tempfile.TemporaryDirectory(prefix="syncd-bench-") as folder,
        mock.patch.dict(os.environ, _GIT_ENVIRONMENT),
    ):
        repo = Repo.create(os.path.join(folder, "repo"))
        for setting in (
            ("user.name", "Bench"),
            ("user.email", "bench@example.invalid"),
            ("gc.auto", "0"),
        ):
            repo.git("config", *setting)
        repo.commit(files)
        repo.git("repack", "-adq")
        try:
            yield repo
        finally:
            repo.run("daemon", "stop")
