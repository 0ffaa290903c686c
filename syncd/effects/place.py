"""Where a command runs, and what it is given there."""

from collections.abc import Mapping
from typing import NamedTuple

from syncd.base.replies.core import Value


class Place(NamedTuple):
    folder: str
    root: str  # the top of the repository's files
    variables: Mapping[str, str] = {}  # for the environment, and for placeholders
    values: Mapping[str, Value] = {}  # for placeholders alone
    # A scratch folder's files are the case's own. Elsewhere the inputs in `root` come first.
    is_scratch: bool = True

    @property
    def all_variables(self) -> dict[str, str]:
        return {"SYNCD_ROOT": self.root, **self.variables}
