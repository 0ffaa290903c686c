"""Readers know a case by its prompt, which an imported run may lack."""

from syncd.base.errors import Refusal
from syncd.base.replies.evals import Iteration, Run
from syncd.base.wording import one_line
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision_quietly
from syncd.storage.index.evals.queries import Logbook

_MAX_TITLE_LENGTH = 160


def load_runs(checkout: Checkout, iteration: Iteration) -> list[Run]:
    """Load an iteration's runs, each with a prompt where one can be found."""
    runs = Logbook(checkout.records().database).runs(iteration["id"])
    return fill_in_prompts(checkout, iteration, runs)


def fill_in_prompts(checkout: Checkout, iteration: Iteration, runs: list[Run]) -> list[Run]:
    """Give an imported run that has no prompt the one that its case's id has in the work tree."""
    if not iteration["imported"] or all(run["prompt"] for run in runs):
        return runs
    try:
        suite = load_revision_quietly(checkout, None).document("suite", iteration["suite"])
    except Refusal:
        return runs  # Its results outlive a suite that was removed or broken.
    prompts = {str(case["id"]): case.get("prompt") for case in suite.get("cases", ())}
    return [{**run, "prompt": run["prompt"] or prompts.get(run["case"])} for run in runs]


def choose_title(run: Run) -> str:
    """Return the start of a case's prompt, or its id where it has none."""
    prompt = one_line((run["prompt"] or "")[: _MAX_TITLE_LENGTH * 10], _MAX_TITLE_LENGTH)
    if prompt:
        return prompt
    return f"Case {run['case']}" if run["case"].isdecimal() else run["case"]
