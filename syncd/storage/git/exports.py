"""A commit's files on disk, away from the user's work tree and staging area."""

import os

from syncd.base.location import Location
from syncd.storage.git import program


def export(location: Location, commit: str, folder: str) -> str:
    """Checks the commit out under an empty folder, through the user's filters, and returns its top."""
    top = os.path.join(folder, "root")
    os.mkdir(top)
    place = Location(top, location.common_dir, location.common_dir)
    index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
    plain = (
        "-c",
        "core.sparseCheckout=false",
        "-c",
        "core.splitIndex=false",
        "-c",
        "core.fsmonitor=false",
    )
    # In a partial clone this fetches what is missing at once, where `checkout-index` fetches file by file.
    program.output(
        place, *plain, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit, extra=index
    )
    return top
