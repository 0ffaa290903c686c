"""Fetches in one go what a partial clone lacks. Left to itself, git asks the remote for each object in turn."""

import re
from collections.abc import Iterable

from syncd.base.location import Location
from syncd.storage.git import program

_SETTINGS = (
    "-c",
    "fetch.negotiationAlgorithm=noop",
    "-c",
    "maintenance.auto=false",
    "-c",
    "gc.auto=0",
)
_OPTIONS = (
    "--no-tags",
    "--no-write-fetch-head",
    "--recurse-submodules=no",
    "--filter=blob:none",
    "--stdin",
)


def missing_under(location: Location, starts: Iterable[str], *options: str) -> set[str]:
    listed = program.output(
        location,
        "rev-list",
        "--objects",
        "--missing=print",
        *options,
        "--stdin",
        given=_lines(starts),
    )
    return {line[1:].decode() for line in listed.split(b"\n") if line.startswith(b"?")}


def fetch(location: Location, remote: str, objects: Iterable[str]) -> str | None:
    """What git said, if it failed."""
    done = program.attempt(
        location, *_SETTINGS, "fetch", *_OPTIONS, "--", remote, given=_lines(objects)
    )
    return done.stderr.decode(errors="replace") if done.returncode else None


def fetch_trees_of_history(location: Location, commit: str) -> None:
    """For a `git log` of some files, which reads each commit's tree, and reports any failure itself."""
    filters = program.answer(
        location, "config", "--get-regexp", r"^remote\..*\.partialclonefilter$", "tree:"
    )
    named = re.match(r"remote\.(.+)\.partialclonefilter ", filters or "")
    if named and (missing := missing_under(location, [commit], "--filter=tree:1")):
        fetch(location, named[1], missing)


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
