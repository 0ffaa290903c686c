"""The history of a branch itself, in which a merge is one step."""

from collections.abc import Sequence

from syncd.base.location import Location
from syncd.storage.git import partial, program


def list_mainline_changes(
    location: Location, commit: str, files: Sequence[str], stems: Sequence[str], limit: int
) -> list[str]:
    """Return the commits that changed these files, or YAML with these stems, newest first."""
    partial.fetch_history_trees(location, commit)
    patterns = [f":(glob)**/{stem}.{suffix}" for stem in stems for suffix in ("yaml", "yml")]
    options = ("--first-parent", f"--max-count={limit}")
    paths = [*program.literal_paths(files), *patterns]
    return (program.answer(location, "rev-list", *options, commit, "--", *paths) or "").split()
