"""Tells quickly that a repository has no rules of `require`, as most have none."""

from syncd.core.definitions.layout import CONFIG_FILE
from syncd.repo.checkout import Checkout
from syncd.storage.git.default_branch import list_possible_bases
from syncd.storage.git.objects import LINK, Item
from syncd.storage.git.store import Store


def is_surely_unruled(checkout: Checkout) -> bool:
    """Return whether HEAD's settings have no rules, and the default branch has the same file."""
    if "require" in checkout.config():
        return False
    head = checkout.store.head().commit
    bases = list_possible_bases(checkout.store, checkout.remote()) - {head}
    if not bases:
        return True
    own = _find_config(checkout.store, head)
    if own is None or own.mode == LINK:
        return False
    return all(_find_config(checkout.store, base) == own for base in bases)


def _find_config(store: Store, commit: str | None) -> Item | None:
    return store.items(store.find_tree(commit)).get(CONFIG_FILE) if commit else None
