"""Renders the daemon's status."""

from collections.abc import Iterator

from syncd.base.replies.core import DaemonStatus
from syncd.base.version import __version__


def render_start(daemon: DaemonStatus, *, is_new: bool) -> Iterator[str]:
    lead = "Started the daemon" if is_new else "The daemon is already running"
    yield f"{lead} as process {daemon['pid']}."
    yield from _render_syncs(daemon)


def render_status(daemon: DaemonStatus) -> Iterator[str]:
    if not daemon["running"]:
        yield "No daemon is running. `syncd daemon start` starts one."
    elif daemon.get("version", __version__) != __version__:
        yield (
            f"A daemon of syncd {daemon['version']} is running, and is not used."
            " `syncd daemon start` replaces it."
        )
    elif "requests" not in daemon:
        yield "A daemon is running but does not answer. `syncd daemon stop` ends it."
    else:
        yield (
            f"The daemon is running as process {daemon['pid']}."
            f" Requests answered: {daemon['requests']:,}."
        )
        for top, commit in daemon["worktrees"].items():
            progress = f"compiled {commit[:10]}" if commit else "nothing compiled yet"
            yield f"  {top}: {progress}"
        yield from _render_syncs(daemon)


def _render_syncs(daemon: DaemonStatus) -> Iterator[str]:
    seconds = daemon.get("sync_every")
    if seconds:
        yield f"It syncs the records every {seconds:,} s."
    last_sync = daemon.get("last_sync")
    if last_sync:
        outcome = f"failed: {last_sync['error']}" if last_sync["error"] else "succeeded."
        yield f"The last sync, at {last_sync['time']}, {outcome}"
