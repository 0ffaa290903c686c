"""Reads the rules of `require` quickly, where the branch has not changed its settings."""

from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.require import Rule, build_rules
from syncd.repo.checkout import Checkout
from syncd.storage.git.default_branch import list_possible_bases
from syncd.storage.git.objects import LINK, Item
from syncd.storage.git.store import Store


def find_head_rules(checkout: Checkout) -> list[Rule] | None:
    """Return HEAD's rules, or None if the default branch, whose rules count, may have others."""
    store = checkout.store
    head = store.head().commit
    bases = list_possible_bases(store, checkout.remote()) - {head}
    if bases:
        own = _find_config(store, head)
        if own is None or own.mode == LINK:
            return None
        if any(_find_config(store, base) != own for base in bases):
            return None
    return build_rules(checkout.config())


def _find_config(store: Store, commit: str | None) -> Item | None:
    return store.items(store.find_tree(commit)).get(CONFIG_FILE) if commit else None
