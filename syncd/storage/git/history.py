"""When files changed, and by whom."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime

from syncd.base.location import Location
from syncd.base.replies.core import Event
from syncd.storage.git import partial, program


def commits_touching(location: Location, files: Sequence[str], limit: int) -> list[Event]:
    """Newest first. The first file is followed through renames."""
    found = _log(location, limit, "--follow", "--", f":(literal){files[0]}")
    if files[1:]:
        found += _log(location, limit, "--", *(f":(literal){file}" for file in files[1:]))
        found = sorted(
            {event["id"]: event for event in found}.values(),
            key=lambda event: event["time"],
            reverse=True,
        )
    return found[:limit]


def commits_touching_named(
    location: Location, folders: Sequence[str], stem: str, limit: int
) -> list[Event]:
    """For a YAML file that is gone, wherever in these folders it was."""
    escaped = (re.sub(r"([*?\[\\])", r"\\\1", folder) for folder in folders)
    patterns = [
        f":(glob){folder}/**/{stem}.{suffix}" for folder in escaped for suffix in ("yaml", "yml")
    ]
    return _log(location, limit, "--", *patterns)


def subject_of(location: Location, commit: str) -> str:
    raw = program.output(location, "log", "--no-show-signature", "-1", "--format=%s", commit, "--")
    return raw.decode(errors="replace").strip()


def is_replaying(location: Location) -> bool:
    """Whether the last commit came from a rebase or a cherry-pick, or one is under way."""
    marks = ("rebase-merge", "rebase-apply", "sequencer", "CHERRY_PICK_HEAD")
    if any(os.path.exists(os.path.join(location.git_dir, mark)) for mark in marks):
        return True
    # `cherry-pick --continue` removes its mark before the hook runs.
    last = (
        program.answer(
            location, "log", "--no-show-signature", "-g", "-1", "--format=%gs", "HEAD", "--"
        )
        or ""
    )
    return last.startswith(("cherry-pick", "commit (cherry-pick)"))


def file_times(location: Location, commit: str, folder: str) -> dict[str, tuple[str, str]]:
    """For each file under a folder, the times of the first and the last commit that touched it."""
    options = ("--no-show-signature", "--no-renames", "--name-only", "-z", "--format=%x01%ct")
    times: dict[str, tuple[str, str]] = {}
    time = ""
    partial.fetch_trees_of_history(location, commit)
    for field in program.fields(
        program.output(location, "log", *options, commit, "--", f":(literal){folder}")
    ):
        if field.startswith("\x01"):
            time = _utc(field[1:])
        elif file := field.removeprefix("\n"):
            times[file] = (time, times.get(file, (time, time))[1])
    return times


def _log(location: Location, limit: int, *arguments: str) -> list[Event]:
    options = (
        "--no-show-signature",
        f"--max-count={limit}",
        "-z",
        "--format=%H%n%at%n%aN <%aE>%n%s",
    )
    partial.fetch_trees_of_history(location, "HEAD")
    entries = (
        program.output(location, "log", *options, "HEAD", *arguments)
        .decode(errors="replace")
        .split("\0")
    )
    rows = (entry.split("\n", 3) for entry in entries if entry)
    return [
        {"id": row[0], "time": _utc(row[1]), "author": row[2], "summary": row[3]} for row in rows
    ]


def _utc(seconds: str) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
