"""How well an agent tells the prompts that should load a skill from those that should not."""

from collections.abc import Sequence

from syncd.base.replies.evals import Run, TriggerScores
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import TRIGGER_KIND, hash_assertion
from syncd.core.definitions.suites.trigger_cases import count_trigger_cases, has_agent_subject


def score_triggers(suite: Document, runs: Sequence[Run]) -> TriggerScores | None:
    """Return precision and recall, or None for a suite with no trigger case.

    A case counts once, by the share of its repeats in which the agent chose the skill.
    """
    cases = count_trigger_cases(suite)
    if not cases:
        return None
    wanted = _list_pass_rates(runs, should_trigger=True)
    unwanted = _list_pass_rates(runs, should_trigger=False)
    rightly = sum(wanted)
    wrongly = len(unwanted) - sum(unwanted)
    return TriggerScores(
        tested=has_agent_subject(suite),
        cases=cases,
        scored=len(wanted) + len(unwanted),
        precision=_divide(rightly, rightly + wrongly),
        recall=_divide(rightly, len(wanted)),
    )


def _list_pass_rates(runs: Sequence[Run], *, should_trigger: bool) -> list[float]:
    assertion = hash_assertion({TRIGGER_KIND: should_trigger})
    return [
        result["pass_rate"]
        for run in runs
        for result in run["assertion_results"]
        if result["assertion"] == assertion and result["pass_rate"] is not None
    ]


def _divide(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None
