"""An assertion made ready to grade, with the hash of all that its verdict depends on besides the output."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from syncd.base.canonical import hashed
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.suites.assertions import (
    OF_A_FOLDER,
    Assertion,
    identity,
    in_words,
    innermost,
    kind_of,
)
from syncd.effects.models import ModelSpec
from syncd.effects.trust import Command
from syncd.grading.judge import JUDGE_VERSION
from syncd.repo.revision import Revision

# Past the program and its script, an argument of a check is a file that the subject should have made.
SCRIPT_REACH = 2


class Criterion(NamedTuple):
    assertion: Assertion
    kind: str  # under any `not`
    text: str
    identity: str
    key: str
    command: Command | None

    @property
    def is_judged(self) -> bool:
        return self.kind == "judge"

    @property
    def needs_folder(self) -> bool:
        return self.kind in OF_A_FOLDER


def criteria_from(
    assertions: Sequence[Assertion],
    case: Document,
    library: Revision,
    inputs: Mapping[str, str],
    judge: ModelSpec | None,
) -> list[Criterion]:
    criteria = []
    commands: list[Command] = []
    for assertion in assertions:
        tested, name = innermost(assertion), identity(assertion)
        kind, key = kind_of(tested), name
        command = (
            library.command(tested["command"], inputs, SCRIPT_REACH) if kind == "command" else None
        )
        commands += [command] if command else []
        if kind == "judge":
            key = hashed(
                name, JUDGE_VERSION, judge and judge.identity, case.get("expected_output") or None
            )[:16]
        elif kind in OF_A_FOLDER:
            # They share a folder, so each sees what the commands before it did there.
            key = hashed(name, commands, case.get("state") or None)[:16]
        criteria.append(Criterion(assertion, kind, in_words(assertion), name, key, command))
    return criteria
