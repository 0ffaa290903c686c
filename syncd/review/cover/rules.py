"""Finds the rules of `require` that a branch is held to."""

from syncd.base.errors import Refusal, UsageError
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.require import Rule, build_rules, list_required_paths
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
    rules = build_rules(config)
    if not rules or not _drops_a_name(checkout, branch, config, content):
        return rules
    # This is slow to load, and the guard reads the rules at each edit.
    from syncd.review.cover.renamed import RenamedBase

    new_names = RenamedBase(checkout, branch).new_path_names
    return [rule.add_new_names(new_names) for rule in rules]


def _drops_a_name(checkout: Checkout, branch: Branch, base: Document, written: bytes) -> bool:
    """Return whether the branch's own rules lack a path of the base's, as after its rename."""
    content = read_committed_config(checkout.store, branch.head)
    if content is None or content == written:
        return False
    kept = {name for _, name in list_required_paths(read_config(content)[0])}
    return any(name not in kept for _, name in list_required_paths(base))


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
