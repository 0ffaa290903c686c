"""A commit's files on disk, away from the user's work tree and staging area."""

import os

from syncd.base.location import Location
from syncd.storage.git import program

_PLAIN_CHECKOUT = program.config_options(
    "core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false"
)


def export_commit(location: Location, commit: str, folder: str) -> str:
    """Check a commit out under an empty folder, through the user's filters, and return its top."""
    top = os.path.join(folder, "root")
    os.mkdir(top)
    work_tree = Location(top, location.common_dir, location.common_dir)
    environment = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
    # In a partial clone this fetches all that is missing at once, which `checkout-index` does not.
    command = ("read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
    program.output(work_tree, *_PLAIN_CHECKOUT, *command, extra=environment)
    return top
