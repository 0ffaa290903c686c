"""Runs the commands of the README's quick start, as they are written there."""

import shlex

from tests.agents.harness.actions import Say, Shell, Syncd
from tests.docs.pages import find_blocks, read
from tests.repos import eventually

PROJECT_FILES = {
    "AGENTS.md": "Keep prices in cents.\n",
    ".gitignore": ".vscode/\n__pycache__/\n",
    "cart.py": "def total(prices):\n    return sum(prices, 1)\n",
}
_TEST = """\
import unittest, cart
class CartTest(unittest.TestCase):
    def test_empty(self):
        self.assertEqual(cart.total([]), 0)
"""
# Each step of fix_bug, with what the agent runs and what it reports.
STEPS = [
    ("reproduce_bug", f"echo '{_TEST}' > test_cart.py", {"bug.test": "test_empty"}),
    ("write_fix", "sed -i 's/prices, 1/prices/' cart.py", {}),
    ("run_tests", "git status", {}),
    ("review_change", "git diff", {"review.verdict": "approved"}),
    ("open_pull_request", "git add --all && git commit -m Mend", {"pull_request": "first-fix"}),
]


def list_commands():
    section = read("README.md").partition("## Quick start")[2]
    block = next(iter(find_blocks(section)))
    return [shlex.split(line, comments=True) for line in block.body.splitlines()]


def script_the_fix(model):
    for step, command, values in STEPS:
        report = Syncd("done", {"step": step, "set": values})
        model.script(Shell(command), report, Say("Done."), when=f"is for the step {step} alone")


def follow_up_to_the_review(repo, run_agent):
    """Run every command but the last. `run_agent` takes the one that needs a client."""
    for command in list_commands()[:-1]:
        program, *arguments = command
        if program == "git":
            repo.git(*arguments)
        elif arguments[0] == "run":
            run_agent(command)
            # The commit began the evals in the background, and a scripted agent may outrun them.
            eventually(lambda: _are_evals_done(repo))
        elif arguments[0] == "trust":
            repo.syncd(*arguments, "--yes")  # There is no terminal to ask on.
        else:
            repo.syncd(*arguments)


def _are_evals_done(repo):
    return not any(suite["stale"] for suite in repo.syncd("eval", "--dry-run")["suites"])
