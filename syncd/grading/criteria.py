"""Assertions that are ready to grade."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from syncd.base.canonical import hash_values
from syncd.core.definitions.commands.scripts import SCRIPT_REACH
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import (
    FOLDER_KINDS,
    Assertion,
    describe_assertion,
    get_assertion_kind,
    hash_assertion,
    strip_negations,
)
from syncd.effects.models import ModelSpec
from syncd.effects.trust import Command
from syncd.grading.judge import JUDGE_VERSION
from syncd.repo.revision import Revision


class Criterion(NamedTuple):
    """An assertion, with what it takes to grade it and to reuse its verdict."""

    assertion: Assertion
    kind: str  # Of the assertion under any `not`.
    text: str
    identity: str  # The hash of the assertion alone.
    key: str  # The hash of all that the verdict depends on, besides the output.
    command: Command | None

    @property
    def is_judged(self) -> bool:
        return self.kind == "judge"

    @property
    def needs_folder(self) -> bool:
        return self.kind in FOLDER_KINDS


def build_criteria(
    assertions: Sequence[Assertion],
    case: Document,
    revision: Revision,
    inputs: Mapping[str, str],
    judge: ModelSpec | None,
) -> list[Criterion]:
    """Prepare a case's assertions. `inputs` are the suite's files, with their ids."""
    criteria = []
    commands_so_far: list[Command] = []
    for assertion in assertions:
        test = strip_negations(assertion)
        kind = get_assertion_kind(test)
        assertion_hash = hash_assertion(assertion)

        command = None
        if kind == "command":
            own_inputs = revision.find_inputs(test.get("inputs", ()))
            command = revision.command(test["command"], {**inputs, **own_inputs}, SCRIPT_REACH)
            commands_so_far.append(command)

        if kind == "judge":
            judge_identity = judge.identity if judge else None
            expected = case.get("expected_output") or None
            key = hash_values(assertion_hash, JUDGE_VERSION, judge_identity, expected)[:16]
        elif kind in FOLDER_KINDS:
            # They share a folder, so each sees what the commands before it did there.
            key = hash_values(assertion_hash, commands_so_far, case.get("state") or None)[:16]
        else:
            key = assertion_hash
        text = describe_assertion(assertion)
        criteria.append(Criterion(assertion, kind, text, assertion_hash, key, command))
    return criteria
