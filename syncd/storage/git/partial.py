"""Fetches in one go what a partial clone lacks. By itself, git asks for each object in turn."""

import re
from collections.abc import Iterable

from syncd.base.location import Location
from syncd.storage.git import program

_FETCH = (
    *program.config_options(
        "fetch.negotiationAlgorithm=noop", "maintenance.auto=false", "gc.auto=0"
    ),
    "fetch",
    "--no-tags",
    "--no-write-fetch-head",
    "--recurse-submodules=no",
    "--filter=blob:none",
    "--stdin",
)


def find_missing(location: Location, starts: Iterable[str], *options: str) -> set[str]:
    """Return the objects that `starts` lead to and the clone lacks."""
    command = ("rev-list", "--objects", "--missing=print", *options, "--stdin")
    listing = program.output(location, *command, given=program.encode_lines(starts))
    return {line[1:].decode() for line in listing.split(b"\n") if line.startswith(b"?")}


def fetch_objects(location: Location, remote: str, objects: Iterable[str]) -> str | None:
    """Fetch objects by id. If that fails, return what git said."""
    result = program.attempt(location, *_FETCH, "--", remote, given=program.encode_lines(objects))
    return result.stderr.decode(errors="replace") if result.returncode else None


def fetch_history_trees(location: Location, commit: str) -> None:
    """Fetch each commit's tree for a `git log` of some files, which reports any failure itself."""
    remote = _find_treeless_remote(location)
    if remote is None:
        return
    missing = find_missing(location, [commit], "--filter=tree:1")
    if missing:
        fetch_objects(location, remote, missing)


def _find_treeless_remote(location: Location) -> str | None:
    name_pattern = r"^remote\..*\.partialclonefilter$"
    listing = program.answer(location, "config", "--get-regexp", name_pattern, "tree:")
    match = re.match(r"remote\.(.+)\.partialclonefilter ", listing or "")
    return match[1] if match else None
