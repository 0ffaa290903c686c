"""Finds the rules of `require` that a branch is held to."""

from syncd.base.errors import Refusal, UsageError
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.require import Rule, build_rules
from syncd.core.formats.problems import has_error
from syncd.core.formats.text import decode_loosely
from syncd.repo.checkout import Checkout
from syncd.repo.sync.push_policy import read_committed_config
from syncd.storage.git.branches import Branch, load_branch


def load_rules(checkout: Checkout, branch: Branch) -> list[Rule]:
    """Read `require` at the tip of the base, where a branch cannot relax it."""
    content = read_committed_config(checkout.store, branch.base_tip)
    if content is None:
        return []
    config, problems = read_config(content)
    if has_error(problems) and "require" in decode_loosely(content):
        checkout.warn(
            f"{CONFIG_FILE} has errors at {branch.base}, so `require` holds only where it is sound"
        )
    return build_rules(config)


def load_branch_off_default(checkout: Checkout, commit: str | None = None) -> Branch | None:
    """Describe `commit`, or else HEAD, as a review against the default branch would see it."""
    try:
        return load_branch(checkout.store, None, checkout.remote(), commit)
    except Refusal:
        return None  # It has nothing in common with the default branch.
    except UsageError:
        if checkout.config().get("require"):
            checkout.warn(
                "`require` cannot be checked here, as the default branch is not known; "
                f"run `git remote set-head {checkout.remote()} --auto`"
            )
        return None
