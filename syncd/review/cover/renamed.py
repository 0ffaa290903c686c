"""The base's paths, under the names that a branch has given them and their parts."""

from functools import cached_property

from syncd.core.check.catalog import Catalog
from syncd.core.diff.renames import Renames
from syncd.core.diff.whole_paths import WholePath
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.storage.git.branches import Branch
from syncd.storage.git.sources import Committed


class RenamedBase:
    """Only the names come from the branch, so it cannot ask less of a walk by this."""

    def __init__(self, checkout: Checkout, branch: Branch) -> None:
        self._checkout = checkout
        self._branch = branch

    @property
    def new_path_names(self) -> dict[str, str]:
        return {old: new for (kind, old), new in self._renames.new_names.items() if kind == "path"}

    def load_path(self, name: str) -> WholePath | None:
        """Return the base's path that the branch calls `name`, if it has one."""
        return self._renames.load_path_before(name)

    @cached_property
    def _renames(self) -> Renames:
        base = self._load_catalog(self._branch.base_tip)
        return Renames(base, self._load_catalog(self._branch.head))

    def _load_catalog(self, commit: str) -> Catalog:
        return load_catalog(self._checkout, Committed(self._checkout.store, commit))
