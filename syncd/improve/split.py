"""Chooses the cases that are held out."""

from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.canonical import hash_values


class SuiteCase(NamedTuple):
    id: str
    question: str  # Equal for cases that ask the same.
    is_graded: bool


class Split(NamedTuple):
    held_out: list[str]
    visible: list[str]  # The proposer may hear of these.
    testing: list[str]  # Those of `held_out` that are graded, and so are worth running.
    training: list[str]  # Those of `visible` that are.


def split_cases(cases: Sequence[SuiteCase]) -> Split:
    """Hold out the third whose ids hash lowest. Neither order nor results have a say."""
    ranked = sorted(cases, key=lambda case: hash_values("held out", case.id))
    held_out = ranked[: round(len(cases) / 3)]
    held_out.sort(key=lambda case: case.id)
    # A case that asks what a held-out one asks would give it away.
    hidden_questions = {case.question for case in held_out}
    visible = [case for case in cases if case.question not in hidden_questions]
    return Split(
        held_out=[case.id for case in held_out],
        visible=[case.id for case in visible],
        testing=[case.id for case in held_out if case.is_graded],
        training=[case.id for case in visible if case.is_graded],
    )
