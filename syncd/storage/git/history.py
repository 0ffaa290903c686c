"""When files changed, and by whom."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from syncd.base.location import Location
from syncd.base.replies.core import Event
from syncd.storage.git import partial, program

_LOG = ("log", "--no-show-signature")
_REPLAY_MARKS = ("rebase-merge", "rebase-apply", "sequencer", "CHERRY_PICK_HEAD")


class FileTimes(NamedTuple):
    created: str
    updated: str


def log_files(location: Location, files: Sequence[str], limit: int) -> list[Event]:
    """Return the commits that touch these files, newest first. The first file follows renames."""
    first, *others = program.literal_paths(files)
    events = _read_log(location, limit, "--follow", "--", first)
    if others:
        events += _read_log(location, limit, "--", *others)
        events_by_id = {event["id"]: event for event in events}
        events = sorted(events_by_id.values(), key=lambda event: event["time"], reverse=True)
    return events[:limit]


def log_deleted_file(
    location: Location, folders: Sequence[str], stem: str, limit: int
) -> list[Event]:
    """Return the commits that touch a YAML file with this stem, anywhere in these folders."""
    patterns = []
    for folder in folders:
        escaped = re.sub(r"([*?\[\\])", r"\\\1", folder)
        patterns += [f":(glob){escaped}/**/{stem}.{suffix}" for suffix in ("yaml", "yml")]
    return _read_log(location, limit, "--", *patterns)


def list_commits_touching(
    location: Location, files: Sequence[str], since: str | None, tip: str
) -> list[str]:
    """List the first parents of `tip`, after `since`, that touch these files, oldest first."""
    partial.fetch_history_trees(location, tip)
    span = f"{since}..{tip}" if since else tip
    options = ("--first-parent", "--reverse", span, "--", *program.literal_paths(files))
    return program.output(location, "rev-list", *options).decode().split()


def is_later(location: Location, commit: str, other: str) -> bool:
    """Return whether a commit was made in a later second than another."""
    log = program.output(location, *_LOG, "--no-walk=unsorted", "--format=%ct", commit, other, "--")
    seconds = [int(word) for word in log.split()]
    return seconds[0] > seconds[-1]


def read_author_times(location: Location, since: str, tip: str) -> list[str]:
    """Return when each commit after `since` was first written, which a rebase keeps."""
    log = program.output(location, *_LOG, "--format=%at", f"{since}..{tip}", "--")
    return [_format_time(seconds) for seconds in log.decode().split()]


def read_subject(location: Location, commit: str) -> str:
    subject = program.output(location, *_LOG, "-1", "--format=%s", commit, "--")
    return subject.decode(errors="replace").strip()


def is_replaying(location: Location) -> bool:
    """Return whether the last commit came from a rebase or a cherry-pick, or one is under way."""
    if any(os.path.exists(os.path.join(location.git_dir, mark)) for mark in _REPLAY_MARKS):
        return True
    # `cherry-pick --continue` removes its mark before the hook runs.
    last_action = program.answer(location, *_LOG, "-g", "-1", "--format=%gs", "HEAD", "--") or ""
    return last_action.startswith(("cherry-pick", "commit (cherry-pick)"))


def read_file_times(location: Location, commit: str, folder: str) -> dict[str, FileTimes]:
    """Return the times of the first and the last commit that touch each file under a folder."""
    partial.fetch_history_trees(location, commit)
    options = ("--no-renames", "--name-only", "-z", "--format=%x01%ct")
    paths = program.literal_paths([folder])
    log = program.output(location, *_LOG, *options, commit, "--", *paths)

    # The log is newest first. Each commit is \x01 and its time, and then its files.
    times: dict[str, FileTimes] = {}
    time = ""
    for field in program.split_fields(log):
        if field.startswith("\x01"):
            time = _format_time(field[1:])
            continue
        file = field.removeprefix("\n")
        if file:
            updated = times[file].updated if file in times else time
            times[file] = FileTimes(created=time, updated=updated)
    return times


def _read_log(location: Location, limit: int, *arguments: str) -> list[Event]:
    partial.fetch_history_trees(location, "HEAD")
    options = (f"--max-count={limit}", "-z", "--format=%H%n%at%n%aN <%aE>%n%s")
    log = program.output(location, *_LOG, *options, "HEAD", *arguments).decode(errors="replace")
    return [_parse_entry(entry) for entry in log.split("\0") if entry]


def _parse_entry(entry: str) -> Event:
    commit, seconds, author, subject = entry.split("\n", 3)
    return {"id": commit, "time": _format_time(seconds), "author": author, "summary": subject}


def _format_time(seconds: str) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
