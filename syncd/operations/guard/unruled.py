"""Tells quickly that a repository has no rules of `require`, as most have none."""

from syncd.core.definitions.layout import CONFIG_FILE
from syncd.repo.checkout import Checkout
from syncd.storage.git.branches import list_possible_bases
from syncd.storage.git.objects import LINK
from syncd.storage.git.versions import Versions, get_mode


def is_surely_unruled(checkout: Checkout) -> bool:
    """Return whether HEAD's settings have no rules, and the default branch has the same file."""
    if "require" in checkout.config():
        return False
    head = checkout.store.head().commit
    bases = list_possible_bases(checkout.store, checkout.remote()) - {head}
    if not bases:
        return True
    versions = Versions(checkout.store)
    own = versions.find(head, CONFIG_FILE)
    if own is None or get_mode(own) == f"{LINK:o}":
        return False
    return all(versions.find(base, CONFIG_FILE) == own for base in bases)
