"""The eval benchmark's suite, as an Inspect AI task. It runs in Inspect's own environment."""

import re

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, includes, scorer
from inspect_ai.solver import generate, system_message


@scorer(metrics=[accuracy()])
def matches():
    async def score(state, target):
        return Score(
            value=CORRECT
            if re.search(state.metadata["regex"], state.output.completion)
            else INCORRECT
        )

    return score


@scorer(metrics=[accuracy()])
def excludes():
    async def score(state, target):
        return Score(
            value=INCORRECT if state.metadata["absent"] in state.output.completion else CORRECT
        )

    return score


@task
def echo(cases, instructions):
    return Task(
        dataset=json_dataset(cases),
        solver=[system_message(instructions), generate()],
        scorer=[includes(ignore_case=False), matches(), excludes()],
    )
